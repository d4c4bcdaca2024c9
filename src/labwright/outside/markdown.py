"""Reads Markdown into the same document as LaTeX."""

import re
from dataclasses import replace

from labwright.audit.document import MARKS, Document, Kind, Passage, sentence_spans
from labwright.audit.latex import blank
from labwright.facts.tex import around

FENCE = re.compile(r"^ *```.*?^ *```|<!--.{0,3000}?-->", re.DOTALL | re.MULTILINE)
WRAPPER = re.compile(r"\A\s*```(?:markdown|md)\b")
HEADING = re.compile(r"(#{1,6})\s+(.*)|\**((?:\d+\.? +)?(?:Abstract|References))[*:\s]*$")
RULE = re.compile(r"[\s|:=*_-]*")
ITEM = re.compile(r"\s*(?:[-*+•]|\d+\.)\s+|\[\d+\]\s")
IMAGE = re.compile(r"!\[([^]\n]*)\](?:\(([^)\s]*)[^)\n]*\))?")
CAPTION = re.compile(r"(?:Table|Figure|Fig\.) \d+[:.]")
NUMBERED = re.compile(r"(?<![\w\]])\[([1-9]\d{0,2}(?:, ?[1-9]\d{0,2})*)\](?!\()")
ENTRY = re.compile(r"\s*(?:[-*] +)?\[?(\d+)[].]")
MATHS = re.compile(
    r"\$\$(.{1,2000}?)\$\$|\\\[(.{1,2000}?)\\\]|\\\((.{1,500}?)\\\)|\$(?!\s)([^$]+)\$(?!\d)"
)


def read_markdown(file: str, source: str) -> Document:
    if WRAPPER.match(source):  # A model's answer, saved with its fence.
        source = WRAPPER.sub(lambda match: blank(match[0]), source).rstrip().removesuffix("```")
    reader = Reader(file)
    for number, line in enumerate(FENCE.sub(lambda m: blank(m[0]), source).split("\n"), 1):
        reader.line(line, number)
    reader.flush()
    return reader.document


class Reader:
    def __init__(self, file: str):
        self.document = Document()
        self.place = Passage("", file, 1)
        self.lines: list[tuple[str, int]] = []
        self.section_level = 6

    def line(self, line: str, number: int) -> None:
        heading, is_row = HEADING.match(line), line.count("|") > 1 and line.lstrip()[0] == "|"
        if heading or is_row or RULE.fullmatch(line) or ITEM.match(line):
            self.flush()
        for image in IMAGE.finditer(line):
            if image[2] and "://" not in image[2]:
                self.document.graphics.append(replace(self.place, text=image[2], line=number))
        if heading:
            self.heading(heading[2] or heading[3] or "", len(heading[1] or "##"), number)
        elif is_row and not RULE.fullmatch(line):
            cells = line.strip().strip("|").split("|")
            self.add(" & ".join(map(plain, cells)).strip(), number, "row")
        elif not RULE.fullmatch(line):
            self.lines.append((line, number))

    def heading(self, title: str, level: int, number: int) -> None:
        title = re.sub(r"^\d+(?:\.\d+)*\.? +", "", plain(title))
        is_title = not self.document.passages and level == 1
        if level <= self.section_level and not is_title:
            self.section_level, self.place = level, replace(self.place, section=title)
        if not is_title:
            depth = level - self.section_level + 1
            passage = replace(self.place, text=title, line=number, kind="heading", level=depth)
            self.document.passages.append(passage)

    def add(self, text: str, number: int, kind: Kind) -> None:
        self.document.passages.append(replace(self.place, text=text, line=number, kind=kind))

    def flush(self) -> None:
        lines, self.lines = self.lines, []
        whole = " ".join(line for line, _ in lines)
        if lines and re.fullmatch(r"(?i)references?|bibliography", self.place.section):
            entry = ENTRY.match(whole)
            key = entry[1] if entry else f"line {lines[0][1]}"
            passage = replace(self.place, text=whole, line=lines[0][1], kind="reference")
            self.document.bibliography[key] = passage
            return
        numbers = [number for line, number in lines for _ in f"{line} "]
        kind: Kind = "caption" if CAPTION.match(plain(whole)) else "prose"
        marker = ITEM.match(whole)
        offset = marker.end() if marker else 0
        for start, end in sentence_spans(whole[offset:]):
            if text := plain(whole[offset + start : offset + end]):
                self.add(text, numbers[offset + start], kind)


def plain(text: str) -> str:
    def maths(match: re.Match[str]) -> str:
        return f"${next(filter(None, match.groups())).translate(MARKS)}$"

    return " ".join(around(MATHS, text, maths, without_markup).split())


def without_markup(text: str) -> str:
    text = IMAGE.sub(r"\1", text.translate(MARKS)).replace("&", "and")
    text = re.sub(r"\[([^][]*)\]\([^()]*\)", r"\1", text)
    text = re.sub(r"[*`\\]|(?<!\w)_+|_+(?!\w)|</?(?:b|i|br|sub|sup)/?>", "", text)
    return NUMBERED.sub(r"⟪\1⟫", text)
