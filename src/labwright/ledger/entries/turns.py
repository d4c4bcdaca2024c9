"""What agents and models were asked, and what it cost."""

from typing import Any, Literal

from labwright.ledger.entries.base import Entry
from labwright.settings import Role


class Turn(Entry):
    """One run of an agent. `key` names its place in the campaign, so it is paid for once."""

    kind = "turn"
    key: str
    role: Role
    agent: str
    model: str | None
    status: Literal["answered", "malformed", "unfinished"]
    error: str | None
    answer: dict[str, Any] | None
    workspace: str
    """The tree that it left."""
    texts: dict[str, str]
    """The blobs of its `prompt`, `transcript`, `diff` and `reply`."""
    cost_usd: float
    seconds: float


class Call(Entry):
    """One call to a model."""

    kind = "call"
    turn: str
    model: str
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost_usd: float | None
    """None when the model has no price."""
    estimated: bool
    """Whether the tokens were reckoned from bytes, because the provider gave no count."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens
