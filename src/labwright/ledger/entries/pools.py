"""How a pool of ideas was made."""

from typing import Any

from labwright.ledger.entries.base import Entry
from labwright.ledger.exploring import Profile
from labwright.ledger.outputs import Assessment, Finalist, Sketch


class Subject(Entry):
    """What `labwright ideas` was asked about. First in a ledger that has no campaign."""

    kind = "subject"
    title: str
    text: str
    """The study's question, or the outline."""


class Survey(Entry):
    """What the literature services gave, so that a resume sees the same."""

    kind = "survey"
    whole: bool
    """Whether it is of the whole topic, and not of one idea."""
    queries: list[str]
    works: list[dict[str, Any]]
    answered: list[str]
    complete: bool
    """Whether every named service answered every query."""


class Generation(Entry):
    """A pool's first ideas, numbered 0, or one round of variants."""

    kind = "generation"
    seed: int
    number: int
    sketches: list[Sketch]
    """The new ideas, duplicates among them."""
    assessments: dict[int, Assessment]
    """Of the new ideas that were kept, and of their parents again."""
    chosen: list[int]
    """In order of choice: for promise, and for distance from those before."""
    reframed: bool = False
    """Whether it was sent back as narrow, and has more ideas for that."""


class Pool(Entry):
    """The ideas that were written up, in the order in which they are tried. The last one holds."""

    kind = "pool"
    seed: int
    generation: int
    finalists: list[Finalist]
    profile: Profile | None
    """Of all the generations' ideas but the duplicates."""
    unmeasured: list[str]
    """What the gate could not measure, and why, in sentences."""
    cut_short: str | None = None
    """What ended the evolution before its last generation."""
    imported: bool = False
    """Whether the ideas, their assessments and their methodologies came from `ideas.source`."""
