"""A metric over a whole set, such as AUROC, and its bootstrap over items."""

import math
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .items import Ids, fingerprint

RESAMPLES = 200
# The cumulative Poisson(1) distribution: how often an item appears in a resample.
POISSON = np.cumsum([math.exp(-1) / math.factorial(count) for count in range(12)])


class Score(float):
    fn: Callable[..., Any]
    columns: list[NDArray[Any]]
    groups: NDArray[Any] | None

    def __new__(cls, fn: Callable[..., Any], columns: tuple[Any, ...], groups: Any) -> Self:
        arrays = [np.array(column) for column in columns]
        labels = None if groups is None else np.array(groups)
        lengths = {a.shape[:1] for a in (arrays if labels is None else [*arrays, labels])}
        if len(lengths) != 1 or lengths == {()}:
            raise ValueError("trial.score needs columns and groups with one entry an item")
        self = super().__new__(cls, fn(*arrays))
        self.fn, self.columns, self.groups = fn, arrays, labels
        return self

    @property
    def count(self) -> int:
        return len(self.columns[0])

    def units(self) -> Ids:
        """What is resampled: each item's group, or else its place."""
        if self.groups is not None:
            return np.array([fingerprint(group) for group in self.groups.tolist()], dtype=np.uint64)
        return np.arange(self.count, dtype=np.uint64)

    def marks(self, units: Ids) -> Ids:
        """A fingerprint of each unit's rows, to count the units on which two programs differ."""
        columns = [c.astype(np.float64) if c.dtype.kind in "biuf" else c for c in self.columns]
        rows = [fingerprint(row) for row in zip(*columns, strict=True)]
        names, places = np.unique(units, return_inverse=True)
        marks = names.copy()
        np.add.at(marks, places, np.array(rows, dtype=np.uint64))
        return marks

    def resample(self, units: Ids) -> NDArray[np.float64]:
        """The metric on resamples that are the same in every trial, so that trials pair up."""
        values = np.full(RESAMPLES, np.nan)
        base = scramble(units)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for index in range(RESAMPLES):
                draws = scramble(base + np.uint64(index)) / 2.0**64
                rows = np.repeat(np.arange(self.count), np.searchsorted(POISSON, draws))
                try:
                    values[index] = self.fn(*(column[rows] for column in self.columns))
                except (ValueError, ArithmeticError, IndexError):
                    continue  # Such as a resample with one class. It stays NaN and is left out.
        return values


def scramble(keys: Ids) -> Ids:
    """The SplitMix64 mixing function: a random-looking number that depends on the key alone."""
    keys = (keys + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
