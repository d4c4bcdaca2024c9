"""Limits on all trials and on hours, the plan, and studies that are too small."""

import json

import pytest
from helpers import (
    KNOBS,
    PRELUDE,
    SLOPE,
    complete,
    entries,
    labwright,
    measure,
    new_campaign,
    run_campaign,
    write_study,
)
from scripted_team import PROGRAM, STUDY, team

from labwright.campaign.drafting import DRAFTING
from labwright.errors import InputError
from labwright.ledger.entries.trials import Trial

# As on a GPU, no seed repeats its score, so replays take all the repeats that they may.
UNREPEATABLE = PRELUDE + "def f(): return P['x'] + P['y'] + int.from_bytes(os.urandom(2)) / 1e8"
RIVAL = {"baselines/other/main.py": "def f(): return 0.1"}


@pytest.mark.parametrize("files", [{}, RIVAL], ids=["alone", "with a rival"])
def test_the_expensive_preset_keeps_to_25_trials_and_says_what_is_open(tmp_path, files):
    study = write_study(tmp_path / "study", UNREPEATABLE, files=files, knobs=KNOBS)
    with new_campaign(study, tmp_path / "run", preset="expensive") as campaign:
        result = complete(campaign)
    assert 20 <= len(entries(tmp_path / "run", Trial)) <= 25
    assert (result["verdicts"]["baseline"], result["trials"]["replay"]) == ("better", 2)
    control, ablation = result["not_established"]
    assert ("control arm had no trials" in control, "no ablation" in ablation) == (True, True)
    paper = (tmp_path / "run/paper/paper.tex").read_text()
    assert (control in paper, ablation in paper) == (True, True)


def test_the_expensive_preset_holds_for_agents_too(model, tmp_path):
    model.brain = team()
    study = write_study(tmp_path / "study", PROGRAM, **STUDY)
    with new_campaign(study, tmp_path / "run", *model.settings(), preset="expensive") as campaign:
        assert measure(campaign)[1].verdicts["baseline"] == "better"
    assert len(entries(tmp_path / "run", Trial)) <= 25 - 2  # The replay may take two.


@pytest.mark.parametrize("total", [20, 45])
def test_any_total_holds_with_control_and_ablations(tmp_path, total):
    study = write_study(tmp_path / "study", SLOPE, knobs=KNOBS)
    with new_campaign(study, tmp_path / "run", f"budget.total={total}") as campaign:
        measure(campaign)
        assert campaign.record.opening.seeds
    assert len(entries(tmp_path / "run", Trial)) <= total - 5  # The replay may take five.


def test_a_total_that_cannot_hold_the_final_evaluation_is_refused_first(tmp_path):
    study = write_study(tmp_path / "study", SLOPE, knobs=KNOBS)
    with new_campaign(study, tmp_path / "run", "budget.total=10") as campaign:
        with pytest.raises(InputError, match=r"budget\.total: .* need 17 trials"):
            DRAFTING.run(campaign)
        assert not campaign.record.all(Trial)


def test_with_no_hours_for_a_search_there_is_still_a_final_score_and_a_paper(tmp_path):
    result = run_campaign(tmp_path, SLOPE, settings=["budget.hours=0.0001"], knobs=KNOBS)
    assert (result["status"], result["audit"]) == ("completed", "passed")
    counts = [result["trials"][purpose] for purpose in ("drafting", "search", "final")]
    assert (counts, result["final"]["baseline"]["n"]) == ([4, 0, 2], 2)


@pytest.mark.parametrize(("items", "warns"), [(40, True), (4000, False)])
def test_drafting_says_when_the_items_are_too_few(tmp_path, caplog, items, warns):
    evaluator = f"""
        import numpy as np
        def evaluate(trial):
            return {{"score": trial.call("f", np.random.RandomState(0).rand({items}))}}
    """
    study = write_study(tmp_path / "study", "def f(x): return x < 0.7", evaluator)
    with new_campaign(study, tmp_path / "run") as campaign:
        DRAFTING.run(campaign)
    assert ("too small to detect a useful gain" in caplog.text) == warns
    assert ("More test items" in caplog.text) == warns


def test_the_plan_counts_the_trials_that_then_run_and_leaves_nothing(tmp_path):
    study = write_study(tmp_path / "study", SLOPE, knobs=KNOBS)
    done = labwright("run", study, "--plan", "--config", "quick", "--json", cwd=tmp_path)
    plan = json.loads(done.stdout)
    assert [path.name for path in tmp_path.iterdir()] == ["study"]
    with new_campaign(study, tmp_path / "run") as campaign:
        measure(campaign)
    assert plan["trials"]["total"] - 1 == len(entries(tmp_path / "run", Trial))  # One replay.
    assert 0 < plan["detectable_gain"] < 0.2
