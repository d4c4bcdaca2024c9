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
    if paired.basis == "items" and paired.fixed:
        half = max(half, half_width_on_few_items(paired, first, alpha))
    elif paired.basis == "resamples" and paired.fixed:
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
    if sample.basis == "items":
        by_item, item_freedom = shared_item_variance(sample), sample.items - 1.0
    else:
        # The resamples are a finite sample too.
        by_item = shared_resample_variance(sample)
        item_freedom = 1 / (1 / (sample.items - 1) + 1 / (len(sample.rows[0]) - 1))
    total = by_seed + max(by_item, 0)
    share = by_seed / total if total else 0
    return total, 1 / (share**2 / (seeds - 1) + (1 - share) ** 2 / item_freedom)


def shared_item_variance(sample: Sample) -> float:
    """The part that no number of seeds averages away: how seeds covary through common items.

    It is the two-way clustered variance less its seed part. It is near zero for regenerated items.
    """
    seeds = len(sample.rows)
    residuals = np.concatenate([(row - row.mean()) / len(row) for row in sample.rows])
    totals = sum_by_item(sample, residuals)
    covariance = (totals @ totals - residuals @ residuals) / (seeds * (seeds - 1))
    return float(covariance * sample.items / (sample.items - 1))


def shared_resample_variance(sample: Sample) -> float:
    """The same, from resamples that all seeds have in common."""
    seeds, rows = len(sample.rows), np.array(sample.rows)
    rows = rows[:, np.isfinite(rows).all(axis=0)]
    if rows.shape[1] < 2:  # Regenerated items can fail different resamples on every seed.
        return float(np.mean([np.nanvar(row) for row in sample.rows]))
    covariance = (rows.sum(axis=0).var(ddof=1) - rows.var(axis=1, ddof=1).sum()) / seeds
    return float(covariance / (seeds - 1) * sample.items / (sample.items - 1))


def sum_by_item(sample: Sample, cells: Floats) -> Floats:
    _, items = np.unique(np.concatenate(sample.ids), return_inverse=True)
    return np.bincount(items, cells).astype(np.float64)


def half_width_on_few_items(paired: Sample, scores: Sample, alpha: float) -> float:
    """Where few items differ, the normal approximation claims too much. Zero where many do."""
    seeds = len(paired.rows)
    shares = sum_by_item(paired, np.concatenate([row / len(row) / seeds for row in paired.rows]))
    size = max(float(np.abs(row).max()) for row in paired.rows)
    differing = shares[np.abs(shares) > 1e-12 * size / len(shares)]
    if len(differing) > FEW_ITEMS:
        return 0
    # As in Bonett and Price's interval, allow for one unseen item on each side.
    unseen = (size or float(np.ptp(np.concatenate(scores.rows))) or 1) / len(shares)
    spread = float(differing @ differing - differing.sum() ** 2 / len(shares)) + 2 * unseen**2
    adjusted = t_critical(alpha, math.inf) * math.sqrt(spread)
    return max(adjusted, sign_flip_critical(differing, alpha))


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
    pairs = zip(first.ids, second.ids, strict=True)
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
