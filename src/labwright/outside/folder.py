"""Finds the paper among another system's output, and reads it."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from labwright.audit.document import Document
from labwright.audit.latex import printed_part, read_latex
from labwright.errors import InputError
from labwright.outside import files
from labwright.outside.files import decode, stem, suffix
from labwright.outside.markdown import read_markdown
from labwright.outside.pdf import read_pdf
from labwright.outside.words import says, vocabulary

MAX_PAPERS, MAX_PDFS, MAX_PAPER_CHARACTERS = 4, 12, 500_000
MIN_PDF_WORDS = 150
PAPER_NAMES = vocabulary("paper manuscript writeup article submission")
REPORT_NAMES = vocabulary("report result main draft")
NOT_OURS = vocabulary("proposal idea task related review reference literature plan fig figure")
PAPER_FOLDERS = PAPER_NAMES | vocabulary("latex tex result report doc output")


@dataclass(frozen=True)
class Folder:
    paper: Document
    paper_file: str
    texts: dict[str, bytes]
    """The paper's sources, code, logs and results, by relative path."""
    papers: dict[str, Document]
    """The paper, and any other write-ups of the same work beside it."""
    names: frozenset[str]
    """Of all files, read or not."""
    skipped: list[str]


def read_folder(path: Path) -> Folder:
    if not (path.is_dir() or path.is_file()):
        raise InputError.at(path, "", "there is no such folder or file", "check the path")
    place = path.resolve()
    root = place if place.is_dir() else root_of(place)
    sizes = files.list_files(root)
    texts, skipped = files.read_texts(root, sizes)
    given = [[place.relative_to(root).as_posix()]] if place.is_file() else None
    for group in given or candidates(texts, sizes):
        read = {name: read_paper(root, name, texts, bool(given)) for name in group[:MAX_PAPERS]}
        if papers := {name: paper for name, paper in read.items() if paper and paper.passages}:
            first = next(iter(papers))
            return Folder(papers[first], first, texts, papers, frozenset(sizes), skipped)
    remedy = (
        "give a folder with a .tex file that has \\begin{document}, a PDF with text, or a .md file"
        " that is named paper, report or results or has an Abstract; or give the paper's file"
    )
    raise InputError.at(path, "", "no paper was found", remedy)


def root_of(paper: Path) -> Path:
    """A paper in `latex/` or `results/` belongs with the code one level up."""
    is_part = (
        says(paper.parent.name, PAPER_FOLDERS) and len(re.split("[-_ ]", paper.parent.name)) == 1
    )
    return paper.parent.parent if is_part else paper.parent


def candidates(texts: dict[str, bytes], sizes: dict[str, int]) -> list[list[str]]:
    """The likeliest first. A group holds rival write-ups."""
    ours = [name for name in sizes if not any(says(part, NOT_OURS) for part in name.split("/"))]
    ours.sort(key=lambda name: (not says(stem(name), PAPER_NAMES), -sizes[name], name))
    latex = [n for n in ours if suffix(n) == ".tex" and is_main(decode(texts.get(n, b"")))]
    markdown = [n for n in ours if suffix(n) in (".md", ".markdown") and n in texts]
    named = sorted(n for n in markdown if says(stem(n), PAPER_NAMES))
    rivals = [n for n in named if posixpath.dirname(n) == posixpath.dirname(named[0])]
    abstract = [n for n in markdown if re.search(rb"(?im)^[#*\d. ]*abstract\b", texts[n])]
    pdfs = [n for n in ours if suffix(n) == ".pdf"]
    pdfs.sort(key=lambda name: (not says(stem(name), PAPER_NAMES), name.count("/")))
    rest = [*abstract, *pdfs[:MAX_PDFS], *(n for n in markdown if says(stem(n), REPORT_NAMES))]
    return [*([name] for name in latex), rivals, *([name] for name in rest)]


def is_main(source: str) -> bool:
    return "\\begin{document}" in printed_part(source) and "{standalone}" not in source


def read_paper(root: Path, name: str, texts: dict[str, bytes], given: bool) -> Document | None:
    def include(wanted: str) -> tuple[str, str] | None:
        found = files.included(name, wanted, texts)
        return (found, decode(texts[found])[:MAX_PAPER_CHARACTERS]) if found else None

    if suffix(name) == ".pdf":
        paper = read_pdf(name, files.read_bytes(root / name, files.MAX_PDF_BYTES) or b"")
        # A figure is a PDF too.
        long = sum(len(each.text.split()) for each in paper.passages) >= MIN_PDF_WORDS
        return paper if long or given or says(stem(name), PAPER_NAMES) else None
    source = decode(texts.get(name, b""))[:MAX_PAPER_CHARACTERS]
    if suffix(name) != ".tex":
        return read_markdown(name, source) if suffix(name) in (".md", ".markdown", ".txt") else None
    try:
        return read_latex(name, source, include)
    except RecursionError:
        return None
