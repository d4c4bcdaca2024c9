"""How many trials each step of a campaign may run."""

import math
from bisect import bisect

from labwright.campaign.campaign import Campaign
from labwright.errors import InputError
from labwright.ledger.entries.campaign import Step
from labwright.ledger.entries.trials import Trial

DETERMINISTIC_SEEDS = 2
FEW_SEEDS = 5


def control_trials(campaign: Campaign, search: int) -> int:
    return round(search * campaign.settings.control.share)


def most_final_seeds(campaign: Campaign) -> int:
    final = campaign.settings.final
    deterministic = campaign.record.spec.deterministic
    return final.seeds or (DETERMINISTIC_SEEDS if deterministic else final.max_seeds)


def least_final_seeds(campaign: Campaign) -> int:
    """As many as the search and the ablations must leave."""
    return campaign.settings.final.seeds or min(FEW_SEEDS, most_final_seeds(campaign))


def drafting_trials(campaign: Campaign) -> int:
    """Until they have run, without the attacks, which depend on the baseline's answers."""
    record, drafting = campaign.record, campaign.settings.drafting
    if first := next(iter(record.all(Step)), None):
        return bisect(record.all(Trial), first.seq, key=lambda trial: trial.seq)
    arms = (record.series.search, record.series.control) if record.series else ()
    programs = 1 + sum(bool(arm.incumbent) for arm in arms)
    return programs * drafting.seeds + drafting.repeats + 1 + len(record.start.rivals)


def replay_trials(campaign: Campaign) -> int:
    return campaign.settings.replay.trials * campaign.settings.replay.repeats


def main_programs(campaign: Campaign) -> int:
    """Baseline, winner, control, and the study's competing baselines."""
    record = campaign.record
    inherited = record.series and record.series.control.incumbent
    control = inherited or (record.spec.knobs and campaign.settings.control.share)
    return 2 + bool(control) + len(record.start.rivals)


def beside_search(campaign: Campaign, seeds: int) -> int:
    return drafting_trials(campaign) + seeds * main_programs(campaign) + replay_trials(campaign)


def check_total(campaign: Campaign) -> None:
    settings = campaign.settings
    least = beside_search(campaign, settings.final.seeds or 2)
    if settings.budget.total and settings.budget.total < least:
        problem = f"drafting, the final evaluation and the replay alone need {least} trials"
        remedy = "raise it, or try --config expensive"
        raise InputError.at("settings", "budget.total", problem, remedy)


def spare_trials(campaign: Campaign) -> float:
    """Of `budget.total`, beyond those that the steps to come have been promised."""
    if not campaign.settings.budget.total:
        return math.inf
    record, searching = campaign.record, campaign.step == "exploration"
    done = sum(trial.purpose in ("search", "control") for trial in record.all(Trial))
    search = trials_ahead(campaign)["exploration"] - done if searching else 0
    final = least_final_seeds(campaign) * main_programs(campaign)
    return campaign.lab.left() - max(0, search) - final - replay_trials(campaign)


def search_trials(campaign: Campaign) -> int:
    settings, knobs = campaign.settings, campaign.record.spec.knobs
    wanted = settings.budget.trials if knobs or campaign.has_agents else 0
    if not settings.budget.total:
        return wanted
    left = settings.budget.total - beside_search(campaign, least_final_seeds(campaign))
    return max(0, min(wanted, int(left / (1 + settings.control.share * bool(knobs)))))


def most_variants(campaign: Campaign) -> int:
    settings, knobs = campaign.settings, len(campaign.record.spec.knobs)
    if campaign.has_agents:
        return settings.ablation.max + settings.agents.baselines
    return min(knobs, settings.ablation.max) if knobs > 1 else 0


def trials_ahead(campaign: Campaign) -> dict[str, int]:
    """The most that each step after drafting can run, if replays agree at once."""
    settings, search = campaign.settings, search_trials(campaign)
    others = most_variants(campaign) + len(campaign.record.start.rivals)
    programs = main_programs(campaign) + most_variants(campaign) if search else 1 + others
    ahead = {
        "exploration": search + control_trials(campaign, search) * bool(campaign.record.spec.knobs),
        "ablation": others * settings.ablation.seeds,
        "final_evaluation": most_final_seeds(campaign) * programs,
        "replay": settings.replay.trials,
    }
    if settings.autonomy == "screen":
        return {"exploration": ahead["exploration"], "screening": 2 * settings.drafting.seeds}
    if total := settings.budget.total:
        left = total - drafting_trials(campaign) - ahead["exploration"] - ahead["replay"]
        ahead["ablation"] = max(0, min(ahead["ablation"], left - ahead["final_evaluation"]))
        ahead["final_evaluation"] = min(ahead["final_evaluation"], left)
    return ahead


def most_trials(campaign: Campaign) -> int:
    settings = campaign.settings
    most = drafting_trials(campaign) + sum(trials_ahead(campaign).values())
    most += replay_trials(campaign) - settings.replay.trials
    return min(most, settings.budget.total or most)
