"""The human papers against which ideas are judged."""

from collections.abc import Iterable, Sequence
from statistics import median

from labwright.literature.text import fold
from labwright.literature.work import Work

LENGTHS = (8, 16, 24, 32, 48, 64, 96, 128, 192)
MOST_EXCERPTS = 6
FEWEST = 5
"""With fewer papers, nothing is judged against them."""


def text_of(work: Work) -> str:
    return f"{work.title}. {work.abstract}" if work.abstract else work.title


def length_of(ideas: Sequence[str]) -> int:
    """Their usual number of words, coarsely, so that excerpts are embedded at few lengths."""
    usual = median(len(idea.split()) for idea in ideas)
    return min(LENGTHS, key=lambda length: abs(length - usual))


def excerpts(work: Work, length: int) -> list[str]:
    """A paper in pieces of an idea's length. A short text lies further from everything, so
    beside whole abstracts any idea would look distant, and any pool broad."""
    every = text_of(work).split()
    starts = range(0, max(1, len(every) - length + 1), length)
    return [" ".join(every[start : start + length]) for start in starts[:MOST_EXCERPTS]]


def openings(papers: Sequence[Work], ideas: Sequence[str]) -> list[str]:
    """Each paper's title and first words, which are what an idea's title and hypothesis are."""
    length = length_of(ideas) if ideas else LENGTHS[-1]
    return [excerpts(work, length)[0] for work in papers]


def distinct(works: Iterable[Work]) -> list[Work]:
    """A preprint beside its published form would make the field look denser than it is."""
    kept: dict[str, Work] = {}
    for work in works:
        if (title := fold(work.title)) and not (title in kept and kept[title].abstract):
            kept[title] = work
    return list(kept.values())
