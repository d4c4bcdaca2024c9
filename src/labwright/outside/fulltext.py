"""A paper's whole text, for an agent to read and to quote."""

from pathlib import Path

from labwright.errors import InputError
from labwright.outside import files
from labwright.outside.folder import MAX_PAPER_CHARACTERS, read_folder
from labwright.outside.pdf import pages


def paper_text(path: Path) -> str:
    """Of a PDF, a LaTeX or Markdown file with those that it includes, or a folder with one."""
    if path.is_file() and path.suffix.lower() == ".pdf":
        return pdf_text(path)
    folder = read_folder(path)
    if files.suffix(folder.paper_file) == ".pdf":
        return pdf_text(path / folder.paper_file)
    names = dict.fromkeys([folder.paper_file, *(each.file for each in folder.paper.passages)])
    return "\n".join(files.decode(folder.texts[name]) for name in names)[:MAX_PAPER_CHARACTERS]


def pdf_text(path: Path) -> str:
    text = "\n".join(pages(files.read_bytes(path, files.MAX_PDF_BYTES) or b""))
    if not text.strip():
        remedy = "give a PDF of under 50 MB that has text and no password, or the LaTeX"
        raise InputError.at(path, "", "no text can be read from it", remedy)
    # PDFium marks a hyphen at a line's end with one of these.
    return "\n".join(text.replace("\ufffe", "").replace("\x02", "").splitlines())
