"""The smallest gain that a study could confirm, from the baseline's trials alone."""

import math
from dataclasses import dataclass
from statistics import fmean

from labwright.campaign.campaign import Campaign
from labwright.facts.scores import deviation, layout_of, sample_of, values
from labwright.ledger.entries.trials import Trial
from labwright.stats.power import detectable_parts
from labwright.stats.verdict import ALPHA
from labwright.study.data import data_files
from labwright.study.spec import Metric

USEFUL_SHARE = 0.1


@dataclass(frozen=True)
class Sensitivity:
    detectable: float
    useful: float
    remedy: str

    @property
    def warning(self) -> str | None:
        if self.detectable <= self.useful:
            return None
        return (
            f"The study may be too small to detect a useful gain ({self.useful:.2g}): it can "
            f"confirm one of about {self.detectable:.2g}, or less if the winner errs where the "
            f"baseline does. {self.remedy}"
        )


def sensitivity(campaign: Campaign, trials: list[Trial], seeds: int) -> Sensitivity:
    record, metric = campaign.record, campaign.record.spec.metric
    sample = sample_of(record, trials, metric.name, layout_of(record, trials, metric.name))
    by_seeds, by_items = detectable_parts(sample, seeds, ALPHA / 2)
    by_items /= size_ratio(campaign) ** 0.5
    remedy = "More test items would help; more seeds would not."
    return Sensitivity(
        (by_seeds**2 + by_items**2) ** 0.5,
        useful_gain(metric, fmean(values(trials, metric.name)), deviation(trials, metric.name)),
        remedy if by_items > by_seeds else "More final seeds would help.",
    )


def useful_gain(metric: Metric, baseline: float, noise: float) -> float:
    """The margin. Else a tenth of the score, or all the room left to a bound if that is less."""
    if metric.margin:
        return metric.margin
    room = [abs(metric.bounds[metric.sign > 0] - baseline)] if metric.bounds else []
    # A score near zero says nothing of the metric's scale.
    return min([USEFUL_SHARE * abs(baseline) if abs(baseline) > 2 * noise else math.inf, *room])


def size_ratio(campaign: Campaign) -> float:
    """Final items to each search item, by the files' sizes, since the split must stay sealed."""
    data = campaign.study.data
    if "final" not in data:
        return 1
    final, search = (
        sum(f.stat().st_size for f in data_files(data[s])) for s in ("final", "search")
    )
    return final / search if final and search else 1
