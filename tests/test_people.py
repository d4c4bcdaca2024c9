"""Gates, steering and screening."""

import json
import shutil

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
    pdf_text,
    result_of,
    run_campaign,
    write_study,
)
from scripted_team import PROGRAM, STUDY, check, propose, team

from labwright.audit.run import audit_run
from labwright.campaign.campaign import open_campaign
from labwright.configure import load_settings
from labwright.facts.ideas import Ideas
from labwright.ledger.entries.people import Decision, Guidance, Wait
from labwright.ledger.entries.search import Cycle
from labwright.ledger.entries.trials import Opening, Trial

pytestmark = pytest.mark.usefixtures("sandbox")

TEAM = ["workers=1", "agents.baselines=0", "ablation.max=0", "control.share=0"]


def go_on(run, *settings):
    with open_campaign(run, lambda r: load_settings(None, settings, r.setup.settings)) as campaign:
        return complete(campaign)


def approve(run, *options):
    done = labwright("approve", run, "--by", "Ada", *options)
    assert done.returncode == 0, done.stderr
    return go_on(run)


def test_a_person_passes_three_gates_and_the_paper_says_so(tmp_path, tex):
    run = tmp_path / "run"
    result = run_campaign(tmp_path, SLOPE, knobs=KNOBS, settings=["autonomy=supervised"])
    assert (result["status"], result["trials"]["search"]) == ("waiting", 0)
    assert "Should the search begin?" in labwright("status", run).stdout
    assert go_on(run)["status"] == "waiting"

    result = approve(run)
    assert (result["status"], result["trials"]["final"]) == ("waiting", 0)
    options = entries(run, Wait)[-1].options
    assert labwright("approve", run, "--choose", len(options) + 1).returncode == 2
    note = r"Simpler: 100% \input{x} <b>"
    assert labwright("approve", run, "--choose", 2, "--note", note, "--by", "Ada").returncode == 0
    shutil.copytree(run, tmp_path / "copy")
    result = approve(run)  # A second, bare approval changes nothing.
    assert (result["status"], result["audit"]) == ("waiting", "passed")
    assert result["winner"]["program"] == options[1] == entries(run, Opening)[0].arms["winner"]
    assert json.loads((run / "winner/params.json").read_text()) == result["winner"]["params"]
    assert audit_run(run).passed and "signed off" not in pdf_text(run)

    other = approve(tmp_path / "copy", "--choose", 1)
    assert (result["openings"], other["openings"], other["audit"]) == (1, 2, "passed")

    trials = len(entries(run, Trial))
    assert approve(run)["status"] == "completed"
    text = pdf_text(run)
    assert "Ada approved the study" in text and "Ada signed off" in text
    assert "Ada chose direction 2" in text and r"100% \input{x} <b>" in text
    assert "&lt;b&gt;" in (run / "report.html").read_text()
    assert (audit_run(run).passed, len(entries(run, Trial))) == (True, trials)
    assert "no question" in labwright("approve", run).stderr
    assert go_on(run)["status"] == "completed"
    assert go_on(run, "paper.author=Someone else")["status"] == "waiting"


def test_a_refusal_holds_until_it_is_taken_back(tmp_path):
    run = tmp_path / "run"
    run_campaign(tmp_path, SLOPE, knobs=KNOBS, settings=["autonomy=supervised"])
    assert approve(run, "--reject")["reason"] == "Ada rejected the study."
    result = go_on(run, "autonomy=unattended")
    assert (result["status"], result["trials"]["search"]) == ("rejected", 0)
    assert approve(run)["status"] == "completed"


def test_running_agents_get_a_hint_a_rule_and_a_test(model, tmp_path, tex):
    run, prompts = tmp_path / "run", []

    def listen(prompt):
        prompts.append(prompt)
        for words in [["Use less."], ["Try a forest.", "--test"], ["No first part.", "--rule"]]:
            assert len(prompts) != 2 or labwright("steer", run, *words).returncode == 0
        return propose(prompt)

    model.brain = team(
        propose=listen, check=lambda prompt: check(prompt, met="accepted before" not in prompt)
    )
    settings = [*model.settings(), *TEAM, "budget.ideas=3"]
    result = run_campaign(tmp_path, PROGRAM, settings=settings, **STUDY)
    for words in ("A hint: Use less.", "no gain: Try a forest.", "5. No first part."):
        assert [words in prompt for prompt in prompts] == [False, False, True]
    assert [c.request for c in entries(run, Cycle)] == [None, None, entries(run, Guidance)[1].seq]
    with open_campaign(run) as campaign:
        outcomes = [idea.outcome for idea in Ideas(campaign.record).ended]
    assert (outcomes, result["audit"]) == (["rejected", "accepted", "accepted"], "passed")
    assert "asked for a test, which became idea 3" in pdf_text(run)
    assert "its search has ended" in labwright("steer", run, "Too late.").stderr


def test_a_rule_given_at_the_gate_can_take_away_the_winner(model, tmp_path):
    model.brain = team(check=lambda prompt: check(prompt, met="No parts." not in prompt))
    run, settings = tmp_path / "run", [*model.settings(), *TEAM, "budget.ideas=1"]
    run_campaign(tmp_path, PROGRAM, settings=[*settings, "autonomy=supervised"], **STUDY)
    approve(run)
    assert labwright("steer", run, "No parts.", "--rule").returncode == 0
    result = approve(run)
    assert result["winner"]["program"] == entries(run, Opening)[0].arms["baseline"]


def test_the_tuner_cannot_be_steered(tmp_path):
    with new_campaign(write_study(tmp_path / "study"), tmp_path / "run") as campaign:
        done = labwright("steer", campaign.folder, "Try harder.")
        measure(campaign)
    assert (done.returncode, entries(tmp_path / "run", Guidance)) == (2, [])


@pytest.mark.slow
@pytest.mark.usefixtures("served")
def test_a_screen_ranks_studies_and_the_best_is_promoted(tmp_path):
    gains = {"small": "10 + P['x']", "none": "-P['x']", "broken": "1 / 0", "large": "1 + P['x']"}
    for name, score in gains.items():
        write_study(tmp_path / name, f"{PRELUDE}def f(): return {score}", knobs=KNOBS)
    done = labwright("screen", *gains, "--out", "out", "--json", cwd=tmp_path)
    ranking = json.loads(done.stdout)["ranking"]
    assert [row["study"] for row in ranking] == ["large", "small", "none", "broken"]
    assert done.returncode == 1 and "ZeroDivisionError" in ranking[3]["error"]
    runs = [tmp_path / row["run"] for row in ranking[:3]]
    assert {(result_of(run)["status"], result_of(run)["openings"]) for run in runs} == {
        ("screened", 0)
    }

    screened = entries(runs[0], Trial)
    done = labwright("promote", runs[0], "--by", "Ada", "--set", "budget.trials=24")
    assert done.returncode == 1 and "Which direction" in done.stdout, done.stderr
    assert entries(runs[0], Trial)[: len(screened)] == screened
    assert result_of(runs[0])["trials"]["control"] == 24
    assert approve(runs[0])["verdicts"]["baseline"] == "better"
    assert [each.gate for each in entries(runs[0], Decision)] == ["promotion", "direction"]
    assert labwright("promote", runs[0]).returncode == 2
    again = labwright("screen", "large", "--out", "out", "--json", cwd=tmp_path)
    assert json.loads(again.stdout)["ranking"] == ranking[:1]
    assert result_of(runs[0])["status"] == "waiting"
