"""Several conditions in one study, each with its own verdict."""

import re
import shutil

import numpy as np
import pytest
from helpers import (
    KNOBS,
    PRELUDE,
    entries,
    pdf_text,
    run_campaign,
    run_trial,
    write_study,
)

from labwright.audit.run import audit_run
from labwright.errors import InputError
from labwright.ledger.entries.trials import Trial
from labwright.study.load import load_study
from labwright.trials.conditions import pooled

CONDITIONS = ["easy", "odd_&", {"name": "far", "final_only": True}]
EVALUATOR = """
    import numpy as np
    def evaluate(trial):
        assert trial.split == "final" or trial.condition != "far"
        if trial.split == "final": trial.save("model/w.npy", np.arange(3))
        noise = np.random.default_rng(trial.seed).normal(0, 0.01, 30)
        return {"score": trial.call("f", trial.condition) + noise}
"""
SLOPES = PRELUDE + "def f(c): return (P['x'] + np.random.normal(0, 0.001)) * "


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conditions")
    program = SLOPES + "{'easy': 3, 'odd_&': 0, 'far': -1}[c]"
    settings = ["budget.trials=4", "control.share=0", "ablation.max=0", "final.seeds=3"]
    spec = {"knobs": KNOBS, "conditions": CONDITIONS}
    return folder / "run", run_campaign(folder, program, EVALUATOR, settings=settings, **spec)


def test_each_condition_has_a_verdict_and_the_final_only_one_is_kept_apart(run, tex):
    folder, result = run
    verdicts = {name: each["verdict"] for name, each in result["conditions"].items()}
    assert verdicts == {"easy": "better", "odd_&": "inconclusive", "far": "worse"}
    assert (result["verdicts"]["baseline"], result["audit"]) == ("better", "passed")
    means = [result["conditions"][name]["winner"]["mean"] for name in ("easy", "odd_&")]
    assert result["final"]["winner"]["mean"] == pytest.approx(np.mean(means))
    assert result["conditions"]["easy"]["gain"]["alpha"] == pytest.approx(0.05 / 3)
    assert "held-out condition far, the winner is worse than the baseline" in pdf_text(folder)
    assert "It is worse in far." in (folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("In easy, the winner outperforms the baseline.", None),
        ("In far, the winner outperforms the baseline.", "overstated"),
        ("The winner beats the baseline in every condition.", "overstated"),
        ("In far the winner scored EASY.", "wrong_method"),
    ],
)
def test_the_audit_holds_a_claim_to_its_conditions_verdict(run, tmp_path, sentence, kind):
    paper = shutil.copytree(run[0], tmp_path / "run") / "paper/paper.tex"
    text = paper.read_text()
    sentence = sentence.replace(
        "EASY", re.search(r"\\fact{condition\.1\.winner\.mean}{.*?}", text)[0]
    )
    paper.write_text(text.replace("\\section{Results}", f"\\section{{Results}}\n{sentence}\n"))
    errors = {
        each.kind for each in audit_run(tmp_path / "run").findings if each.severity == "error"
    }
    assert errors == ({kind} if kind else set())


def test_saved_files_are_in_the_run_folder_and_may_not_be_changed(run):
    folder, _ = run
    trial = next(each for each in entries(folder, Trial) if each.saved)
    path = folder / next(name for name in trial.saved if name.endswith("far/model/w.npy"))
    assert np.load(path).tolist() == [0, 1, 2]
    np.save(path, np.zeros(3))
    assert [each.kind for each in audit_run(folder).findings] == ["file_changed"]
    path.unlink()
    assert audit_run(folder).passed


@pytest.mark.parametrize(
    ("saving", "reason"),
    [("'../x', b''", "not a short, relative path"), ("'x', bytes(2 << 20)", "limits.disk_mb")],
)
def test_what_is_saved_stays_in_its_folder_and_its_limit(sandbox, tmp_path, saving, reason):
    evaluator = f"def evaluate(t): t.save({saving}); return {{'score': 1}}"
    assert reason in run_trial(sandbox, tmp_path, "", evaluator, limits={"disk_mb": 1}).reason


def test_a_winner_that_fails_in_a_final_only_condition_is_not_better(tmp_path):
    program = SLOPES + "(1 / (c != 'far' or P['x'] == 0))"
    settings = ["budget.trials=3", "control.share=0", "ablation.max=0", "final.seeds=2"]
    spec = {"knobs": KNOBS, "conditions": CONDITIONS}
    result = run_campaign(tmp_path, program, EVALUATOR, settings=settings, **spec)
    assert result["gains"]["baseline"]["withheld"] == "the winner failed 2 of 2 final trials"
    assert (result["conditions"]["far"]["failed"], result["audit"]) == (2, "passed")
    assert "ZeroDivisionError" in (tmp_path / "run/paper/paper.tex").read_text()


def test_a_failure_names_its_condition_and_state_does_not_cross(sandbox, tmp_path):
    program = "seen = []\ndef f(c): seen.append(c); assert len(seen) == 1; return 1 / (c != 'b')"
    outcome = run_trial(sandbox, tmp_path, program, EVALUATOR, conditions={"a": None, "b": None})
    assert (outcome.status, outcome.metrics) == ("crashed", {})
    assert "ZeroDivisionError" in outcome.reason
    assert outcome.reason.endswith("(in the condition b)")


@pytest.mark.parametrize(("sizes", "items"), [((50, 50), 50), ((10, 90), 100)])
def test_pooled_items_keep_the_mean_and_are_not_counted_twice(sizes, items):
    rows = [np.random.default_rng(size).normal(size, 1, size) for size in sizes]
    whole = np.frombuffer(pooled([{"scores": row.tobytes()} for row in rows])["scores"])
    assert (len(whole), whole.mean()) == (items, pytest.approx(np.mean([r.mean() for r in rows])))


@pytest.mark.parametrize(
    ("conditions", "problem"),
    [(["a", "a"], "one name"), (CONDITIONS[2:], "all are final-only"), ([".."], "folder")],
)
def test_unusable_conditions_are_refused(tmp_path, conditions, problem):
    with pytest.raises(InputError, match=problem):
        load_study(write_study(tmp_path, conditions=conditions))
