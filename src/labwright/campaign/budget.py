"""What is left of a campaign's limits, and how its hours are shared out."""

import math
import time
from statistics import fmean

from labwright.campaign.allotment import (
    least_final_seeds,
    main_programs,
    most_final_seeds,
    replay_trials,
    trials_ahead,
)
from labwright.campaign.campaign import Campaign
from labwright.facts.summary import cost_usd
from labwright.ledger.entries.campaign import Rerun, Step
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Call
from labwright.ledger.record import Record

MEASURING_STEPS = ("drafting", "exploration", "ablation", "final_evaluation", "analysis")
PAPER_STEPS = ("writing", "audit", "review")
REPORTING_SECONDS = 15
SANDBOX_SECONDS = {"docker": 0.7}


def shares_used(campaign: Campaign) -> dict[str, float]:
    """Of each limit that is set."""
    record, limits = campaign.record, campaign.settings.budget
    usd, seconds = cost_usd(record), sum(step.seconds for step in record.all(Step))
    if record.step(campaign.step or "") is None:
        seconds += time.monotonic() - campaign.step_began
    tokens = sum(call.input_tokens + call.output_tokens for call in record.all(Call))
    used = {"usd": usd, "tokens": tokens, "hours": seconds / 3600}
    shares = {f"budget.{k}": n / cap for k, n in used.items() if (cap := getattr(limits, k))}
    if campaign.series_cap and campaign.settings.active_roles:
        shares["budget.series_usd"] = (usd + campaign.spent_elsewhere) / campaign.series_cap
    return shares


def pace(campaign: Campaign) -> float:
    """Wall-clock seconds a trial, over all workers, from the latest trials."""
    trials = campaign.record.all(Trial)[-200:]
    seconds = fmean(trial.seconds for trial in trials) if trials else 0
    return (seconds + SANDBOX_SECONDS.get(campaign.sandbox.name, 0.03)) / campaign.width()


def seconds_for_trials(campaign: Campaign) -> float:
    return (campaign.settings.budget.hours or math.inf) * 3600 - REPORTING_SECONDS


def seconds_left(campaign: Campaign) -> float:
    before = MEASURING_STEPS[: (*MEASURING_STEPS, campaign.step).index(campaign.step)]
    spent = sum(step.seconds for name in before if (step := campaign.record.step(name)))
    spent += paper_seconds(campaign.record) if campaign.step in PAPER_STEPS else 0
    return seconds_for_trials(campaign) - spent - (time.monotonic() - campaign.step_began)


def paper_seconds(record: Record) -> float:
    """These steps alternate, and every round counts. A rerun starts afresh, as for any step."""
    analyses = [step for step in record.all(Step) if step.name == "analysis"]
    since = max((entry.seq for entry in (*analyses, *record.all(Rerun))), default=0)
    return sum(s.seconds for s in record.all(Step) if s.name in PAPER_STEPS and s.seq > since)


def reserve(campaign: Campaign, pace: float) -> float:
    """The seconds that the search must leave: half, unless a few final seeds take more."""
    later = sum(count for step, count in trials_ahead(campaign).items() if step != "exploration")
    least = least_final_seeds(campaign) * main_programs(campaign) + campaign.settings.replay.trials
    return min(later * pace, max(least * pace, seconds_for_trials(campaign) / 2))


def search_has_time(campaign: Campaign, pending: int) -> bool:
    if campaign.settings.budget.hours is None:
        return True
    return seconds_left(campaign) - pending * pace(campaign) > reserve(campaign, pace(campaign))


def room(campaign: Campaign) -> float:
    """The trials that the limits still allow, besides the replay's."""
    return fitting(
        campaign, len(campaign.record.all(Trial)), seconds_left(campaign) / pace(campaign)
    )


def room_after(campaign: Campaign, trials: int, pace: float) -> float:
    """The same for a campaign that has not begun."""
    return fitting(campaign, trials, seconds_for_trials(campaign) / pace - trials)


def fitting(campaign: Campaign, spent: int, in_time: float) -> float:
    settings = campaign.settings
    in_total = (settings.budget.total or math.inf) - spent - replay_trials(campaign)
    return min(in_total, in_time - settings.replay.trials)


def spare_programs(campaign: Campaign, arms: int, room: float) -> int:
    """How many variants fit beside the arms, each with its first look and its final seeds."""
    seeds = least_final_seeds(campaign)
    fit = (room - arms * seeds) / (seeds + campaign.settings.ablation.seeds)
    return int(max(0, min(fit, 1000)))


def affordable_seeds(campaign: Campaign, programs: int, after: int = 0) -> int:
    """`after` so many more search trials, which leave a few seeds whatever their number."""
    fit = max((room(campaign) - after) / programs, least_final_seeds(campaign) if after else 2)
    return int(min(most_final_seeds(campaign), fit))
