"""Confidence intervals that cover both seeds and test items."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, stdtrit

from labwright.stats.sample import Floats, Sample

FEW_ITEMS = 20


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float
    n: int


def estimate(sample: Sample, alpha: float) -> Interval:
    """For one program's score. Needs two seeds or more."""
    mean = float(sample.means.mean())
    if is_proportion(sample):
        return Interval(mean, *proportion_interval(sample, alpha), len(sample.means))
    variance, freedom = variance_of_mean(sample)
    half = t_critical(alpha, freedom) * math.sqrt(variance)
    return Interval(mean, mean - half, mean + half, len(sample.means))


def difference(first: Sample, second: Sample, alpha: float) -> Interval:
    """For `first` less `second`, paired by seed and by item. Needs two seeds or more."""
    paired = first.minus(second)
    mean = float(paired.means.mean())
    variance, freedom = variance_of_mean(paired)
    half = t_critical(alpha, freedom) * math.sqrt(variance)
    if paired.basis == "items" and paired.layout != "regenerated":
        half = max(half, half_width_on_few_items(paired, first, alpha))
    elif paired.basis == "resamples" and paired.layout != "regenerated":
        half = widen_for_few_answers(half, mean, first, second, alpha)
    return Interval(mean, mean - half, mean + half, len(paired.means))


def t_critical(alpha: float, freedom: float) -> float:
    return float(stdtrit(freedom, 1 - alpha / 2))


def variance_of_mean(sample: Sample) -> tuple[float, float]:
    """Seeds and items as crossed random effects, with Satterthwaite's degrees of freedom."""
    seeds = len(sample.means)
    by_seed = float(sample.means.var(ddof=1)) / seeds if np.ptp(sample.means) else 0.0
    if sample.basis == "scalar" or sample.items < 2:
        return by_seed, seeds - 1
    item_freedom = sample.items - 1.0
    if sample.basis == "resamples":  # The resamples are a finite sample too.
        item_freedom = 1 / (1 / item_freedom + 1 / (len(sample.rows[0]) - 1))
    total = by_seed + max(item_variance(sample), 0)
    share = by_seed / total if total else 0
    return total, 1 / (share**2 / (seeds - 1) + (1 - share) ** 2 / item_freedom)


def item_variance(sample: Sample) -> float:
    """The part that no number of seeds averages away: how seeds covary through common items.

    Where items cannot be lined up, it is taken at its largest: all of one trial's item variance.
    """
    scale = 1 / sample.items if sample.basis == "items" else sample.items / (sample.items - 1)
    if (table := lined_up(sample)) is None:
        return scale * float(
            np.mean([np.nanvar(row, ddof=min(1, len(row) - 1)) for row in sample.rows])
        )
    seeds = len(table)
    covariances = table.sum(axis=0).var(ddof=1) - table.var(axis=1, ddof=1).sum()
    return scale * float(covariances) / (seeds * (seeds - 1))


def lined_up(sample: Sample) -> Floats | None:
    """A row a seed and a column an item, or a resample that every seed could score."""
    if sample.layout == "moving" or len(set(map(len, sample.rows))) > 1:
        return None
    table = np.array(sample.rows)
    table = table[:, np.isfinite(table).all(axis=0)]
    return table if table.shape[1] > 1 else None


def half_width_on_few_items(paired: Sample, scores: Sample, alpha: float) -> float:
    """Where few items differ, the normal approximation claims too much. Zero where many do."""
    size = max(float(np.abs(row).max()) for row in paired.rows)
    step = size or float(np.ptp(np.concatenate(scores.rows))) or 1
    table = lined_up(paired)
    rows = paired.rows if table is None else [table.mean(axis=0)]
    return float(np.mean([exact_half_width(row, step, alpha) for row in rows]))


def exact_half_width(differences: Floats, step: float, alpha: float) -> float:
    count = len(differences)
    shares = differences[np.abs(differences) > 1e-12 * step] / count
    if len(shares) > FEW_ITEMS:
        return 0
    # As in Bonett and Price's interval, allow for one unseen item on each side.
    spread = float(shares @ shares - shares.sum() ** 2 / count) + 2 * (step / count) ** 2
    return max(t_critical(alpha, math.inf) * math.sqrt(spread), sign_flip_critical(shares, alpha))


def sign_flip_critical(values: Floats, alpha: float) -> float:
    """What the sum of the values must exceed for the exact sign-flip test to reject."""
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums + value, sums - value])
    return float(np.quantile(np.abs(sums), 1 - alpha, method="inverted_cdf")) * (1 + 1e-9)


def widen_for_few_answers(
    half: float, mean: float, first: Sample, second: Sample, alpha: float
) -> float:
    """The same care for a whole-set metric, knowing only on how many items the answers differ."""
    pairs = zip(first.marks, second.marks, strict=True)
    differing = max(len(np.setdiff1d(mine, theirs)) for mine, theirs in pairs)
    if not 0 < differing <= FEW_ITEMS:
        return half
    half *= math.sqrt((differing + 2) / differing)
    # Even if every one of them favoured the same side, a sign test would not reject.
    return max(half, abs(mean) * (1 + 1e-9)) if 2 * 0.5**differing > alpha else half


def is_proportion(sample: Sample) -> bool:
    if sample.basis == "scalar":
        return False
    values = np.concatenate([sample.means, *sample.rows])
    return bool(np.nanmin(values) >= 0 and np.nanmax(values) <= 1)


def proportion_interval(sample: Sample, alpha: float) -> tuple[float, float]:
    """Korn and Graubard's: Clopper-Pearson at the effective sample size.

    Near 0 or 1 a symmetric interval covers too seldom.
    """
    mean = float(sample.means.mean())
    variance, freedom = variance_of_mean(sample)
    spread = mean * (1 - mean)
    if spread and variance < 1e-14 * spread:
        return mean, mean
    shrink = (t_critical(alpha, math.inf) / t_critical(alpha, freedom)) ** 2
    size = shrink * spread / variance if spread else sample.items
    hits, misses = size * mean, size * (1 - mean)
    low = betaincinv(hits, misses + 1, alpha / 2) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - alpha / 2) if misses else 1
    return float(low), float(high)
