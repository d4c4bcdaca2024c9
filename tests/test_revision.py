"""A campaign's review, and the writer's answer to it."""

import json
import shutil

import pytest
from conftest import open_sandbox
from exploring import in_turn
from helpers import entries, pdf_text
from sample_paper import run_sample
from scripted_board import comment, decision, letter, objection, report
from scripted_model import KEY, ScriptedModel
from scripted_scorer import score
from scripted_team import draft, team
from test_review import contents
from test_writer import BOAST, again, roles

from labwright.audit.run import audit_run
from labwright.campaign import budget
from labwright.campaign.campaign import open_campaign
from labwright.campaign.lifecycle import agents_have_work
from labwright.campaign.referee.case import run_case
from labwright.cli.conduct import show_ending
from labwright.cli.terminal import Terminal
from labwright.ledger.entries.campaign import Step
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.writing import Draft

NAME, ADDED = "Summed parts", "The parts are summed in order."
TEST = {"question": "Is a low rate as good?", "changes": {"rate": 0.02}}
BOARD = {
    "referee": in_turn(
        report(
            comment("adds up its parts", "The order is not given."),
            comment("MOMENTUM = 0.9", "Momentum is unused.", file="programs/winner/main.py"),
            recommendation="accept",
        )
    ),
    "doubt": in_turn(objection("The winner is better than the baseline", experiment=TEST)),
    "score": score,
    "decide": in_turn(decision("ACCEPT", letter="A letter for people only.")),
}


def revise(text, **reply):
    return lambda prompt: draft(prompt, text) + letter(prompt, NAME, **reply)


def saved(run):
    return json.loads((run / "review/review.json").read_text())


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory, tex):
    """A finished run, its provider and its writer's prompts. The first letter is untrue."""
    open_sandbox("bubblewrap")
    folder, prompts = tmp_path_factory.mktemp("reviewed"), []
    turns = in_turn(
        draft,
        revise("", action="revised", reply="It gains 12.5% now.", quote="The study is small"),
        revise(ADDED, action="revised", reply=r"It scores \fact{winner.mean}.", quote=ADDED),
    )

    def write(prompt):
        prompts.append(prompt)
        return turns(prompt)

    with ScriptedModel() as model, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", KEY)
        settings = ["review.referees=1", "review.skills=", "paper.rounds=1"]
        run_sample(folder, model, settings=settings, write=write, **BOARD)
        yield folder / "run", model, prompts


@pytest.fixture
def run(reviewed, tmp_path):
    reviewed[1].fault = lambda count: None
    return shutil.copytree(reviewed[0], tmp_path / "run")


def test_the_writer_answers_each_comment_and_is_audited_again(reviewed, run, capsys):
    prompts, review, text = reviewed[2], saved(run), pdf_text(run)
    assert roles(run) == "writing audit referee sceptic editor writing writing audit scorer".split()
    assert "The order is not given." in prompts[1] and "followup.1.gain | -0." in prompts[1]
    assert not any(words in prompts[1] for words in ("ACCEPT", "people only", "recommends"))
    assert "it types 12.5%" in prompts[2] and "words that were there before" in prompts[2]

    rebuttal = review["author_rebuttal"]
    assert rebuttal["revised"] and [r["to"] for r in rebuttal["replies"]] == ["1", "2", "sceptic"]
    mean = json.loads((run / "paper/evidence.json").read_text())["facts"]["winner.mean"]["text"]
    assert f"It scores {mean}." in (run / "review/response.txt").read_text()
    assert "the winner with rate=0.02 had a gain of -0." in rebuttal["follow_up"]
    assert {t.split for t in entries(run, Trial) if t.purpose == "followup"} == {"search"}
    assert ADDED in text and "a review by models" in text and "with rate=0.02 had a gain" in text
    assert "best of" in review["ledger_answers"]["best_of_n"]["detail"]
    assert not review["ledger_answers"]["unequal_budgets"]["passed"]  # The rival was not tuned.
    metrics = entries(run, Step)[-1].metrics
    assert (metrics["replies/revised"], metrics["model_opinion/writeup/assessment"]) == (1, 7)
    assert "Writeup: 7" in (run / "review/review.html").read_text() and audit_run(run).passed

    assert 'href="review/review.html"' in (run / "report.html").read_text()
    with open_campaign(run) as campaign:
        show_ending(Terminal(as_json=False), campaign, run)
        assert not agents_have_work(campaign)
    assert f"Review: {run}/review/review.html" in capsys.readouterr().out
    turns, earlier = roles(run), contents(run / "earlier")
    assert again(run)["status"] == "completed"
    assert (roles(run), saved(run), contents(run / "earlier")) == (turns, review, earlier)


def test_every_round_counts_against_the_hours(run):
    with open_campaign(
        run, lambda r: r.setup.settings.changed({"budget.hours": 1}, "")
    ) as campaign:
        campaign.step = "writing"
        used = 3600 - budget.REPORTING_SECONDS - budget.seconds_left(campaign)
    steps = [s for s in entries(run, Step) if s.name not in ("replay", "literature", "selection")]
    assert used == pytest.approx(sum(step.seconds for step in steps), abs=0.5)


def test_a_run_folder_is_read_with_its_edits_and_without_its_secrets(run):
    paper = run / "paper/paper.tex"
    paper.write_text(paper.read_text().replace(ADDED, BOAST))
    (run / "artefacts").mkdir()
    (run / "artefacts/final.txt").write_text("SEALED")
    before, case = contents(run), run_case(run, run)
    line = case.submission.line_of(BOAST, case.submission.file)
    file, number = case.submission.origin(line).split(":")
    assert BOAST in (run / file).read_text().splitlines()[int(number) - 1]
    assert [each.kind for each in case.findings] == ["overstated"] and contents(run) == before
    files = case.submission.files.files
    tops = {"paper", "programs", "evaluator", "facts.txt", "search-log.txt"}
    assert {name.partition("/")[0] for name in files} == tops
    final = {str(t.seed) for t in entries(run, Trial) if t.split == "final"}
    assert final and not any(seed in files["search-log.txt"].decode() for seed in final)
    assert "search candidate " in files["search-log.txt"].decode()


def test_a_revision_that_fails_its_audit_is_withdrawn(reviewed, run):
    boast = revise(BOAST, action="revised", quote=BOAST)
    broken = objection(ADDED, experiment={"question": "And a word?", "changes": {"rate": "x"}})
    reviewed[1].brain = team(**BOARD | {"write": boast, "doubt": in_turn(broken)})
    text = entries(run, Draft)[-1].text
    result = again(run, "review.scores=false", step="review")
    assert (result["status"], result["audit"]) == ("completed", "passed")
    assert roles(run)[9:] == "referee sceptic editor writing audit writing".split()
    assert entries(run, Draft)[-1].text == text and "exceeds" not in pdf_text(run)
    rebuttal = saved(run)["author_rebuttal"]
    assert not rebuttal["revised"] and "did not pass the audit" in rebuttal["status"]
    assert "with rate=x gave no score" in rebuttal["follow_up"].replace('"', "")
    assert not (run / "review/response.txt").exists() and audit_run(run).passed


def test_no_setback_in_review_or_revision_loses_the_campaign(reviewed, run):
    model, paper = reviewed[1], (run / "paper/paper.tex").read_bytes()
    assert again(run, "budget.usd=0.1", step="review")["status"] == "completed"
    assert saved(run)["verdict"] is None and "budget.usd ran out" in saved(run)["unfinished"][0]
    assert (run / "paper/paper.tex").read_bytes() == paper

    def revise_and_fail(prompt):
        last = len(model.requests) + 1
        model.fault = lambda count: 401 if count > last else None
        return revise("It is short.", action="revised", quote="It is short.")(prompt)

    model.brain = team(write=revise_and_fail, **BOARD)
    assert again(run, "budget.usd=10", step="review")["status"] == "completed"
    assert saved(run)["verdict"] == "ACCEPT" and "It is short." not in pdf_text(run)
    assert "no audit agent has read" in saved(run)["author_rebuttal"]["status"]
