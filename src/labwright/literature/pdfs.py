"""A user's PDF as a work, from its first page and its metadata."""

import re
import threading
from pathlib import Path

import pypdfium2 as pdfium

from labwright.errors import InputError
from labwright.literature.headline import ARXIV_STAMP, MIN_TITLE, headline_of
from labwright.literature.identifiers import find_arxiv, find_doi
from labwright.literature.text import one_line, words
from labwright.literature.work import Work

MAX_BYTES = 100 << 20
MAX_CHARACTERS = 10_000
MAX_TITLE = 300
OPENING = 1500
PDFIUM = threading.Lock()  # It is not thread-safe.


def read_pdf(path: Path) -> Work:
    metadata, text, headline = first_page(path)
    # Programs leave a file's name or "untitled" here, so the page must bear it out.
    stated = metadata.get("Title", "")
    letters = "".join(words(stated))
    borne_out = len(letters) >= MIN_TITLE and letters in "".join(words(text))
    title = stated if borne_out else headline or stated or text
    if not one_line(title):
        remedy = "run text recognition on it, or describe it in references.bib"
        raise InputError.at(path, "", "its first page has no text", remedy)
    heading = re.search(r"(?im)^\s*abstract\b\W*", text)
    stamp = ARXIV_STAMP.search(text)
    return Work(
        title=title[:MAX_TITLE],
        doi=find_doi(metadata.get("Subject", "")) or find_doi(text),
        arxiv=find_arxiv(stamp[0]) if stamp else None,
        abstract=text[heading.end() if heading else 0 :][:OPENING],
        source="pdf",
    )


def first_page(path: Path) -> tuple[dict[str, str], str, str]:
    """The metadata, the page's text, and the part of it that looks like a title."""
    if not path.is_file():
        raise InputError.at(path, "", "there is no such file", "give a PDF's path")
    if path.stat().st_size > MAX_BYTES:
        raise InputError.at(path, "", "the file is over 100 MB", "keep only its first pages")
    try:
        with PDFIUM, pdfium.PdfDocument(path) as document:
            page = document[0].get_textpage()
            count = min(page.count_chars(), MAX_CHARACTERS)
            text = page.get_text_range(0, count) if count else ""
            return document.get_metadata_dict(), text, headline_of(page, count)
    except (pdfium.PdfiumError, UnicodeError) as error:
        locked = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        if getattr(error, "err_code", None) in locked:
            remedy = "save a copy without a password"
            raise InputError.at(path, "", "the PDF is encrypted", remedy) from None
        raise InputError.at(path, "", "it cannot be read as a PDF", "get a new copy") from None
