"""From trials to the numbers that the statistics take."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, stdev

import numpy as np

from labwright.ledger.entries import Layout, Trial
from labwright.ledger.record import Record
from labwright.stats.sample import Ids, Sample
from labwright.study.spec import Measure

BySeed = dict[int, Trial]


def by_program(trials: Iterable[Trial]) -> dict[str, BySeed]:
    programs: dict[str, BySeed] = defaultdict(dict)
    for trial in trials:
        programs[trial.program][trial.seed] = trial
    return programs


def values(trials: Iterable[Trial], name: str) -> list[float]:
    return [trial.metrics[name] for trial in trials if trial.ok]


def deviation(trials: Iterable[Trial], name: str) -> float:
    scores = values(trials, name)
    return stdev(scores) if len(scores) > 1 and not all_equal(scores) else 0.0


def all_equal(scores: list[float]) -> bool:
    """Equal but for the rounding that a sum in another order gives."""
    return max(scores) - min(scores) <= 1e-12 * max(map(abs, scores))


def paired(first: BySeed, second: BySeed) -> tuple[list[Trial], list[Trial]]:
    seeds = [seed for seed in first if seed in second and first[seed].ok and second[seed].ok]
    return [first[seed] for seed in seeds], [second[seed] for seed in seeds]


def mean_gain(measure: Measure, first: BySeed, second: BySeed) -> float | None:
    """How much better the first is, on the seeds that both have."""
    ours, theirs = (values(trials, measure.name) for trials in paired(first, second))
    if not ours:
        return None
    means = [fmean(ours), fmean(theirs)]
    return 0.0 if all_equal(means) else measure.sign * (means[0] - means[1])


def item_ids(record: Record, trial: Trial, name: str, part: str = "ids") -> Ids | None:
    digest = trial.samples.get(name, {}).get(part)
    return np.frombuffer(record.blob(digest), np.uint64) if digest else None


def sample_of(record: Record, trials: list[Trial], name: str, layout: Layout) -> Sample:
    means = np.array(values(trials, name))
    fixed = layout != "regenerated"
    for part in ("scores", "resamples"):
        digests = [trial.samples.get(name, {}).get(part) for trial in trials]
        if not all(digests):
            continue
        rows = [np.frombuffer(record.blob(str(digest)), np.float64) for digest in digests]
        label = "ids" if part == "scores" else "marks"
        found = [item_ids(record, trial, name, label) for trial in trials]
        ids = [each for each in found if each is not None]
        if part == "resamples":
            return Sample(means, "resamples", rows, ids, fixed)
        if layout != "moving" or len(ids) < len(rows):
            ids = [np.arange(len(row), dtype=np.uint64) for row in rows]
        return Sample(means, "items", rows, ids, fixed)
    return Sample(means)
