"""The baseline's measured score, against the one that its paper reports."""

from dataclasses import dataclass

from labwright.facts.scores import layout_of, sample_of
from labwright.ledger.entries.trials import Trial
from labwright.ledger.record import Record
from labwright.stats.interval import Interval, estimate
from labwright.stats.verdict import ALPHA
from labwright.study.spec import Published


@dataclass(frozen=True)
class Reproduction:
    reported: float
    tolerance: float
    measured: Interval

    @property
    def holds(self) -> bool:
        """A score far above the paper's is as suspect as one far below."""
        slack = self.tolerance + 1e-9 * abs(self.reported)
        return self.measured.low - slack <= self.reported <= self.measured.high + slack

    @property
    def sentence(self) -> str:
        own, verb = self.measured, "agrees" if self.holds else "does not agree"
        return (
            f"the baseline scores {own.mean:.4g} (95% interval {own.low:.4g} to {own.high:.4g}), "
            f"which {verb} with the paper's {self.reported:g}, give or take {self.tolerance:g}"
        )


def reproduction(
    record: Record, trials: list[Trial], paper: Published | None
) -> Reproduction | None:
    if not paper or paper.score is None:
        return None
    name = record.spec.metric.name
    sample = sample_of(record, trials, name, layout_of(record, trials, name))
    return Reproduction(paper.score, paper.tolerance, estimate(sample, ALPHA))
