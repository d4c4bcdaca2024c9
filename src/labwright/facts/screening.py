"""How promising a screened campaign is. It rests on search data, so it is never a claim."""

from dataclasses import dataclass
from statistics import fmean

from labwright.facts.final import compare
from labwright.facts.scores import by_program, values
from labwright.ledger.entries.trials import Trial
from labwright.ledger.outputs import Qualification, Screening, Selection
from labwright.ledger.record import Record
from labwright.stats.verdict import ALPHA


@dataclass(frozen=True)
class Outlook:
    baseline: float
    gain: float | None = None
    low: float | None = None
    high: float | None = None
    promise: float | None = None
    """The interval's low end as a share of the larger score, which compares across metrics."""


def outlook(record: Record) -> Outlook:
    return outlook_of(record, record.at(Trial, record.output(Screening).trials))


def outlook_of(record: Record, trials: list[Trial]) -> Outlook:
    metric, scored = record.spec.metric, by_program(trials)
    winner, baseline = scored[record.output(Selection).winner], scored[record.start.baseline]
    mean = fmean(values(baseline.values(), metric.name) or scores_in_drafting(record))
    layout = record.output(Qualification).layout
    gain = compare(record, metric, winner, baseline, layout, ALPHA).gain
    if not gain or not all(trial.ok for trial in winner.values()):
        return Outlook(mean)
    scale = max(abs(mean), abs(mean + metric.sign * gain.mean)) or 1
    return Outlook(mean, gain.mean, gain.low, gain.high, gain.low / scale)


def scores_in_drafting(record: Record) -> list[float]:
    return values(record.baseline_trials, record.spec.metric.name)
