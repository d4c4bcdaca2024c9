"""The paper's drafts, and what the audit and the review asked of them."""

from typing import Literal

from labwright.ledger.entries.base import Entry
from labwright.ledger.outputs import Experiment, Finding
from labwright.ledger.reviews import Reply, Report
from labwright.study.spec import Params

Asker = Literal["audit", "sceptic"]


class Draft(Entry):
    """The writer's text, with facts by name. If it is empty, the template writes the paper."""

    kind = "draft"
    edition: str
    """The hash of what it was written from. Other evidence needs another first draft."""
    round: int
    name: str = ""
    """What it calls the winner."""
    text: str = ""
    review: int | None = None
    """The row of the review that it answers."""
    replies: list[Reply] = []


class Critique(Entry):
    """What an audit or a review leaves to do: another draft, or if `final`, marking the paper."""

    kind = "critique"
    edition: str
    findings: list[Finding]
    experiments: list[Experiment] = []
    final: bool
    review: int | None = None
    """The row of the review that the draft is to answer."""
    withdraw: bool = False
    """Whether to go back instead to the draft that was reviewed."""


class Refereeing(Entry):
    """The agents' review of an audited draft."""

    kind = "refereeing"
    edition: str
    head: str
    """The ledger's head after that draft's audit. The referees saw nothing later."""
    report: Report
    unrevised: str | None
    """Why the writer is not to answer it."""


class FollowUp(Entry):
    """An experiment that an agent asked for. With no trials, it is a limitation."""

    kind = "followup"
    question: str
    arm: str
    changes: Params
    trials: list[int]
    """The changed program's first, then the unchanged one's."""
    by: Asker = "audit"
