"""What the search proposed, and what came of it."""

from typing import Literal

from labwright.ledger.entries.base import Entry
from labwright.ledger.exploring import Reach
from labwright.study.spec import Params

Arm = Literal["search", "control"]
IdeaOutcome = Literal[
    "accepted",
    "failed",
    "rejected",
    "unchecked",
    "empty",
    "repeated",
    "no_idea",
    "unfinished",
    "disqualified",
    "behind",
]


class Candidate(Entry):
    kind = "candidate"
    arm: Arm
    seed: int
    """The campaign's seed, under which it was proposed."""
    number: int
    program: str
    params: Params
    cycle: int | None = None
    """The agents' cycle that made it, if they did."""


class Cycle(Entry):
    """A worker's start on one idea."""

    kind = "cycle"
    seed: int
    number: int
    worker: int
    parent: str
    other: str | None
    """A second program, whose gain is to be combined with the parent's."""
    request: int | None = None
    """The row of the test that a person asked for, if the cycle is that test."""
    finalist: int | None = None
    """The number of the pool's idea, if the cycle adds one of its components."""
    component: int = 0
    """That component's place in the methodology, from 0."""
    lean: bool = False
    """Whether one answer gives the idea with its edit, and only a gain is checked."""


class Idea(Entry):
    """How a cycle ended."""

    kind = "idea"
    seed: int
    cycle: int
    title: str
    hypothesis: str
    outcome: IdeaOutcome
    reason: str
    notes: str
    programs: list[str]
    """Those that may win: the checked program, then its tuned forms."""
    rules: int = 0
    """How many rules there were when it was checked."""
    reach: Reach = Reach()
    duplicates: int = 0
    """Proposals in this cycle that only reworded a tested idea, and were sent back unbuilt."""
    kept: bool | None = None
    """For an accepted component: whether it gained beyond the noise. If not, it cannot win."""
    behind: str | None = None
    """A lean cycle's program that did not beat its parent. It is unchecked, and cannot win."""


class Dismissal(Entry):
    """A program that was accepted, and may not win. If `disqualified`, nor may its descendants."""

    kind = "dismissal"
    program: str
    outcome: IdeaOutcome
    reason: str
