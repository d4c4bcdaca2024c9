"""Trials that are spoilt on purpose, to see what the score really rests on."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from .probe import MAX_ITEMS, Reference, pick

LEAST_ITEMS = 10


def length(value: Any) -> int:
    listed = isinstance(value, list) or getattr(value, "ndim", 0) > 0
    return len(value) if listed else 0


class Twist:
    """With no `name`, it changes nothing, and notes which twists would have found something."""

    def __init__(self, name: str | None, seed: int):
        self.name = name
        self._seed = seed
        self.noticed: set[str] = set()
        self._sum, self._count = 0.0, 0
        self._pools: dict[str, Any] = {}

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng([self._seed, 2])

    def arguments(self, values: list[Any]) -> list[Any]:
        """Labels are a column that follows another argument of its length."""
        lengths = list(map(length, values))
        places = [
            place
            for place, count in enumerate(lengths)
            if count >= LEAST_ITEMS and count in lengths[:place] and is_column(values[place])
        ]
        self.noticed.update(["labels"] if places else [])
        wanted = places if self.name == "labels" else []
        return [swapped(value) if n in wanted else value for n, value in enumerate(values)]

    def answer(self, place: str, value: Any, given: list[Any]) -> Any:
        if isinstance(value, tuple) and len(value) not in map(length, given):
            return tuple(self.answer(f"{place}.{n}", part, given) for n, part in enumerate(value))
        if isinstance(value, dict):
            return {key: self.answer(f"{place}.{key}", part, given) for key, part in value.items()}
        if not (count := length(value)):
            return value
        per_item = count >= LEAST_ITEMS and count in map(length, given)
        self.noticed.add("items" if per_item else "lists")
        if per_item and is_column(value) and (column := np.asarray(value)).dtype.kind in "biuf":
            self._sum, self._count = self._sum + float(column.sum()), self._count + count
        return self._trivial(place, value) if self.name not in (None, "labels") else value

    def compare(self, metric: float) -> None:
        if self._count and math.isclose(metric, self._sum / self._count, rel_tol=1e-9):
            self.noticed.add("own scores")

    def _trivial(self, place: str, answers: Any) -> Any:
        count = len(answers)
        if self.name in ("empty", "missing"):
            return answers[:0] if self.name == "empty" else [None] * count
        pool = self._pool(f"{place} {getattr(answers, 'shape', ())[1:]}", answers)
        if self.name == "random":
            return pick(pool, self.rng.integers(len(pool), size=count))
        index = {"least": 0, "usual": len(pool) // 2, "most": -1}[str(self.name)]
        return pick(pool, np.full(count, index))

    def _pool(self, place: str, answers: Any) -> Any:
        """The first call's answers, in order. Each batch's own would carry the baseline's work."""
        if place not in self._pools:
            sample = pick(answers, self.rng.permutation(len(answers))[:MAX_ITEMS])
            self._pools[place] = pick(sample, Reference(sample).ranked())
        return self._pools[place]


def is_column(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.size == len(value)
    return all(isinstance(each, str | int | float | np.generic) for each in value)


def swapped(labels: Any) -> Any:
    """Each value for another. Shuffled by item, a simple learner would often guess right."""
    _, first, which = np.unique(np.ravel(labels), return_index=True, return_inverse=True)
    return pick(labels, first[(which + len(first) // 2) % len(first)])
