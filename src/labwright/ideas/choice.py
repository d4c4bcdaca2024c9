"""Choosing ideas for spread as well as promise, by maximal marginal relevance."""

from collections.abc import Sequence

import numpy as np

from labwright.errors import InputError
from labwright.ideas.embedder import Embedder, Vectors

SPREAD = 0.5


def choose(
    embedder: Embedder,
    ideas: Sequence[str],
    promise: Sequence[float],
    count: int = 1,
    spread: float = SPREAD,
) -> list[int]:
    """Places in `ideas`, in order of choice. `promise` has any scale; higher is better.

    With a `spread` of 0 only promise counts, and with 1 only the distance from the nearest idea
    that is already chosen. The first is the most promising.
    """
    if len(promise) != len(ideas) or not np.isfinite(promise).all():
        raise InputError.at("ideas", "promise", "a score is missing", "give each idea one number")
    if not 0 <= spread <= 1:
        raise InputError.at("ideas", "spread", f"{spread} is out of range", "give 0 to 1")
    if not ideas:
        return []
    vectors, merit = embedder(ideas), rescaled(np.asarray(promise, dtype=float))
    gaps: Vectors | None = None
    chosen: list[int] = []
    for _ in range(min(count, len(ideas))):
        worth = merit.copy() if gaps is None else (1 - spread) * merit + spread * rescaled(gaps)
        worth[chosen] = -np.inf
        chosen.append(int(worth.argmax()))
        away = 1 - vectors @ vectors[chosen[-1]]
        gaps = away if gaps is None else np.minimum(gaps, away)
    return chosen


def rescaled(values: Vectors) -> Vectors:
    """From 0 to 1, so that neither the scores' unit nor the model's matters."""
    return (values - float(values.min())) / (float(np.ptp(values)) or 1)
