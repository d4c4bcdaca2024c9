"""Searching the services, and merging what they find."""

import pytest
from scripted_library import (
    CITED,
    MOTHS,
    NAMES,
    NEWTS,
    Paper,
    check,
    library_fixture,  # noqa: F401
    refusal,
    using,
)

from labwright.literature.search import search
from labwright.literature.work import Work
from labwright.sources import LiteratureSettings


@pytest.mark.parametrize("name", NAMES)
def test_each_service_is_read(library, name):
    (work,) = search(using(library, name), "moths", 5).works
    assert (work.title, work.authors, work.year) == (MOTHS.title, MOTHS.authors, 2020)
    assert (work.abstract, work.source) == (MOTHS.abstract, name)
    assert work.doi == (None if name == "arxiv" else MOTHS.doi)
    assert work.arxiv == (None if name == "crossref" else MOTHS.arxiv)
    nothing = search(using(library, name), "zebras", 5)
    assert (nothing.works, nothing.complete) == ((), True)


def test_citations_and_keywords_are_read_where_a_service_has_them(library):
    library.shelf = [Paper("Moths", doi="10.5555/m", arxiv="2001.00001", keywords=("Lamp Light",))]
    works = [search(using(library, name), "moths", 5).works[0] for name in NAMES]
    assert [work.citations for work in works] == [7, 7, 7, None]
    assert [work.keywords for work in works] == [(), ("Lamp Light",), (), ()]
    assert "keywords" in library.asked["openalex"][0]["query"]["select"].split(",")


@pytest.mark.parametrize("name", NAMES)
def test_each_service_is_paged(library, name):
    library.shelf = [
        Paper(f"Bat {n}", doi=f"10.5555/{n}", arxiv=f"2003.{n:05}") for n in range(120)
    ]
    works = search(using(library, name), "bat", 110).works
    assert [work.title for work in works] == [f"Bat {n}" for n in range(110)]
    assert len(library.asked[name]) == 2


def test_results_are_merged_with_the_users_own(library):
    own = [Work(title=MOTHS.title.upper(), source="bib"), Work(title="Unrelated", source="bib")]
    found = search(using(library), "sparse lamps", 10, own)
    assert [work.source for work in found.works] == ["bib", "openalex"]
    merged = found.works[0]
    assert (merged.doi, merged.arxiv, merged.citations) == (MOTHS.doi, MOTHS.arxiv, 7)


def test_a_wrong_doi_does_not_merge_two_works(library):
    own = [Work(title="Newts at night", authors=("Bo Ek",), doi=NEWTS.doi)]
    assert len(search(using(library), "newts", 10, own).works) == 2


def test_without_sources_nothing_is_sent_and_nothing_is_concluded(library):
    offline = LiteratureSettings(urls=library.urls)
    found = search(offline, "a moth", 5, [Work(title="A newt"), CITED])
    assert (found.works, found.complete) == ((CITED,), False)
    assert check(offline).status == "unchecked"
    assert not any(library.asked.values())


def test_a_query_stays_text(library):
    search(using(library), 'self-play NOT "au:x" (y|z*)&rows=1', 5)
    sent = {name: asked[0]["query"] for name, asked in library.asked.items()}
    plain = "self play not au x y z rows 1"
    assert sent["crossref"]["query.bibliographic"] == sent["openalex"]["search"] == plain
    assert sent["semantic_scholar"]["query"] == plain
    assert sent["arxiv"]["search_query"].startswith("all:self OR all:play OR all:au OR all:x OR")
    assert "no words" in refusal(search, using(library), "?!", 5)
    assert "out of range" in refusal(search, using(library), "moths", 0)
