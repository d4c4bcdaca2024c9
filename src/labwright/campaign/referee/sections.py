"""The title and the sections of a paper's text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from labwright.audit.latex import read_latex
from labwright.facts.fact import closing_brace
from labwright.literature.text import from_tex, one_line
from labwright.outside.files import suffix
from labwright.outside.markdown import read_markdown

# A heading in plain text: its number or an appendix's letter, or one of the usual names alone.
PLAIN_HEADING = re.compile(
    r"(?:(\d{1,2}|[A-H]|[IVX]{1,4})\.? +)([A-Z][^.=%]{2,70})"
    r"|(?i:abstract|references|bibliography|acknowledge?ments?|limitations|appendix)"
)
SMALL_CAPITALS = re.compile(r"(?:\w\w? +[A-Z] [A-Z]{2}[A-Z &,:-]{0,70}|A BSTRACT|R EFERENCES)")
SERIES = ([str(n) for n in range(1, 21)], "I II III IV V VI VII VIII IX X XI XII".split())


class Section(NamedTuple):
    title: str
    first: int
    last: int
    """Lines of the paper's text, from 1."""


def sections_of(file: str, text: str) -> tuple[Section, ...]:
    """They cover every line. What comes before the first heading has no title."""
    starts = sorted(({1: ""} | dict(headings(file, text))).items())
    ends = [line - 1 for line, _ in starts[1:]] + [text.count("\n") + 1]
    pairs = zip(starts, ends, strict=True)
    return tuple(Section(one_line(title)[:100], first, last) for (first, title), last in pairs)


def headings(file: str, text: str) -> list[tuple[int, str]]:
    passages = []
    with suppress(RecursionError):
        if suffix(file) == ".tex":
            passages = read_latex(file, text, lambda name: None).passages
        elif suffix(file) in (".md", ".markdown"):
            passages = read_markdown(file, text).passages
    found = [(each.line, each.text) for each in passages if each.level == 1]
    return found or list(plain_headings(text))


def plain_headings(text: str) -> Iterator[tuple[int, str]]:
    """A footnote or a table's row also starts with a number, so the numbers must run in order."""
    coming = [list(each) for each in SERIES]
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not (match := PLAIN_HEADING.fullmatch(without_gaps(line))):
            continue
        if not match[1]:
            yield number, (name := match[0].title())
            coming = [list("ABCDEFGH")] if name in ("References", "Appendix") else coming
        elif len(match[2].split()) <= 9 and (same := [c for c in coming if match[1] in c[:2]]):
            coming = [same[0][same[0].index(match[1]) + 1 :]]
            yield number, match[2].title() if match[2].isupper() else match[2]


def without_gaps(line: str) -> str:
    """Small capitals may come out of a PDF as `R ELATED W ORK`."""
    return (
        re.sub(r"(?<=\b[A-Z]) (?=[A-Z]{2})", "", line) if SMALL_CAPITALS.fullmatch(line) else line
    )


def title_of(file: str, text: str) -> str:
    if suffix(file) == ".tex":
        match = re.search(r"\\(?:icml)?title\s*(?:\[[^]]*\])?\{", text)
        title = (
            from_tex(text[match.end() : closing_brace(text, match.end()) - 1][:1000])
            if match
            else ""
        )
    else:
        match = re.search(r"(?m)^(?:# +|title: *)(.+)", text[:2000]) or re.search(r"(\w.*)", text)
        title = match[1].strip("*\"' ") if match else ""
    return one_line(title)[:300] or file
