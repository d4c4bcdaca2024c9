"""A user's `.bib` file as works. Every entry is loaded, or named in an error."""

import itertools
import re
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from bibtexparser.middlewares.names import (
    parse_single_name_into_parts,
    split_multiple_persons_names,
)

from labwright.errors import InputError
from labwright.literature.bibtex import Item, read_items
from labwright.literature.identifiers import find_arxiv
from labwright.literature.text import from_tex, one_line
from labwright.literature.work import OTHERS, Work

VENUES = (
    *("journal", "journaltitle", "booktitle", "publisher"),
    *("howpublished", "institution", "school"),
)
ARXIV_PLACES = ("url", "journal", "journaltitle", "volume", "number", "publisher", "note")
MAX_ERRORS = 20
# RIS, EndNote's tagged text, XML and JSON, which BibTeX would read as one long comment.
OTHER_FORMAT = re.compile(r"^\s*(?:TY  - |%0 |<\?xml|\[\s*\{)", re.MULTILINE)


def parse_bibliography(text: str, path: Path) -> dict[str, Work]:
    items = list(read_items(text))
    if not items and OTHER_FORMAT.search(text):
        raise InputError.at(path, "", "this is not BibTeX", "export it again, as BibTeX")
    by_key = {item.key: item.fields or {} for item in items}
    items = [inherit(item, by_key) for item in items]
    refuse_faults(items, path)
    works: dict[str, Work] = {}
    for item in items:
        key = item.key
        if not key or key in works:
            key = spare_key(key or "entry", {*by_key, *works}, first=2 if key else 1)
        works[key] = as_work(item.fields or {})
    return works


def refuse_faults(items: list[Item], path: Path) -> None:
    errors = []
    for item in items:
        place = f"line {item.line}" + (f" ({one_line(item.key)[:60]})" if item.key else "")
        if item.fields is None:
            remedy = "balance its braces, and put a comma after its key and after each field"
            errors.append(InputError.at(path, place, "this entry cannot be read", remedy))
        elif not title_of(item.fields):
            errors.append(InputError.at(path, place, "this entry has no title", "add one"))
    if errors:
        rest = [f"And {len(errors) - MAX_ERRORS} more."] if len(errors) > MAX_ERRORS else []
        raise InputError("\n".join([*map(str, errors[:MAX_ERRORS]), *rest]))


def spare_key(stem: str, taken: Container[str], first: int) -> str:
    return next(key for n in itertools.count(first) if (key := f"{stem}-{n}") not in taken)


def inherit(item: Item, by_key: dict[str, dict[str, str]]) -> Item:
    """Through `crossref`, a chapter takes its book's venue and year, but not its identifiers."""
    if not (item.fields and item.fields.get("crossref")):
        return item
    parent = by_key.get(item.fields["crossref"], {})
    if "title" in item.fields:  # Otherwise it is only another key for its parent.
        shared = {name: parent.get(name, "") for name in (*VENUES, "year", "date", "volume")}
        parent = shared | {"booktitle": shared["booktitle"] or parent.get("title", "")}
    return replace(item, fields=parent | item.fields)


def as_work(fields: dict[str, str]) -> Work:
    year = re.search(r"\d{4}", f"{fields.get('year', '')} {fields.get('date', '')}")
    url = re.sub(r"[\\{}]", "", fields.get("url", ""))
    return Work(
        title=title_of(fields),
        authors=people(fields.get("author") or fields.get("editor", "")),
        year=int(year[0]) if year else None,
        venue=plain(next((fields[name] for name in VENUES if fields.get(name)), "")),
        volume=plain(fields.get("volume", "")),
        pages=plain(fields.get("pages", "")),
        doi=fields.get("doi") or (url if "doi.org/" in url else None),
        arxiv=arxiv_of(fields),
        url=url,
        abstract=from_tex(fields.get("abstract", "")),
        keywords=tuple(filter(None, map(plain, re.split("[,;]", fields.get("keywords", ""))))),
        source="bib",
    )


def title_of(fields: dict[str, str]) -> str:
    title, subtitle = plain(fields.get("title", "")), plain(fields.get("subtitle", ""))
    return f"{title}: {subtitle}" if title and subtitle else title


def people(tex: str) -> tuple[str, ...]:
    tex = " ".join(tex.split())  # Names that were pasted may have no-break spaces.
    names = split_multiple_persons_names(re.sub(r",?\s+et\.? al\.?\s*$", f" and {OTHERS}", tex))
    parts = (parse_single_name_into_parts(name, strict=False) for name in names)
    ordered = (" ".join([*part.first, *part.von, *part.last, *part.jr]) for part in parts)
    return tuple(filter(None, map(plain, ordered)))


def arxiv_of(fields: dict[str, str]) -> str | None:
    places = [f"arxiv:{fields.get(name, '')}" for name in ("eprint", "arxivid")]
    places += [plain(fields.get(name, "")) for name in ARXIV_PLACES]
    return next(filter(None, map(find_arxiv, places)), None)


def plain(tex: str) -> str:
    return one_line(from_tex(tex)).rstrip(".")
