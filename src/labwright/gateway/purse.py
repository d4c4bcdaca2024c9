"""What all workers have spent, against the budget."""

import math
import threading
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from labwright.ledger.entries.turns import Call
from labwright.ledger.store import Ledger
from labwright.settings import Budget

PLEDGE = ".call-"


class Purse:
    """Starts from the ledger, so a resumed campaign has only what was left."""

    def __init__(self, ledger: Ledger, budget: Budget, cap: float = math.inf):
        """`cap` is the money that it may spend, if its series leaves less than the budget."""
        self.ledger = ledger
        self.budget = budget.model_copy(update={"usd": min(budget.usd, cap)})
        self.limit = "budget.series_usd" if cap < budget.usd else "budget.usd"
        self.usd = 0.0
        self.tokens = 0
        self._calls = self._output_tokens = 0
        self._lock = threading.Lock()
        for call in ledger.record.all(Call):
            self.count(call)

    def pledge(self, guess: Call) -> Path:
        """Notes a call before it is sent. Unless the note is removed, a resume charges it."""
        note = self.ledger.folder / f"{PLEDGE}{uuid.uuid4().hex}"
        note.write_text(guess.model_dump_json(), encoding="utf-8")
        return note

    def usual_output(self) -> int:
        """The mean length of the answers so far, in tokens."""
        return self._output_tokens // max(1, self._calls)

    def pay(self, call: Call) -> None:
        self.count(call)
        self.ledger.append(call)

    def empty(self, share: float, free: bool) -> str | None:
        """The limit of which this share is gone. Money does not limit a model that is `free`."""
        if not free and self.usd >= share * self.budget.usd:
            return self.limit
        if self.budget.tokens is not None and self.tokens >= share * self.budget.tokens:
            return "budget.tokens"
        return None

    def fraction(self, calls: Iterable[Call]) -> float:
        """How much of the tighter budget these calls take."""
        return self._share(*totals(calls))

    def fraction_without(self, calls: Iterable[Call]) -> float:
        """The same for all the other calls."""
        usd, tokens = totals(calls)
        return self._share(self.usd - usd, self.tokens - tokens)

    def _share(self, usd: float, tokens: int) -> float:
        return max(usd / (self.budget.usd or math.inf), tokens / (self.budget.tokens or math.inf))

    def count(self, call: Call) -> None:
        with self._lock:
            self.usd += call.cost_usd or 0
            self.tokens += call.input_tokens + call.output_tokens
            self._calls += 1
            self._output_tokens += call.output_tokens


def totals(calls: Iterable[Call]) -> tuple[float, int]:
    usd, tokens = 0.0, 0
    for call in calls:
        usd += call.cost_usd or 0
        tokens += call.input_tokens + call.output_tokens
    return usd, tokens


def charge_abandoned(ledger: Ledger) -> None:
    """A call in flight at a crash is billed too. Uncharged, repeated crashes would pass any cap."""
    for note in sorted(ledger.folder.glob(f"{PLEDGE}*")):
        with suppress(ValidationError):  # Half written, so its call was never sent.
            ledger.append(Call.model_validate_json(note.read_bytes()))
        note.unlink()
