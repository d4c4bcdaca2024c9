"""Labwright's searches, by `labwright run`, with the sandbox, ledger and tracking on."""

from functools import cache

from comparison import Search
from helpers import entries
from model import Model
from problems import TRIVIAL
from rig import run_campaign

from labwright.ledger.entries.search import Idea
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Call

# The peer has no control arm, and stops after its search.
SEARCH_ONLY = ("control.share=0", "autonomy=screen")


def by_agents(rig, problem, candidates, cycle="full"):
    """The search, and what the model was asked. A candidate is done once it is checked."""
    limits = f"budget.trials={candidates}", "budget.usd=100000", f"agents.cycle={cycle}"
    with Model(problem) as model:
        run, ran = run_campaign(rig, problem.study(rig), *model.settings(), *limits, *SEARCH_ONLY)
    ideas = entries(run, Idea)
    outcomes = [idea.outcome for idea in ideas]
    assert sum(each in ("accepted", "behind") for each in outcomes) == candidates, outcomes
    ends = [idea.time for idea in ideas]
    calls = sum(call.time <= ends[-1] for call in entries(run, Call))
    return Search(f"{cycle} cycle", ends, calls / candidates, ran.seconds), model.openings


@cache
def by_trivial_agents(rig):
    return by_agents(rig, TRIVIAL, rig.size(200, 30))


def by_tuner(rig, problem, candidates):
    study = problem.study(rig, tuned=True)
    run, ran = run_campaign(rig, study, f"budget.trials={candidates}", *SEARCH_ONLY)
    return Search("tuner", search_ends(run, candidates), len(entries(run, Call)), ran.seconds)


def search_ends(run, count):
    trials = [trial for trial in entries(run, Trial) if trial.purpose == "search" and trial.ok]
    assert len(trials) == count, f"{len(trials)} of {count} search trials were ok"
    return [trial.time for trial in trials]
