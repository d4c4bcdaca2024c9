"""References: the methods' own, and those that a study brings."""

import logging
import re
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares import NormalizeFieldKeys, SeparateCoAuthors, SplitNameParts
from bibtexparser.model import Entry
from pylatexenc.latex2text import LatexNodes2Text

from labwright.errors import InputError

logging.getLogger("bibtexparser").setLevel(logging.ERROR)

VENUES = ("journal", "journaltitle", "booktitle", "publisher", "howpublished", "institution")
MAX_AUTHORS = 6


@dataclass(frozen=True)
class Reference:
    """In plain text: no command in a `.bib` file reaches TeX."""

    authors: str
    title: str
    source: str


def method_references() -> dict[str, Reference]:
    text = resources.files("labwright.paper").joinpath("methods.bib").read_text("utf-8")
    return parse_references(text, Path("methods.bib"))


def parse_references(text: str, path: Path) -> dict[str, Reference]:
    middleware = [NormalizeFieldKeys(), SeparateCoAuthors(), SplitNameParts()]
    library = parse_string(text, append_middleware=middleware)
    for block in library.failed_blocks[:1]:
        problem = (
            f"this entry cannot be read: {str(block.error).strip()[:200] or 'it is incomplete'}"
        )
        remedy = "balance its braces, and give each key and each field once"
        raise InputError.at(path, f"line {(block.start_line or 0) + 1}", problem, remedy)
    return {entry.key: as_reference(entry, path) for entry in library.entries}


def as_reference(entry: Entry, path: Path) -> Reference:
    fields = {field.key: field.value for field in entry.fields}
    if not fields.get("title"):
        raise InputError.at(path, entry.key, "this entry has no title", "add one")
    people = fields.get("author") or fields.get("editor") or []
    names = [plain(person.merge_first_name_first) for person in people]
    if len(names) > MAX_AUTHORS or "others" in names:
        names = [f"{names[0]} et al"]
    venue = next((fields[key] for key in VENUES if key in fields), "")
    year = fields.get("year") or str(fields.get("date", ""))[:4]
    parts = (
        plain(str(part))
        for part in (venue, fields.get("volume", ""), fields.get("pages", ""), year)
    )
    return Reference(", ".join(names), plain(fields["title"]), ", ".join(filter(None, parts)))


def plain(tex: str) -> str:
    # BibTeX reads a bare % or & as itself, and so do people.
    literal = re.sub(r"(?<!\\)([%&])", r"\\\1", tex)
    return str(LatexNodes2Text().latex_to_text(literal)).strip().rstrip(".")
