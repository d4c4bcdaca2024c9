"""Calls that give one answer an item, with their probes."""

import contextlib
import copy
from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NoReturn

import numpy as np

from . import causal, probe, second_look
from .caller import Caller, StrayedError

MOST_RECALLED = 3


class Batches:
    def __init__(self, caller: Caller, seed: int):
        self.caller = caller
        self._seed = seed
        self.sequences = 0
        self._recalls: dict[str, second_look.Recall] = {}
        self._sizes: Counter[str] = Counter()

    @cached_property
    def rng(self) -> np.random.Generator:
        """Made at need, since that is a tenth of a short evaluator's work."""
        return np.random.default_rng([self._seed, 1])

    def each(self, name: str, items: Any) -> Any:
        return self._checked(name, items, probe.answer_and_check, False)

    def causal(self, name: str, sequence: Any) -> Any:
        self.sequences += 1
        check = partial(causal.answer_and_check, first=self.sequences == 1)
        return self._checked(name, sequence, check, True)

    def look_again(self) -> None:
        """At one call of each function, if the caller has kept its history."""
        for name, recall in list(self._recalls.items())[:MOST_RECALLED]:
            with contextlib.suppress(StrayedError):
                if not second_look.stands(recall, self.caller, partial(self._ask, name), self.rng):
                    self._refuse(name, recall.is_sequence, ", and it hid that from the probes")

    def _checked(
        self, name: str, items: Any, check: Callable[..., tuple[Any, bool]], is_sequence: bool
    ) -> Any:
        start, before = len(self.caller.history or []), self.caller.total_seconds
        answers, sound = check(partial(self._ask, name), items, self.rng)
        if not sound:
            self._refuse(name, is_sequence, ", or on random draws")
        if (history := self.caller.history) and len(items) > 2 and self._draws(name, len(items)):
            parts = history[:start], history[start:]
            each = (self.caller.total_seconds - before) / len(parts[1])
            self._recalls[name] = second_look.Recall(
                *parts, copy.deepcopy(answers), is_sequence, each
            )
        return answers

    def _draws(self, name: str, size: int) -> bool:
        """So that every item of the trial has the same chance to be in the call that is kept."""
        self._sizes[name] += size
        return bool(self.rng.integers(self._sizes[name]) < size)

    def _refuse(self, name: str, is_sequence: bool, more: str) -> NoReturn:
        on = "later items" if is_sequence else "the other items in the batch or on their order"
        self.caller.reject(f"the answers of {name}() depend on {on}{more}")

    def _ask(self, name: str, batch: Any, probing: bool) -> Any:
        request = {"name": name, "args": (batch,), "kwargs": {}, "probe": probing}
        answers = self.caller.ask(f"{name}()", request)
        listed = isinstance(answers, list | tuple) or np.ndim(answers) > 0
        if not listed or len(answers) != len(batch):
            given = len(answers) if listed else f"one {type(answers).__name__}"
            self.caller.reject(
                f"{name}() must give one answer an item, not {given} for {len(batch)}"
            )
        return answers
