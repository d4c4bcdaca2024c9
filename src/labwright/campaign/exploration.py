"""Exploration: the search for a better program, and the control arm that has no ideas."""

from functools import partial

from labwright.campaign import allotment
from labwright.campaign.campaign import Campaign
from labwright.campaign.ideation.campaigning import gate_metrics
from labwright.campaign.race import Arms, Race
from labwright.campaign.stage import Done, Stage
from labwright.campaign.team.crew import Crew
from labwright.campaign.team.inspection import clear
from labwright.campaign.team.pairs import Pairs
from labwright.facts.ideas import Ideas
from labwright.facts.scores import BySeed, mean_gain, values
from labwright.facts.text import counted
from labwright.ledger.entries.people import Guidance
from labwright.ledger.entries.trials import Trial
from labwright.ledger.outputs import Exploration, Qualification
from labwright.search.lineages import eligible


def explore(campaign: Campaign, qualification: Qualification) -> Done[Exploration]:
    baseline = {trial.seed: trial for trial in campaign.record.at(Trial, qualification.trials)}
    search = Race(campaign, "search", allotment.search_trials(campaign), baseline)
    pairs = Pairs(campaign, search.wanted) if campaign.has_agents else None
    control, trials = by_agents(pairs, search) if pairs else by_tuner(campaign, search, baseline)
    taken_up = [idea for idea in Ideas(campaign.record).ended if idea.title]
    output = Exploration(
        winner=search.best(),
        control=control.best(),
        directions=search.directions(),
        candidates=sorted(c.seq for race in (search, control) for c in race.candidates.values()),
        trials=sorted(trial.seq for trial in trials),
        cut_short=search.cut_short,
        profile=pairs.gate.profile(taken_up) if pairs else None,
        unmeasured=pairs.gate.unmeasured() if pairs and taken_up else [],
    )
    summary, metrics = describe(search, output, trials)
    if pairs:
        summary, metrics = about_pool(pairs) + summary, metrics | gate_metrics(campaign, output)
    return Done(output, summary, metrics)


def by_tuner(campaign: Campaign, search: Race, baseline: BySeed) -> tuple[Race, list[Trial]]:
    control = Race(campaign, "control", allotment.control_trials(campaign, search.budget), baseline)
    return control, run(campaign, search, control)


def by_agents(pairs: Pairs, search: Race) -> tuple[Race, list[Trial]]:
    """Money may end the search at any time, so the control follows it, with as many trials."""
    campaign, baseline = pairs.campaign, search.baseline
    pairs.run()
    candidates, seed = pairs.bench.candidates, campaign.search_seed(0)
    search.enter(candidates, eligible(Ideas(campaign.record)))
    search.cut_short = pairs.rota.cut_short
    trials = [t for program in candidates if (t := campaign.record.trial("search", program, seed))]
    trials += run(campaign, search)
    clear_directions(pairs.crew, search)
    control = Race(campaign, "control", allotment.control_trials(campaign, len(trials)), baseline)
    return control, trials + run(campaign, control)


def clear_directions(crew: Crew, search: Race) -> None:
    """Further seeds can bring a program to the front that never led, and was never inspected."""
    offered = None if crew.settings.autonomy != "unattended" else 1
    while not all(crew.together([partial(clear, crew, p) for p in search.directions()[:offered]])):
        standing = Ideas(crew.campaign.record).made_by
        search.programs = {p: trials for p, trials in search.programs.items() if p in standing}


def run(campaign: Campaign, *races: Race) -> list[Trial]:
    campaign.lab.drive(arms := Arms(*races))
    return arms.trials


def describe(
    search: Race, output: Exploration, trials: list[Trial]
) -> tuple[str, dict[str, float | None]]:
    metric = search.spec.metric
    scores = values((t for own in search.programs.values() for t in own.values()), metric.name)
    lead = mean_gain(metric, search.programs.get(output.winner, {}), search.baseline)
    failed = sum(not trial.ok for trial in trials)
    summary = f"{counted(len(search.candidates), 'candidate')}; "
    summary += f"the best leads by {lead:.2g} on search data" if lead else "no usable one leads"
    summary += " the incumbent" if output.directions and not lead else ""
    summary += f"; {counted(failed, 'trial')} failed" if failed else ""
    summary += f"; ended by {output.cut_short}" if output.cut_short else ""
    best = max(scores, key=lambda score: metric.sign * score, default=None)
    counts = {"candidates": len(search.candidates), "trials": len(trials), "failed": failed}
    return summary, {"best_trial": best, "search_gain": lead, **counts}


def about_pool(pairs: Pairs) -> str:
    if pairs.pool:
        return f"{counted(len(pairs.pool.finalists), 'idea')} from a pool; "
    return "no pool was made; " * pairs.settings.ideas.wanted


def dependencies(campaign: Campaign) -> object:
    settings = campaign.settings
    guidance = settings.direction, len(campaign.record.all(Guidance))
    limits = settings.budget.trials, settings.budget.total, settings.budget.hours
    return limits, settings.control, guidance, settings.ideas.wanted


EXPLORATION = Stage(Exploration, explore, dependencies)
