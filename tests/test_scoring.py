"""Stage scores of real campaigns, by a scripted scorer."""

from contextlib import closing

import pytest
from helpers import run_campaign
from scripted_scorer import SCORES, score
from scripted_team import answer

from labwright.campaign.consult import consulting
from labwright.campaign.scoring.documents import IDEA, PROPOSAL, blinded, plans_of
from labwright.campaign.scoring.stages import LACKING, score_campaign
from labwright.facts.text import to_tex
from labwright.ledger.store import Ledger
from labwright.settings import load_settings


@pytest.fixture
def scores(model, sandbox, tmp_path):
    def run(folder, *assignments):
        settings = load_settings(None, [*model.settings(), "agents.retries=0", *assignments])
        with closing(Ledger(folder)) as ledger, consulting(tmp_path / "turns", settings) as panel:
            return score_campaign(panel, ledger.record)

    return run


def test_five_stages_take_two_turns_and_the_idea_is_scored_blind(scores, model, pool_run):
    prompts = []
    model.brain = lambda prompt: prompts.append(prompt) or score(prompt)
    found = scores(pool_run)
    assert {stage: each.whole - 1 for stage, each in found.stages.items()} == SCORES
    assert (found.by, found.unscored) == ("openai:scripted", {})
    # MLR-Bench's 25 dimensions, an assessment of each stage, and the one yes or no.
    assert len(found.metrics) == 25 + 5 + 1
    assert all(name.startswith("model_opinion/") for name in found.metrics)
    assert found.metrics["model_opinion/proposal/soundness"] == 4
    assert found.metrics["model_opinion/experiment/hallucinated"] == 0
    early, late = sorted(prompts, key=len)
    assert "s = sum(parts)" in early and "Approach: So." in early
    assert "baseline.mean" in late and "\\begin{abstract}" in late
    assert "baseline" not in early and "scripted" not in late

    assert scores(pool_run) == found and len(prompts) == 2
    assert scores(pool_run, "roles.scorer.model=openai:b", "budget.tokens=99999").by == "openai:b"
    assert len(prompts) == 4


def test_what_is_not_scored_has_a_reason_and_no_number(scores, model, pool_run):
    partial = answer(stages={"idea": {"clarity": {"reason": "Clear.", "score": 9}}})
    model.brain = lambda prompt: score(prompt) if "# The paper" in prompt else partial
    broke = scores(pool_run, "budget.usd=0")
    assert (broke.metrics, set(broke.unscored.values())) == ({}, {"budget.usd ran out"})
    found = scores(pool_run)
    assert list(found.stages) == ["experiment", "writeup", "overall"]
    assert "stages.idea lacks consistency" in found.unscored["proposal"]


def test_the_tuner_has_no_idea_to_score(scores, model, tmp_path):
    model.brain = score
    run_campaign(tmp_path, settings=["probes=few", "final.seeds=2"])
    assert scores(tmp_path / "run").unscored == {"idea": LACKING, "proposal": LACKING}
    assert len(model.requests) == 2


def test_an_idea_from_no_pool_has_its_own_plan(explore):
    record = explore("probes=few")
    plans = plans_of(record, record.winner)
    assert "It adds 0.5." in plans[IDEA] and "Plan:" not in plans[IDEA]
    assert "Plan: Add part" in plans[PROPOSAL]


def test_a_models_name_is_hidden_however_tex_spells_it():
    name = "openai:some_lab/a-very-long-name-4.5-20270101"
    settings = load_settings(None, ["agent=api", f"model={name}"])
    assert blinded(f"By {to_tex(name)} and {name}.", settings) == "By a model and a model."
