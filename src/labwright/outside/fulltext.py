"""A paper's whole text, for an agent to read and to quote."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from labwright.audit.latex import MAX_DEPTH, printed_part
from labwright.errors import InputError
from labwright.outside import files
from labwright.outside.folder import MAX_PAPER_CHARACTERS, Folder, read_folder
from labwright.outside.pdf import pages

INCLUDE = re.compile(r"\\(?:input|include|subfile)\s*\{([^{}]*)\}")
MAX_LINES = 100_000


class Line(NamedTuple):
    text: str
    file: str
    number: int
    """In that file. In a PDF, the page."""


def paper_text(path: Path) -> str:
    """Of a PDF, a LaTeX or Markdown file with those that it includes, or a folder with one."""
    lines = pdf_lines(path, path.name) if is_pdf(path) else paper_lines(path, read_folder(path))
    return "\n".join(line.text for line in lines)[:MAX_PAPER_CHARACTERS]


def is_pdf(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() == ".pdf"


def paper_lines(path: Path, folder: Folder) -> list[Line]:
    name = folder.paper_file
    if files.suffix(name) == ".pdf":
        return pdf_lines(path / name, name)
    if files.suffix(name) == ".tex":
        return list(islice(latex_lines((name,), folder.texts, set()), MAX_LINES))
    lines = files.decode(folder.texts[name]).split("\n")
    return [Line(text, name, number) for number, text in enumerate(lines, 1)]


def latex_lines(chain: tuple[str, ...], texts: dict[str, bytes], seen: set[str]) -> Iterator[Line]:
    """In reading order, each file once, and without the authors' comments."""
    name = chain[-1]
    seen.add(name)
    for number, text in enumerate(printed_part(files.decode(texts[name])).split("\n"), 1):
        yield Line(text.rstrip(), name, number)
        for wanted in INCLUDE.findall(text) if len(chain) < MAX_DEPTH else ():
            found = files.included(chain[0], wanted.strip(), texts)
            if found and found not in seen:
                yield from latex_lines((*chain, found), texts, seen)
        if "\\end{document}" in text:
            return


def pdf_lines(path: Path, name: str) -> list[Line]:
    texts = pages(files.read_bytes(path, files.MAX_PDF_BYTES) or b"")
    if not "".join(texts).strip():
        remedy = "give a PDF of under 50 MB that has text and no password, or the LaTeX"
        raise InputError.at(path, "", "no text can be read from it", remedy)
    return [
        Line(line, name, page) for page, text in enumerate(texts, 1) for line in text.splitlines()
    ]
