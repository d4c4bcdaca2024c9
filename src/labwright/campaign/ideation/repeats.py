"""Keeps an ordinary cycle from building an idea that was tested, or is being built."""

import threading

from labwright.campaign.ideation.gate import Gate, Worded
from labwright.facts.ideas import Ideas
from labwright.ledger.entries import Cycle, Turn
from labwright.ledger.record import Record
from labwright.search.notebook import TESTED

REWORDED = "it only rewords idea"


class Repeats:
    def __init__(self, record: Record, gate: Gate):
        self.record = record
        self.gate = gate
        self.in_hand: dict[int, Worded] = {}
        self._lock = threading.Lock()

    def admit(self, cycle: Cycle, idea: Worded) -> None:
        """Raises ValueError for the agent. A combination, or a person's test, may repeat."""
        with self._lock:
            # In this order, since an idea leaves the hand only after it is in the ledger.
            earlier = dict(self.in_hand)
            earlier |= {i.cycle: i for i in Ideas(self.record).ended if i.outcome in TESTED}
            earlier.pop(cycle.number, None)
            twin = None if cycle.other or cycle.request else self._twin(idea, earlier)
            if twin is not None:
                title = earlier[twin].title
                raise ValueError(f"{REWORDED} #{twin}, “{title}”: propose another mechanism")
            self.in_hand[cycle.number] = idea

    def sent_back(self, key: str) -> int:
        turns = (turn for turn in self.record.all(Turn) if turn.key.startswith(key))
        return sum((turn.error or "").startswith(REWORDED) for turn in turns)

    def _twin(self, idea: Worded, earlier: dict[int, Worded]) -> int | None:
        place = self.gate.duplicate(idea, list(earlier.values()))
        return None if place is None else list(earlier)[place]
