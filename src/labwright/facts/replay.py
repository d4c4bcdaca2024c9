"""Whether a recorded trial is borne out by running it again."""

import math
from collections.abc import Sequence
from statistics import fmean

from labwright.facts.scores import deviation, values
from labwright.ledger.entries.trials import Trial
from labwright.ledger.outputs import Qualification
from labwright.ledger.record import Record
from labwright.stats.interval import t_critical

FALSE_ALARMS = 0.001
TIMING_FACTOR = 3


def same_seed_noise(record: Record) -> float:
    qualification = record.output(Qualification)
    trials = record.at(Trial, [qualification.trials[0], *qualification.repeats])
    return deviation(trials, record.spec.metric.name)


def repeats_exactly(recorded: float, score: float) -> bool:
    return math.isclose(recorded, score, rel_tol=1e-9)


def is_borne_out(record: Record, trial: Trial, repeats: Sequence[Trial]) -> bool | None:
    """Whether the score lies where its repeats predict. None when no repeat has a score."""
    name = record.spec.metric.name
    if not (scores := values(repeats, name)):
        return None
    if any(repeats_exactly(trial.metrics[name], score) for score in scores):
        return True
    if (trial.timed or record.spec.limits.exclusive) and is_within_load(record, trial, scores):
        return True
    noise = max(deviation(repeats, name), same_seed_noise(record))
    reach = t_critical(FALSE_ALARMS, max(1, len(scores) - 1)) * math.sqrt(1 + 1 / len(scores))
    return abs(trial.metrics[name] - fmean(scores)) <= reach * noise


def is_within_load(record: Record, trial: Trial, scores: list[float]) -> bool:
    """Other work on the machine can slow a timing by any amount, and comes and goes."""
    metric = record.spec.metric
    recorded, best = trial.metrics[metric.name], max(scores, key=lambda s: metric.sign * s)
    low, high = sorted([recorded, best])
    return metric.sign * (recorded - best) < 0 or 0 < high <= TIMING_FACTOR * low
