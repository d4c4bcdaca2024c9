"""Drafting: qualifies the study before anything is built on it."""

import logging
from pathlib import Path
from statistics import fmean
from typing import get_args

from labwright.campaign import allotment, budget
from labwright.campaign.attacks import attack
from labwright.campaign.campaign import Campaign
from labwright.campaign.lab import Order
from labwright.campaign.reproduction import check_reproduced
from labwright.campaign.sensitivity import sensitivity
from labwright.campaign.stage import Done, Stage
from labwright.campaign.team.loopholes import find_loopholes
from labwright.campaign.team.workspace import flaw_in
from labwright.errors import InputError
from labwright.facts.scores import all_equal, deviation, layout_of, values
from labwright.facts.text import duration
from labwright.ledger.entries.search import Arm
from labwright.ledger.entries.trials import Trial
from labwright.ledger.outputs import Qualification
from labwright.study.editable import broken_copy
from labwright.study.overlap import check_overlap
from labwright.study.tree import Tree

log = logging.getLogger(__name__)

MOST_TIME = 0.25


def qualify(campaign: Campaign) -> Done[Qualification]:
    check_overlap(campaign.study.data)
    allotment.check_total(campaign)
    # One trial first, so that a baseline which hangs costs one time limit.
    count, again = affordable(campaign, *run_baseline(campaign, [campaign.search_seed(0)]))
    seeds = [campaign.search_seed(index) for index in range(count)]
    trials = run_baseline(campaign, seeds)
    repeats = [t for n in range(1, again + 1) for t in run_baseline(campaign, seeds[:1], n)]
    check_deterministic(campaign, trials + repeats)
    check_reproduced(campaign.record, trials)
    pace = budget.pace(campaign)
    check_broken_program_fails(campaign, seeds[0])
    check_rivals(campaign, seeds[0])
    weaknesses = attack(campaign, trials)
    name, ahead = campaign.record.spec.metric.name, sum(allotment.trials_ahead(campaign).values())
    final = budget.affordable_seeds(
        campaign, allotment.main_programs(campaign), allotment.search_trials(campaign)
    )
    reach = sensitivity(campaign, trials, final)
    for warning in filter(None, [*weaknesses, reach.warning]):
        log.warning(warning)
    output = Qualification(
        trials=[trial.seq for trial in trials],
        repeats=[trial.seq for trial in repeats],
        incumbents=rescore_incumbents(campaign, seeds),
        layout=layout_of(campaign.record, trials, name),
        detectable=reach.detectable,
        warning=reach.warning,
        weaknesses=weaknesses,
        loopholes=find_loopholes(campaign, trials) if campaign.has_agents else [],
        trial_seconds=fmean(trial.seconds for trial in trials),
        estimated_trials=ahead,
        estimated_seconds=min(ahead * pace, max(0, budget.seconds_left(campaign)))
        + budget.REPORTING_SECONDS,
    )
    mean, noise = fmean(values(trials, name)), deviation(trials, name)
    summary = (
        f"baseline {mean:.4g} with noise {noise:.2g}; "
        f"up to {ahead} trials to come, about {duration(output.estimated_seconds)}"
        + (" besides the agents' time" if campaign.has_agents else "")
    )
    metrics: dict[str, float | None] = {
        "baseline_mean": mean,
        "baseline_noise": noise,
        "same_seed_noise": deviation([trials[0], *repeats], name),
        "detectable_gain": reach.detectable,
        "estimated_seconds": output.estimated_seconds,
    }
    return Done(output, summary, metrics)


def affordable(campaign: Campaign, first: Trial) -> tuple[int, int]:
    """Seeds and repeats: the fewest that measure any noise, if more would eat the hours."""
    wanted = campaign.settings.drafting
    seconds = first.seconds * (1 + wanted.repeats + wanted.seeds / campaign.width())
    fits = seconds <= MOST_TIME * budget.seconds_for_trials(campaign)
    return (wanted.seeds, wanted.repeats) if fits else (2, 1)


def run_baseline(campaign: Campaign, seeds: list[int], repeat: int = 0) -> list[Trial]:
    trials = campaign.lab.run(Order("drafting", campaign.baseline, seed, repeat) for seed in seeds)
    for trial in trials:
        if not trial.ok:
            raise refusal(Path(campaign.record.start.folder), campaign.baseline, trial)
    return trials


def rescore_incumbents(campaign: Campaign, seeds: list[int]) -> dict[str, list[int]]:
    """Their old scores were on other seeds, and are partly the luck that made them win."""
    record, found = campaign.record, {}
    for arm in get_args(Arm):
        if not (record.series and (program := record.series.arm(arm).incumbent)):
            continue
        if not (flaw := flaw_in(campaign, tree := record.tree(program))):
            trials = campaign.lab.run(Order("drafting", tree, seed) for seed in seeds)
            found[arm] = [trial.seq for trial in trials]
            flaw = next((trial.reason for trial in trials if not trial.ok), None)
        if flaw:
            log.warning("The %s's incumbent is dropped: %s", arm, flaw)
    return found


def refusal(study: Path, baseline: Tree, trial: Trial) -> InputError:
    reason = str(trial.reason)
    program = "program/main.py" if "main.py" in baseline.files else "program"
    file = "evaluate.py" if trial.mistake or reason.startswith("the evaluator") else program
    logs = "".join(f"\n{text[-1500:].rstrip()}" for text in trial.logs.values())
    remedy = (
        "raise the limit in study.yaml, or correct the code"
        if "limits." in reason
        else "correct it"
    )
    remedy += f", and check with `labwright evaluate --seed {trial.seed}`"
    problem = f"the baseline's trial ended as {trial.status}: {reason}{logs}"
    return InputError.at(study / file, "", problem, remedy)


def check_rivals(campaign: Campaign, seed: int) -> None:
    start = campaign.record.start
    for name, program in start.rivals.items():
        (trial,) = campaign.lab.run([Order("ablation", campaign.record.tree(program), seed)])
        if not trial.ok:
            problem = f"its trial ended as {trial.status}: {trial.reason}"
            remedy = "correct it, and check with `labwright evaluate --program`"
            raise InputError.at(Path(start.folder, "baselines", name), "", problem, remedy)


def check_deterministic(campaign: Campaign, trials: list[Trial]) -> None:
    start = campaign.record.start
    scores = values(trials, start.spec.metric.name)
    if start.spec.deterministic and not all_equal(scores):
        problem = f"the baseline's score varies, from {min(scores):.12g} to {max(scores):.12g}"
        remedy = "remove the line, or the randomness"
        raise InputError.at(Path(start.folder, "study.yaml"), "deterministic", problem, remedy)


def check_broken_program_fails(campaign: Campaign, seed: int) -> None:
    broken = broken_copy(campaign.baseline, campaign.record.spec.editable)
    (trial,) = campaign.lab.run([Order("drafting", broken, seed)])
    if trial.ok:
        problem = "it gave a score to a program that cannot run, so it does not measure the program"
        remedy = "compute the score from what trial.call or trial.call_each returns"
        raise InputError.at(Path(campaign.record.start.folder, "evaluate.py"), "", problem, remedy)


DRAFTING = Stage(
    Qualification, qualify, lambda c: (c.settings.seed, c.settings.drafting, c.settings.probes)
)
