"""From trials to the numbers that the statistics take."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, stdev

import numpy as np

from labwright.ledger.entries.trials import Trial
from labwright.ledger.record import Record
from labwright.stats.interval import Interval
from labwright.stats.sample import Basis, Ids, Sample
from labwright.study.spec import Layout, Measure, StudySpec, within

BySeed = dict[int, Trial]
BASES: dict[str, Basis] = {"scores": "items", "resamples": "resamples"}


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


def spread(trials: list[Trial], name: str) -> Interval:
    """The mean, give or take one deviation."""
    mean, noise = fmean(values(trials, name)), deviation(trials, name)
    return Interval(mean, mean - noise, mean + noise, len(trials))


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


def broken_guards(spec: StudySpec, trials: BySeed, baseline: BySeed) -> list[str]:
    return [g.name for g in spec.guards if g.is_broken_by(mean_gain(g, trials, baseline) or 0)]


def item_ids(record: Record, trial: Trial, name: str, part: str = "ids") -> Ids | None:
    digest = trial.samples.get(name, {}).get(part)
    return np.frombuffer(record.blob(digest), np.uint64) if digest else None


def layout_of(record: Record, trials: list[Trial], name: str) -> Layout:
    """From one program's trials. In doubt the items are moving, which claims the least."""
    parts = (within(name, each.name) for each in record.spec.conditions if not each.final_only)
    own = [part for part in parts if all(part in trial.metrics for trial in trials)]
    layouts = {layout_in(record, trials, each) for each in own or [name]}
    return layouts.pop() if len(layouts) == 1 else "moving"


def layout_in(record: Record, trials: list[Trial], name: str) -> Layout:
    found = [item_ids(record, trial, name, part) for trial in trials for part in ("ids", "inputs")]
    ids = [each for each in found if each is not None]
    if all(np.array_equal(each, ids[0]) for each in ids):
        return "fixed"
    new = len(np.unique(np.concatenate(ids))) == sum(map(len, ids))
    stored = "final" in record.start.data or any(trial.reads_files for trial in trials)
    return "regenerated" if new and not stored else "moving"


def sample_of(record: Record, trials: list[Trial], name: str, layout: Layout) -> Sample:
    means = np.array(values(trials, name))
    for part, basis in BASES.items():
        digests = [trial.samples.get(name, {}).get(part) for trial in trials]
        if digests and all(digests):
            rows = [np.frombuffer(record.blob(str(digest)), np.float64) for digest in digests]
            found = (item_ids(record, trial, name, "marks") for trial in trials)
            return Sample(means, basis, rows, [each for each in found if each is not None], layout)
    return Sample(means)
