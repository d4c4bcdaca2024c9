"""Campaigns that build on each other."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import (
    KNOBS,
    PRELUDE,
    SLOPE,
    UNREVIEWED,
    complete,
    entries,
    measure,
    pdf_text,
    write_study,
)
from scripted_team import PROGRAM, STUDY, check, team

from labwright.campaign.begin import next_campaign
from labwright.campaign.series import BusyError
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.ledger.entries.search import Candidate, Cycle
from labwright.ledger.entries.series import Series
from labwright.ledger.entries.trials import Opening, Trial

pytestmark = pytest.mark.usefixtures("sandbox")

CHOICES = {"x": {"choices": [0, 1]}, "y": {"choices": [0, 1]}}
FEW = ["workers=1", "budget.ideas=1", "agents.baselines=0", "ablation.max=0", "control.share=0"]


def open_night(folder, name, *settings, previous=None):
    everything = load_settings("quick", ["workers=2", UNREVIEWED, *settings])
    return next_campaign(folder / "study", folder / "runs" / name, everything, previous)


def night(folder, name, *settings, previous=None):
    with open_night(folder, name, *settings, previous=previous) as campaign:
        return complete(campaign)


def measured(folder, name, *settings, previous=None):
    with open_night(folder, name, *settings, previous=previous) as campaign:
        measure(campaign)
        return campaign.record


def test_with_no_new_winner_the_final_split_stays_sealed(tmp_path, tex):
    write_study(tmp_path / "study", SLOPE, knobs=CHOICES)
    first, second = night(tmp_path, "1"), night(tmp_path, "2")
    assert (first["verdicts"]["baseline"], first["openings"]) == ("better", 1)
    assert (second["status"], second["audit"], second["openings"]) == ("completed", "passed", 1)
    assert (second["trials"]["final"], second["verdicts"]["baseline"]) == (0, "inconclusive")
    assert second["winner"] == first["winner"]
    before, after = (entries(tmp_path / "runs" / name, Trial) for name in "12")
    rescored = [t for t in after if t.program == first["winner"]["program"]]
    assert len({t.seed for t in rescored}) == 3
    assert not {t.seed for t in before} & {t.seed for t in after}
    text = pdf_text(tmp_path / "runs/2")
    assert (
        "it stayed sealed" in text and "1 earlier campaign" in text and "in the paper of 1" in text
    )


def test_a_first_night_with_no_winner_opens_nothing(tmp_path):
    write_study(tmp_path / "study", PRELUDE + "def f(): return -P['x']", knobs=KNOBS)
    result = night(tmp_path, "1")
    assert (result["audit"], result["openings"], result["trials"]["final"]) == ("passed", 0, 0)


def test_agents_go_on_from_the_incumbent_and_each_opening_costs_more(home, model, tmp_path, tex):
    model.brain = team()
    write_study(tmp_path / "study", PROGRAM, **STUDY)
    results = [night(tmp_path, name, *model.settings(), *FEW) for name in "12"]
    assert [round(result["final"]["winner"]["mean"]) for result in results] == [1, 2]
    assert entries(tmp_path / "runs/2", Cycle)[0].parent == results[0]["winner"]["program"]
    prompts = [str(request["body"]) for request in model.requests]
    assert any("From earlier campaigns" in p and "- part" in p for p in prompts)
    (opening,) = entries(tmp_path / "runs/2", Opening)
    assert (opening.number, opening.alpha, results[1]["audit"]) == (2, 0.05 / 6, "passed")
    text = pdf_text(tmp_path / "runs/2")
    assert "series had opened the final split once" in text
    assert "From earlier campaigns: part" in text
    # A second branch from the first night pays for its sibling's look.
    branch = measured(tmp_path, "3", *model.settings(), *FEW, previous=tmp_path / "runs/1")
    assert (branch.opening.number, branch.opening.earlier) == (3, opening.earlier)
    with pytest.raises(InputError, match="the tuner cannot go on"):
        night(tmp_path, "4")


def test_the_control_keeps_its_findings_too_and_nothing_is_tried_twice(tmp_path):
    write_study(
        tmp_path / "study",
        SLOPE,
        knobs={"x": {"low": 0, "high": 30, "type": "int"}} | {"y": CHOICES["y"]},
    )
    first, second = measured(tmp_path, "1"), measured(tmp_path, "2")
    assert second.series.control.incumbent == first.opening.arms["control"]
    assert second.series.control.trials == second.series.search.trials == 12
    tried = [(c.arm, c.program) for record in (first, second) for c in record.all(Candidate)]
    assert len(set(tried)) == len(tried) > 20


def test_what_is_passed_on_does_not_depend_on_final_results(tmp_path):
    evaluator = """
        def evaluate(t):
            return {'score': t.call('f') * float((t.data / 'sign.txt').read_text())}
    """
    passed_on = []
    for sign in ("1.0", "-1.0"):
        files = {"data/search/sign.txt": "1", "data/final/sign.txt": sign}
        write_study(tmp_path / sign / "study", SLOPE, evaluator, files, knobs=KNOBS)
        measured(tmp_path / sign, "1", "workers=1")
        with open_night(tmp_path / sign, "2") as campaign:
            passed_on.append(campaign.record.series.model_dump(exclude={"id", "time"}))
    assert passed_on[0] == passed_on[1] and passed_on[0]["search"]["incumbent"]


def test_no_edit_starts_the_count_again(tmp_path):
    files = {"data/search/a.txt": "a", "data/final/b.txt": "b"}
    study = write_study(tmp_path / "study", SLOPE, files=files, knobs=CHOICES)
    measured(tmp_path, "1")
    shutil.rmtree(tmp_path / "runs/1/winner")
    (study / "evaluate.py").write_text("def evaluate(t): return {'score': 2 * t.call('f')}")
    (study / "program/main.py").write_text(f"{SLOPE}\n# Edited.")
    record = measured(tmp_path, "2")
    assert record.opening.number == 2
    with open_night(tmp_path, "3") as campaign:
        assert b"Edited" in campaign.record.tree(record.opening.arms["winner"]).files["main.py"]
    (study / "data/final/b.txt").write_text("c")
    assert measured(tmp_path, "4").opening.number == 3


def test_the_series_has_one_purse(model, tmp_path):
    model.brain = team()
    write_study(tmp_path / "study", PROGRAM, **STUDY)
    settings = [*model.settings(), *FEW, "budget.reserve=0", "paper.writer=template"]
    costs = [night(tmp_path, "1", *settings, "budget.series_usd=0.15")["cost_usd"]]
    far = night(tmp_path, "../far/2", *settings, previous=tmp_path / "runs/1")
    costs.append(far["cost_usd"])
    assert costs[0] < 0.15 <= sum(costs) <= 0.15 + 0.011
    assert entries(tmp_path / "far/2", Series)[0].usd == pytest.approx(costs[0])
    with pytest.raises(InputError, match=r"budget\.series_usd: the series has spent \$0\.1"):
        night(tmp_path, "3", *settings)  # It goes on from the first, which never met the second.
    assert not (tmp_path / "runs/3").exists()


def test_a_new_rule_binds_the_incumbent(model, tmp_path):
    model.brain = team()
    write_study(tmp_path / "study", PROGRAM, **STUDY)
    measured(tmp_path, "1", *model.settings(), *FEW)
    model.brain = team(check=lambda prompt: check(prompt, met="accepted before" not in prompt))
    write_study(tmp_path / "study", PROGRAM, rules=["No parta."], **STUDY)
    record = measured(tmp_path, "2", *model.settings(), *FEW)
    assert record.all(Cycle)[0].parent == record.start.baseline


def test_campaigns_of_a_study_do_not_overlap(tmp_path):
    write_study(tmp_path / "study", SLOPE, knobs=KNOBS)
    with open_night(tmp_path, "1", "autonomy=supervised") as campaign:
        with ThreadPoolExecutor() as pool, pytest.raises(BusyError, match="is running"):
            pool.submit(night, tmp_path, "../elsewhere/2").result()
        assert complete(campaign)["status"] == "waiting"
    with pytest.raises(BusyError, match="labwright approve"):
        night(tmp_path, "2")
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["1"]


def test_another_studys_run_is_refused(tmp_path):
    write_study(tmp_path / "a/study", SLOPE, knobs=KNOBS)
    measured(tmp_path / "a", "1")
    write_study(tmp_path / "study", title="Another")
    with pytest.raises(InputError, match="it is a campaign of another study"):
        night(tmp_path, "2", previous=tmp_path / "a/runs/1")
