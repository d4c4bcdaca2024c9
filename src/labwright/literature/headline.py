"""A page's title by its look: the largest type that is no watermark or stamp."""

import itertools
import re
from ctypes import c_uint
from statistics import median_high

import pypdfium2 as pdfium

MIN_TITLE = 4
PALE = 0.5
"""Of the way from black to white."""
# Only arXiv's own stamp has a version and a subject. Any other id is a citation.
ARXIV_STAMP = re.compile(r"arXiv:\S+v\d+\s+\[")
NOTICE = re.compile(
    r"(?i)downloaded (?:from|by) .*|(?:\W*(?:draft|preprint|confidential|retracted|withdrawn"
    r"|under review|for (?:peer )?review(?: only)?|accepted manuscript|article in press"
    r"|(?:uncorrected|journal) (?:pre-)?proofs?|do not (?:cite|copy|distribute))\b)+\W*"
)

Line = tuple[tuple[bool, int], str]
"""Whether it is in full ink and the size of its type, then its text."""


def headline_of(page: pdfium.PdfTextPage, count: int) -> str:
    """Among the first `count` characters."""
    lines = [line for line in lines_of(page, count) if not is_stamp(line[1])]
    runs = [
        (look, " ".join(text for _, text in run))
        for look, run in itertools.groupby(lines, lambda line: line[0])
    ]
    long_enough = (run for run in runs if len(run[1]) >= MIN_TITLE)
    return max(long_enough, key=lambda run: run[0], default=(None, ""))[1]


def is_stamp(text: str) -> bool:
    return bool(ARXIV_STAMP.match(text) or NOTICE.fullmatch(text))


def lines_of(page: pdfium.PdfTextPage, count: int) -> list[Line]:
    lines = []
    upright = (index for index in range(count) if not is_turned(page, index))
    characters = [(page.get_text_range(index, 1), index) for index in upright]
    for _, group in itertools.groupby(characters, lambda pair: pair[0] in ("\r", "\n")):
        line = list(group)
        # The median, so that a drop capital or a footnote mark does not count.
        if looks := [look_of(page, index) for char, index in line if char.isalnum()]:
            lines.append((median_high(looks), "".join(char for char, _ in line).strip()))
    return lines


def matrix_of(page: pdfium.PdfTextPage, index: int) -> pdfium.raw.FS_MATRIX:
    pdfium.raw.FPDFText_GetMatrix(page, index, matrix := pdfium.raw.FS_MATRIX())
    return matrix


def is_turned(page: pdfium.PdfTextPage, index: int) -> bool:
    matrix = matrix_of(page, index)
    return bool(abs(matrix.b) > 0.1 * abs(matrix.a))


def look_of(page: pdfium.PdfTextPage, index: int) -> tuple[bool, int]:
    size = pdfium.raw.FPDFText_GetFontSize(page, index) * abs(matrix_of(page, index).d)
    return not is_faint(page, index), round(size)


def is_faint(page: pdfium.PdfTextPage, index: int) -> bool:
    """Pale or translucent. Pure white is not, since it stands on a dark banner."""
    parts = [c_uint() for _ in "rgba"]
    if not pdfium.raw.FPDFText_GetFillColor(page, index, *parts):
        return False
    *colour, opacity = (part.value / 255 for part in parts)
    return opacity < PALE or PALE < min(colour) < 0.99
