"""What a person was asked, and what they said."""

from typing import Literal

from labwright.ledger.entries.base import Entry

Gate = Literal["study", "direction", "audit"]


class Wait(Entry):
    """A question at which a supervised campaign stopped."""

    kind = "wait"
    gate: Gate
    subject: str
    """The hash of what is to be decided. An answer holds only for this."""
    question: str
    options: list[str]
    """The programs to choose among, as the question numbers them."""
    flow_run: str | None
    """The Prefect flow run that is suspended for it."""


class Decision(Entry):
    kind = "decision"
    id: str
    by: str
    gate: Gate | Literal["promotion"]
    """A promotion from a screen also approves the study."""
    subject: str
    approved: bool
    choice: str | None = None
    note: str = ""


class Guidance(Entry):
    """What a person told the agents during the search."""

    kind = "guidance"
    id: str
    by: str
    form: Literal["hint", "rule", "test"]
    text: str
