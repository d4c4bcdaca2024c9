"""`run --plan`: what a campaign would take, from a few trials that are not kept."""

import math
import time
from dataclasses import dataclass
from statistics import fmean

from labwright.campaign import allotment, budget
from labwright.campaign.attacks import attacks_on
from labwright.campaign.campaign import Campaign
from labwright.campaign.drafting import run_baseline
from labwright.campaign.final_evaluation import DISCOUNT
from labwright.campaign.lab import Order
from labwright.campaign.sensitivity import Sensitivity, sensitivity, useful_gain
from labwright.facts.scores import deviation, mean_gain, values
from labwright.ledger.entries.trials import Trial
from labwright.search.tuner import Tuner
from labwright.stats.power import seeds_needed
from labwright.stats.verdict import ALPHA

SAMPLING_SECONDS = 20
MOST_SAMPLED = 16
# Measured on two cores: the tuner's and MLflow's work on a trial; the paper, audit and report.
TRACKING_SECONDS = 0.005
PAPER_SECONDS = 5
LUCK = 0.7, 1, 1.4
"""The gain that the search will find, against the one that the sample suggests."""


@dataclass(frozen=True)
class Forecast:
    trials: dict[str, int]
    most_trials: int
    seconds: float
    final_seeds: int
    sensitivity: Sensitivity


def forecast(campaign: Campaign) -> Forecast:
    allotment.check_total(campaign)
    campaign.lab.allowed = math.inf
    seeds = [campaign.search_seed(index) for index in range(campaign.settings.drafting.seeds)]
    (first,) = run_baseline(campaign, seeds[:1])
    affordable = int(SAMPLING_SECONDS / budget.pace(campaign))
    baseline = run_baseline(campaign, seeds[: max(2, affordable)])
    lead, pace = sample_candidates(campaign, first, min(affordable, MOST_SAMPLED))
    counts, programs = search_counts(campaign, pace)
    counts["drafting"] += len(attacks_on(campaign, first))
    metric = campaign.record.spec.metric
    own_noise = deviation(baseline, metric.name)
    useful = useful_gain(metric, fmean(values(baseline, metric.name)), own_noise)
    noise = math.sqrt(2) * own_noise
    room = budget.room_after(campaign, sum(counts.values()), pace)
    most = max(2, int(min(allotment.most_final_seeds(campaign), room / programs)))
    # The best of many draws grows with the root of the logarithm of their number.
    lead *= math.sqrt(math.log(max(counts["search"], 2)) / math.log(MOST_SAMPLED))
    target = max(DISCOUNT * lead, metric.margin or 0) or useful
    needs = (seeds_needed(luck * target, noise, ALPHA / 2, most) for luck in LUCK)
    final = campaign.settings.final.seeds or round(fmean(needs))
    counts |= {"final": final * programs, "replay": campaign.settings.replay.trials}
    return Forecast(
        trials=counts,
        most_trials=max(allotment.most_trials(campaign), sum(counts.values())),
        seconds=sum(counts.values()) * (pace + TRACKING_SECONDS) + PAPER_SECONDS,
        final_seeds=final,
        sensitivity=sensitivity(campaign, baseline, most),
    )


def sample_candidates(campaign: Campaign, first: Trial, count: int) -> tuple[float, float]:
    """The best gain of some random knob values, and the pace, since they may cost more or less."""
    spec, baseline = campaign.record.spec, campaign.baseline
    tuner = Tuner(spec.knobs, campaign.seed("plan"), True)
    drawn = filter(None, map(tuner.propose, range(count if spec.knobs else 0)))
    began = time.monotonic()
    trials = campaign.lab.run(Order("control", baseline.with_params(p), first.seed) for p in drawn)
    seconds = time.monotonic() - began
    gains = (mean_gain(spec.metric, {t.seed: t}, {first.seed: first}) or 0 for t in trials)
    enough = len(trials) >= 2 * campaign.width()
    return max([0, *gains]), seconds / len(trials) if enough else budget.pace(campaign)


def search_counts(campaign: Campaign, pace: float) -> tuple[dict[str, int], int]:
    """The trials before the final evaluation, and the programs that it will compare."""
    settings, drafting = campaign.settings, allotment.drafting_trials(campaign)
    share = settings.control.share if campaign.record.spec.knobs else 0
    seconds = budget.seconds_for_trials(campaign) - budget.reserve(campaign, pace)
    in_time = seconds / pace - drafting
    search = int(max(0, min(allotment.search_trials(campaign), in_time / (1 + share))))
    counts = {"drafting": drafting, "search": search, "control": round(search * share)}
    arms = 1 + bool(search) + bool(counts["control"]) + len(campaign.record.start.rivals)
    room = budget.room_after(campaign, sum(counts.values()), pace)
    variants = min(likely_variants(campaign), budget.spare_programs(campaign, arms, room))
    variants *= bool(search)
    looks = 1 if campaign.record.spec.deterministic else settings.ablation.seeds
    return counts | {"ablation": variants * looks}, arms + variants


def likely_variants(campaign: Campaign) -> int:
    """A knob with choices may well keep its value."""
    if campaign.has_agents:
        return allotment.most_variants(campaign)
    knobs = campaign.record.spec.knobs.values()
    changed = sum(1 - 1 / len(knob.choices) if knob.choices else 1 for knob in knobs)
    return min(round(changed), allotment.most_variants(campaign))
