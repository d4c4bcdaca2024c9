"""Reads a PDF into the same document as LaTeX. A passage's line is its page."""

import re
from dataclasses import replace

import pypdfium2 as pdfium

from labwright.audit.document import Document
from labwright.literature.pdfs import PDFIUM
from labwright.outside.markdown import Reader

MAX_PAGES, MAX_PAGE_CHARACTERS = 80, 20_000
# PDFium marks a hyphen at a line's end with one of these.
HYPHENS = str.maketrans("", "", "\ufffe\x02")
SECTION = re.compile(
    r"(?:\d{1,2}\.? +[A-Z][A-Za-z :&-]{3,50}|(?i:abstract|references|bibliography|appendix))"
)
CELL = r"[-+\u2212]?\d[\d.,]*%?(?: ?± ?\d[\d.]*%?)?"
CELLS = re.compile(rf"(?: {CELL}){{2,30}}$")


def read_pdf(file: str, content: bytes) -> Document:
    reader = Reader(file)
    for number, page in enumerate(pages(content), 1):
        for line in page.splitlines():
            read_line(reader, " ".join(line.split())[:1000], number)
    reader.flush()
    # Entries that wrap over lines and columns cannot be told apart reliably.
    return replace(reader.document, bibliography={})


def pages(content: bytes) -> list[str]:
    try:
        with PDFIUM, pdfium.PdfDocument(content) as document:
            texts = (document[i].get_textpage() for i in range(min(len(document), MAX_PAGES)))
            return [
                text.get_text_range()[:MAX_PAGE_CHARACTERS].translate(HYPHENS) for text in texts
            ]
    except (pdfium.PdfiumError, UnicodeError):
        return []


def read_line(reader: Reader, line: str, page: int) -> None:
    cells = CELLS.search(f" {line}")
    if SECTION.fullmatch(line) and len(line.split()) <= 6:
        reader.line(f"## {line.title() if line.isupper() else line}", page)
    elif cells and "." in cells[0] and len(line[: cells.start()].split()) <= 6:
        reader.line(
            "|".join(["", line[: cells.start()] or " ", *re.findall(CELL, cells[0]), ""]), page
        )
    else:
        if re.match(r"•|(?:Table|Figure) \d+[:.]", line):
            reader.flush()
        reader.lines.append((line, page))
