"""Labwright's searches, by `labwright run`, with the sandbox, ledger and tracking on."""

from functools import cache

from helpers import entries
from model import Model
from problems import TRIVIAL
from rig import pace, run_campaign

from labwright.ledger.entries import Call, Idea, Trial

# The peer has no control arm, and stops after its search.
SEARCH_ONLY = ("control.share=0", "autonomy=screen")


def by_agents(rig, problem, candidates):
    """The run folder, and what the model was asked."""
    limits = f"budget.trials={candidates}", "budget.usd=100000"
    with Model(problem) as model:
        run, _ = run_campaign(rig, problem.study(rig), *model.settings(), *limits, *SEARCH_ONLY)
    outcomes = [idea.outcome for idea in entries(run, Idea)]
    assert outcomes == ["accepted"] * candidates, outcomes
    return run, model.openings


@cache
def by_trivial_agents(rig):
    return by_agents(rig, TRIVIAL, rig.size(200, 30))


def cycles_of(run):
    """When each candidate was scored and checked, and the model calls a candidate."""
    ends = [idea.time for idea in entries(run, Idea)]
    return ends, sum(call.time <= ends[-1] for call in entries(run, Call)) / len(ends)


def by_tuner(rig, problem, candidates):
    study = problem.study(rig, tuned=True)
    run, _ = run_campaign(rig, study, f"budget.trials={candidates}", *SEARCH_ONLY)
    return search_ends(run, candidates)


def search_ends(run, count):
    trials = [trial for trial in entries(run, Trial) if trial.purpose == "search" and trial.ok]
    assert len(trials) == count, f"{len(trials)} of {count} search trials were ok"
    return [trial.time for trial in trials]


def settled(ends):
    """Milliseconds a candidate, without the first tenth, in which both sides load libraries."""
    return pace(ends[len(ends) // 10 :])
