"""Crossref, OpenAlex, Semantic Scholar and arXiv on loopback, over a shelf of made-up papers."""

import contextlib
import json
import re
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

import pytest

from labwright.errors import InputError
from labwright.literature import client, services
from labwright.literature.verify import verify
from labwright.literature.work import Work
from labwright.sources import LiteratureSettings

NAMES = ("crossref", "openalex", "semantic_scholar", "arxiv")


@dataclass
class Paper:
    title: str
    authors: tuple = ("Ada Quill",)
    year: int = 2020
    doi: str | None = None
    arxiv: str | None = None
    abstract: str = "Moths learn what moths see."
    citations: int = 7
    keywords: tuple = ()


def crossref(shelf, path, query):
    def item(paper):
        title, _, subtitle = escape(paper.title).partition(": ")
        people = [name.rpartition(" ") for name in paper.authors]
        return {
            "DOI": paper.doi,
            "title": [f"<i>{title}</i>"],
            "subtitle": [subtitle] if subtitle else [],
            "author": [{"given": given, "family": family} for given, _, family in people],
            "issued": {"date-parts": [[paper.year, 3]]},
            "container-title": ["Moth Letters"],
            "abstract": f"<jats:p>{paper.abstract}</jats:p>",
            "is-referenced-by-count": paper.citations,
        }

    shelf = [paper for paper in shelf if paper.doi]
    if path == "works":
        hits = matching(shelf, query["query.bibliographic"], query["offset"], query["rows"])
        return 200, {"message": {"items": list(map(item, hits))}}
    hits = [paper for paper in shelf if path == f"works/{paper.doi}"]
    return (200, {"message": item(hits[0])}) if hits else (404, "Resource not found.")


def openalex(shelf, path, query):
    def item(paper):
        index = {}
        for place, word in enumerate(paper.abstract.split()):
            index.setdefault(word, []).append(place)
        return {
            "id": "https://openalex.org/W1",
            "doi": paper.doi and f"https://doi.org/{paper.doi}",
            "title": paper.title,
            "authorships": [{"author": {"display_name": name}} for name in paper.authors],
            "publication_year": paper.year,
            "primary_location": {"source": None},
            "locations": [{"landing_page_url": paper.arxiv and f"//arxiv.org/abs/{paper.arxiv}"}],
            "abstract_inverted_index": index,
            "cited_by_count": paper.citations,
            "keywords": [{"display_name": each, "score": 0.5} for each in paper.keywords],
        }

    if path == "works":
        text = query.get("search") or query["filter"].removeprefix("title.search:")
        start = (int(query.get("page", 1)) - 1) * int(query["per-page"])
        return 200, {"results": list(map(item, matching(shelf, text, start, query["per-page"])))}
    doi = path.removeprefix("works/doi:")
    hits = [paper for paper in shelf if doi in (paper.doi, f"10.48550/arxiv.{paper.arxiv}")]
    return (200, item(hits[0])) if hits else (404, "<html>Not Found</html>")


def semantic_scholar(shelf, path, query):
    def item(paper):
        return {
            "title": paper.title,
            "authors": [{"name": name} for name in paper.authors],
            "year": paper.year,
            "venue": None,
            "externalIds": {"DOI": paper.doi, "ArXiv": paper.arxiv},
            "abstract": paper.abstract,
            "citationCount": paper.citations,
        }

    if path == "paper/search":
        hits = matching(shelf, query["query"], query["offset"], query["limit"])
        return 200, {"total": len(shelf), "data": list(map(item, hits))} if hits else {"total": 0}
    if path == "paper/search/match":
        hits = list(map(item, matching(shelf, query["query"], 0, 1)))
        return (200, {"data": hits}) if hits else (404, {"error": "Title match not found"})
    hits = [p for p in shelf if path in (f"paper/DOI:{p.doi}", f"paper/ARXIV:{p.arxiv}")]
    return (200, item(hits[0])) if hits else (404, {"error": "Paper not found"})


def arxiv(shelf, path, query):
    def entry(paper):
        people = "".join(f"<author><name>{name}</name></author>" for name in paper.authors)
        return (
            f"<entry><id>http://arxiv.org/abs/{paper.arxiv}v2</id>{people}"
            f"<title>\n  {escape(paper.title)}</title><summary>{paper.abstract}</summary>"
            f"<published>{paper.year}-01-02T00:00:00Z</published></entry>"
        )

    shelf = [paper for paper in shelf if paper.arxiv]
    if "id_list" in query:
        hits = [paper for paper in shelf if paper.arxiv == query["id_list"]]
    else:
        text = re.sub(r"\b(all|ti):", "", query["search_query"])
        hits = matching(shelf, text, query["start"], query["max_results"])
    return 200, feed("".join(map(entry, hits)))


def feed(entries):
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'


def matching(shelf, text, start, size):
    def shared(paper):
        return len({*re.findall(r"\w+", text)} & {*re.findall(r"\w+", paper.title.lower())})

    return sorted(filter(shared, shelf), key=shared, reverse=True)[int(start) :][: int(size)]


SERVICES = dict(zip(NAMES, (crossref, openalex, semantic_scholar, arxiv), strict=True))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        _, name, path = unquote(url.path).split("/", 2)
        query = dict(parse_qsl(url.query))
        asked = {"path": path, "query": query, "headers": self.headers, "at": time.monotonic()}
        self.server.asked[name].append(asked)
        fault = next(self.server.faults.get(name, iter(())), None)
        with contextlib.suppress(ConnectionError):
            if fault == "silence":
                self.server.closing.wait()
            elif fault == "trickle":
                self.reply(200, "", {"Content-Length": "1000000"})
                while not self.server.closing.wait(0.05):
                    self.wfile.write(b" ")
            else:
                self.reply(*(fault or SERVICES[name](self.server.shelf, path, query)))

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for header in (headers or {}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


class ScriptedLibrary(ThreadingHTTPServer):
    """`faults[name]` is an iterator of answers to give before the true ones."""

    def __init__(self, shelf):
        super().__init__(("127.0.0.1", 0), Handler)
        self.shelf, self.faults = list(shelf), {}
        self.asked = {name: [] for name in NAMES}
        self.closing = threading.Event()
        self.urls = {name: f"http://127.0.0.1:{self.server_port}/{name}" for name in NAMES}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


MOTHS = Paper(
    "Moths are all you need: lamps & learning",
    ("Jürgen Müller", "Ada B. Quill", "Søren van der Berg"),
    doi="10.5555/moth(1)<2>#3",
    arxiv="2001.01234",
)
NEWTS = Paper("Counting newts in ponds, part II", ("Li Wang",), 2015, doi="10.5555/newt")
PREPRINT = Paper("Sparse lamps", arxiv="2002.00002")
CITED = Work(title=MOTHS.title, authors=MOTHS.authors, year=2020)
INVENTED = Work(title="Quantum moths dream of lamps", authors=("Nemo Nobody",))


@pytest.fixture(name="library")
def library_fixture(monkeypatch, tmp_path):
    monkeypatch.setenv("LABWRIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(client, "BACKOFF", 0.01)
    for name, service in services.SERVICES.items():
        monkeypatch.setattr(service, "INTERVAL", 0.001)
        if variable := LiteratureSettings().key_variable(name):
            monkeypatch.delenv(variable, raising=False)
    with ScriptedLibrary([MOTHS, NEWTS, PREPRINT]) as server:
        yield server


def using(library, *sources, **others):
    return LiteratureSettings(sources=sources or NAMES, urls=library.urls, **others)


def check(settings, work=CITED, **changes):
    return verify(settings, {"k": Work(**dict(work) | changes)})["k"]


def refusal(function, *args):
    with pytest.raises(InputError) as caught:
        function(*args)
    return str(caught.value)
