"""Keeps an ordinary cycle from building an idea that was tested, or is being built."""

import threading
from collections import defaultdict

from labwright.campaign.ideation.gate import Gate, Worded, text_of
from labwright.facts.ideas import Ideas
from labwright.ideas.wording import telling
from labwright.ledger.entries.search import Cycle
from labwright.ledger.entries.turns import Turn
from labwright.ledger.record import Record
from labwright.search.notebook import SCORED

REWORDED = "it only rewords idea"


class Repeats:
    def __init__(self, record: Record, gate: Gate):
        self.record = record
        self.gate = gate
        self.in_hand: dict[int, Worded] = {}
        self._lock = threading.RLock()
        # A rewording has the same telling words, so only such ideas need be embedded and compared.
        self._alike: dict[frozenset[str], set[int]] = defaultdict(set)
        for idea in Ideas(record).ended:
            self._like(idea).add(idea.cycle)

    def take(self, cycle: Cycle, idea: Worded) -> None:
        with self._lock:
            self.in_hand[cycle.number] = idea
            self._like(idea).add(cycle.number)

    def admit(self, cycle: Cycle, idea: Worded) -> None:
        """Raises ValueError for the agent. A combination, or a person's test, may repeat."""
        with self._lock:
            earlier = self._standing(sorted(self._like(idea) - {cycle.number}))
            twin = None if cycle.other or cycle.request else self._twin(idea, earlier)
            if twin is not None:
                title = earlier[twin].title
                raise ValueError(f"{REWORDED} #{twin}, “{title}”: propose another mechanism")
            self.take(cycle, idea)

    def sent_back(self, key: str, cycle: Cycle) -> int:
        turns = (turn for turn in self.record.since(Turn, cycle.seq) if turn.key.startswith(key))
        return sum((turn.error or "").startswith(REWORDED) for turn in turns)

    def _like(self, idea: Worded) -> set[int]:
        return self._alike[frozenset(telling(text_of(idea)))]

    def _standing(self, cycles: list[int]) -> dict[int, Worded]:
        # In this order, since an idea leaves the hand only after it is in the ledger.
        held = {number: idea for number in cycles if (idea := self.in_hand.get(number))}
        ended = filter(None, map(Ideas(self.record).of_cycle.get, cycles))
        return held | {idea.cycle: idea for idea in ended if idea.outcome in SCORED}

    def _twin(self, idea: Worded, earlier: dict[int, Worded]) -> int | None:
        place = self.gate.duplicate(idea, list(earlier.values()))
        return None if place is None else list(earlier)[place]
