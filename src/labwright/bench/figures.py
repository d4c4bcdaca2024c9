"""A benchmark's figures, each with a 95% interval for the items that were not drawn."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict
from scipy.stats import binomtest, bootstrap

from labwright.stats.interval import t_critical
from labwright.stats.verdict import ALPHA

T = TypeVar("T")
RESAMPLES = 2000
FEWEST_TO_RESAMPLE = 10


class Figure(BaseModel):
    """With no item it has no value. With too few, or none that differ, it has no interval."""

    model_config = ConfigDict(allow_inf_nan=False)

    n: int
    value: float | None = None
    low: float | None = None
    high: float | None = None


def mean_of(values: Sequence[float], least: float = -math.inf, most: float = math.inf) -> Figure:
    """Student's interval, kept within the scale."""
    count = len(values)
    if len(set(values)) < 2:
        return Figure(n=count, value=values[0] if values else None)
    mean = float(np.mean(values))
    half = t_critical(ALPHA, count - 1) * float(np.std(values, ddof=1)) / math.sqrt(count)
    return Figure(n=count, value=mean, low=max(least, mean - half), high=min(most, mean + half))


def percent_of(flags: Sequence[bool]) -> Figure:
    """Clopper and Pearson's interval, in percent."""
    if not flags:
        return Figure(n=0)
    test = binomtest(sum(flags), len(flags))
    low, high = test.proportion_ci(1 - ALPHA)
    return Figure(n=len(flags), value=100 * test.statistic, low=100 * low, high=100 * high)


def over_set(metric: Callable[[Sequence[T]], float], items: Sequence[T]) -> Figure:
    """For a metric of a whole set, such as F1: a percentile bootstrap over the items.

    What belongs together, such as the segments of one review, must be one item.
    """
    bare = Figure(n=len(items), value=metric(items) if items else None)
    if len(items) < FEWEST_TO_RESAMPLE:
        return bare
    low, high = bootstrap(
        (np.arange(len(items)),),
        lambda drawn: metric([items[index] for index in drawn]),
        n_resamples=RESAMPLES,
        batch=100,
        vectorized=False,
        confidence_level=1 - ALPHA,
        method="percentile",
        random_state=0,
    ).confidence_interval
    return Figure(n=bare.n, value=bare.value, low=low, high=high) if low < high else bare
