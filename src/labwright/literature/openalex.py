"""OpenAlex's works."""

from typing import Any
from urllib.parse import quote

from requests import Response

from labwright.literature.client import Client
from labwright.literature.identifiers import Kind, find_arxiv
from labwright.literature.text import as_query, from_markup
from labwright.literature.work import Work

URL = "https://api.openalex.org"
INTERVAL = 0.1
KEY_HEADER = ("Authorization", "Bearer {}")
KINDS: tuple[Kind, ...] = ("doi", "arxiv")
SELECT = {
    "select": "id,doi,title,authorships,publication_year,primary_location,locations,"
    "cited_by_count,abstract_inverted_index,keywords"
}


def search(client: Client, query: str, start: int, size: int) -> list[Work]:
    paging = {"page": start // size + 1, "per-page": size}
    return client.works("/works", {"search": as_query(query), **paging, **SELECT}, parse_list)


def by_title(client: Client, work: Work) -> list[Work]:
    titled = f"title.search:{as_query(work.title)}"
    return client.works("/works", {"filter": titled, "per-page": 25, **SELECT}, parse_list)


def by_id(client: Client, kind: Kind, value: str) -> list[Work]:
    doi = value if kind == "doi" else f"10.48550/arxiv.{value}"
    path = f"/works/doi:{quote(doi)}"
    return client.works(path, SELECT, lambda answer: [as_work(answer.json())], absent="")


def parse_list(response: Response) -> list[Work]:
    return [as_work(item) for item in response.json()["results"]]


def as_work(item: dict[str, Any]) -> Work:
    location = item.get("primary_location") or {}
    links = [
        item.get("doi"),
        *(each.get("landing_page_url") for each in item.get("locations") or []),
    ]
    # An abstract comes as the places at which each word stands.
    index = item.get("abstract_inverted_index") or {}
    placed = sorted((place, word) for word, places in index.items() for place in places)
    return Work(
        title=from_markup(item["title"] or ""),
        authors=tuple(
            (each.get("author") or {}).get("display_name") or each.get("raw_author_name", "")
            for each in item.get("authorships") or []
        ),
        year=item.get("publication_year"),
        venue=(location.get("source") or {}).get("display_name", ""),
        doi=item.get("doi"),
        arxiv=find_arxiv(" ".join(filter(None, links))),
        url=location.get("landing_page_url") or item["id"],
        abstract=" ".join(word for _, word in placed),
        citations=item.get("cited_by_count"),
        keywords=tuple(each.get("display_name") for each in item.get("keywords") or []),
        source="openalex",
    )
