"""Finds a paper's displayed equations, so that none can be passed over unnoticed."""

import bisect
import re
from collections.abc import Iterator
from typing import NamedTuple

from labwright.audit.latex import DISPLAYS, blank, printed_part
from labwright.audit.quotes import SHORTEST
from labwright.campaign.referee.submission import Submission
from labwright.outside.files import suffix
from labwright.outside.markdown import FENCE

MAX_CHARACTERS = 2000
ENVIRONMENTS = "|".join([*DISPLAYS, "alignat", "flalign"])
OPENING = re.compile(rf"\\begin\{{((?:{ENVIRONMENTS})\*?)\}}|(?<!\\)(?:\$\$|\\\[)")
NUMBERED = re.compile(r"(?:^|\s)\((?:[A-Z]\.?)?[1-9]\d?[a-z]?\)\s*$")
RELATION = re.compile("[=\u2264\u2265\u2248\u221d\u2190]")
LOOK_BACK = 16


class Display(NamedTuple):
    line: int
    text: str


def displays_in(submission: Submission) -> list[Display]:
    if suffix(submission.file) == ".tex":
        return list(marked_up(printed_part(submission.text)))
    unfenced = FENCE.sub(lambda match: blank(match[0]), submission.text)
    return list(marked_up(unfenced)) or list(numbered(unfenced.split("\n")))


def marked_up(text: str) -> Iterator[Display]:
    breaks = [match.start() for match in re.finditer("\n", text)]
    position = max(0, text.find("\\begin{document}"))
    while match := OPENING.search(text, position):
        closing = f"\\end{{{match[1]}}}" if match[1] else match[0].replace("[", "]")
        position = match.end()
        if (end := text.find(closing, position, position + 5 * MAX_CHARACTERS)) < 0:
            continue
        if body := " ".join(text[position:end].split()):
            if len(body) < 2 * SHORTEST:  # So that it can be quoted.
                body = f"{match[0]} {body} {closing}"
            yield Display(bisect.bisect(breaks, match.start()) + 1, body[:MAX_CHARACTERS])
        position = end + len(closing)


def numbered(lines: list[str]) -> Iterator[Display]:
    """In a PDF's text only its number marks one, and a fraction breaks it over several lines."""
    previous = -1
    for index in (index for index, line in enumerate(lines) if NUMBERED.search(line[-20:])):
        before = range(index, max(previous, index - LOOK_BACK), -1)
        start = next((n for n in before if RELATION.search(lines[n])), None)
        if start is not None:
            yield Display(start + 1, " ".join(lines[start : index + 1])[:MAX_CHARACTERS])
        previous = index
