"""The human papers against which ideas are judged."""

from collections.abc import Iterable

from labwright.literature.text import fold
from labwright.literature.work import Work

FEWEST = 5
"""With fewer papers, nothing is judged against them."""


def text_of(work: Work) -> str:
    return f"{work.title}. {work.abstract}" if work.abstract else work.title


def distinct(works: Iterable[Work]) -> list[Work]:
    """A preprint beside its published form would make the field look denser than it is."""
    kept: dict[str, Work] = {}
    for work in works:
        if (title := fold(work.title)) and not (title in kept and kept[title].abstract):
            kept[title] = work
    return list(kept.values())
