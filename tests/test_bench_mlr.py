"""`bench mlr` and stage scores: scripted agents, with the real pool, drafter and campaign."""

import json
import logging
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from conftest import open_sandbox
from helpers import CALL, SPEC, complete
from scripted_model import KEY, ScriptedModel
from scripted_scorer import SCORES, score
from scripted_team import PROGRAM, answer, brainstorm, role_in, specify, team, write
from typer.testing import CliRunner

from labwright.bench.mlr.accounts import WORK, calls_in
from labwright.bench.mlr.tasks import load_tasks
from labwright.campaign.consult import consulting
from labwright.campaign.scoring.documents import IDEA, PROPOSAL, blinded, plans_of
from labwright.campaign.scoring.stages import LACKING, score_campaign
from labwright.cli import mlr_running
from labwright.cli.main import app
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.facts.tex import to_tex
from labwright.ledger.entries.search import Idea
from labwright.ledger.store import Ledger
from labwright.study.tree import Tree

TASKS = {
    "sums.md": "\ufeff# Workshop on Sums\r\n\r\nHow parts add up.\r\n",
    "clinic.md": "# Workshop on Patients\n\nSee data.txt",
    "mute.md": "# Workshop on Silence\n\nNothing is said.",
    "vague.md": "# Workshop on Fog\n\nNothing is definite.",
}
STUDY = {
    "study.yaml": json.dumps(SPEC),
    "evaluate.py": CALL,
    "program/main.py": PROGRAM,
    "program/parts.py": "PARTS = {}",
    "program/params.json": '{"x": 0}',
    "requirements.txt": "numpy",
}
SMALL = """ideas.pool=2 ideas.top=1 ideas.generations=0 ideas.components=1 ideas.embedder=none
agents.retries=0 agents.baselines=0 budget.ideas=2 control.share=0 ablation.max=0 probes=few
drafting.seeds=2 drafting.repeats=1 final.seeds=3 replay.trials=1 review.referees=0 workers=2
roles.scorer.model=openai:other roles.scorer.price.input=10 roles.scorer.price.output=10""".split()


def draft(prompt):
    if "Patients" in prompt:
        return answer(notes="", missing="The patients' records.")
    files = "".join(write(name, text) for name, text in STUDY.items())
    return f"mkdir program; {files}" + answer(notes="Sums.")


BRAIN = team(
    brainstorm=lambda prompt: answer() if "Silence" in prompt else brainstorm(prompt),
    specify=lambda prompt: answer() if "Fog" in prompt else specify(prompt),
    draft=draft,
    judge=lambda prompt: answer(tests="Sums.", objections=[]),
    analyse=lambda prompt: answer(scripts=[]),
    score=lambda prompt: score(prompt, more=2 * ("Patients" in prompt)),
)


def bench(folder, *options, settings=()):
    sets = [word for each in settings for word in ("--set", each)]
    command = ["bench", "mlr", str(folder), "--out", str(folder / "out"), "--json"]
    log = logging.getLogger("labwright")
    with patch.multiple(log, handlers=[], propagate=True), patch("signal.signal"):  # It takes both.
        done = CliRunner().invoke(app, [*command, *options, *sets], catch_exceptions=False)
    result = json.loads(done.stdout)
    return done.exit_code, result | {part["name"]: part for part in result.get("parts", [])}


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """The same folder, under a cap that is raised twice, and then once more as it is."""
    open_sandbox("bubblewrap")
    folder, prompts, results = tmp_path_factory.mktemp("mlr"), [], []
    Tree({f"tasks/{name}": text.encode() for name, text in TASKS.items()}).write(folder)
    with ScriptedModel() as model, pytest.MonkeyPatch.context() as changes:
        changes.setenv("OPENAI_API_KEY", KEY)
        changes.setattr(mlr_running, "conductor", lambda *_: complete)  # With no server.
        model.brain = lambda prompt: prompts.append(prompt) or BRAIN(prompt)
        everything = ["--stages", "all", "--campaign-usd", "1"]
        for options, usd in ([], 0.05), (everything, 1), (everything, 3), (everything, 3):
            settings = [*model.settings(), *SMALL, f"budget.usd={usd}"]
            results.append((*bench(folder, *options, settings=settings), len(model.requests)))
        changed = bench(folder, *everything, settings=["final.seeds=4"])
    (run,) = folder.glob("out/tasks/sums-*/experiment-*/run")
    return SimpleNamespace(results=results, prompts=prompts, changed=changed, run=run)


def test_one_cap_covers_pools_drafts_campaigns_and_scores(story):
    capped, short, whole, again = story.results
    assert capped[0] == 1 and capped[1]["proposal"]["unfinished"]
    assert capped[1]["cost_usd"] < 0.05 + 2 * 0.011  # Each worker's call in flight.
    # No campaign begins with less than its allowance.
    assert short[1]["overall"]["unfinished"] == {"sums": "budget.usd", "clinic": "budget.usd"}
    for _, result, calls in story.results:
        assert result["cost_usd"] == pytest.approx(0.011 * calls)
    assert whole[0] == 0 and again == whole


def test_a_campaigns_calls_come_after_its_drafts(story):
    """What is new since a stop is told by its place in this list."""
    drafting = calls_in(story.run.parent, WORK[0])
    assert drafting and calls_in(story.run.parent, *WORK)[: len(drafting)] == drafting


def test_a_failure_counts_against_its_stage_and_the_later_ones(story):
    result = story.results[-1][1]
    failed = {stage: sorted(result[stage]["failed"]) for stage in SCORES}
    assert (failed.pop("idea"), failed.pop("proposal")) == (["mute"], ["mute", "vague"])
    assert list(failed.values()) == [["clinic", "mute", "vague"]] * 3
    assert "The patients' records" in result["writeup"]["failed"]["clinic"]
    assert result["experiment"]["failure_percent"]["value"] == 75
    assert result["idea"]["figures"]["novelty"]["value"] == pytest.approx((3 + 5 + 3) / 3)
    alone = result["overall"]["figures"]["assessment"]
    assert alone == {"n": 1, "value": 8, "low": None, "high": None}
    assert result["experiment"]["figures"]["measured: beat the baseline, %"]["value"] == 100
    assert "model's opinion" in result["idea"]["note"] and "own work" not in result["idea"]["note"]
    assert "openai:other" in result["seats"]["scorer"]
    assert "openai:scripted" in result["seats"]["execution"]


def test_the_campaign_builds_the_idea_that_was_scored(story):
    prompts = [prompt for prompt in story.prompts if "on Sums" in prompt]
    (outline,) = [prompt for prompt in prompts if role_in(prompt) == "draft"]
    (paper,) = [prompt for prompt in prompts if "## `writeup`" in prompt]
    title = outline.partition("The idea: ")[2].partition("\n")[0]
    built = next(prompt for prompt in story.prompts if role_in(prompt) == "implement")
    assert f"{title}, part A" in built and f"{title}, part A" in paper
    assert "adds up its parts" in paper and "scripted" not in paper


def test_a_folder_keeps_its_terms(story):
    code, result = story.changed
    assert code == 2 and "final.seeds: its answers are with 3, not 4" in result["error"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--stages idea,paper", "--stages: paper: there is no such stage"),
        ("--data nowhere", "it has data for none of the tasks"),
        ("", "agent: this needs one"),
        ("--stages overall --set agent=manual --set budget.usd=1", "no campaign could begin"),
        ("--stages all --set agent=manual --set budget.tokens=9", "--campaign-tokens"),
        ("--stages all --set agent=manual --config supervised", "autonomy"),
    ],
)
def test_bad_requests_are_refused_before_any_turn(tmp_path, options, message):
    (tmp_path / "a.md").write_text("# A workshop")
    code, result = bench(tmp_path, *options.split())
    assert (code, (tmp_path / "out").exists()) == (2, False) and message in result["error"]


def test_tasks_load_as_people_save_them(tmp_path):
    files = TASKS | {"._sums.md": "\0", "sums/rows.csv": "x"}
    Tree({name: text.encode() for name, text in files.items()}).write(tmp_path)
    tasks = load_tasks(tmp_path, tmp_path)
    assert tasks["sums"].text == "# Workshop on Sums\n\nHow parts add up."
    assert [task.data for task in tasks.values()] == [None, None, tmp_path / "sums", None]
    (tmp_path / "empty.md").touch()
    with pytest.raises(InputError, match=r"empty\.md: it holds no text"):
        load_tasks(tmp_path)


@pytest.fixture
def scores(model, story, tmp_path):
    """Scores the benchmark's campaign as a campaign scores itself."""

    def run(*assignments, change=lambda record: None):
        settings = load_settings(None, [*model.settings(), "agents.retries=0", *assignments])
        with closing(Ledger(story.run)) as ledger, consulting(tmp_path, settings) as panel:
            change(ledger.record)
            return score_campaign(panel, ledger.record)

    return run


def test_five_stages_take_two_turns_and_the_idea_is_scored_blind(scores, model):
    prompts = []
    model.brain = lambda prompt: prompts.append(prompt) or score(prompt)
    found = scores()
    assert {stage: each.whole - 1 for stage, each in found.stages.items()} == SCORES
    assert (found.by, found.unscored) == ("openai:scripted", {})
    # MLR-Bench's 25 dimensions, an assessment of each stage, and the one yes or no.
    assert len(found.metrics) == 25 + 5 + 1
    assert all(name.startswith("model_opinion/") for name in found.metrics)
    assert found.metrics["model_opinion/proposal/soundness"] == 4
    assert found.metrics["model_opinion/experiment/hallucinated"] == 0
    early, late = sorted(prompts, key=len)
    assert "s = sum(parts)" in early and "baseline" not in early and "baseline.mean" in late
    assert scores() == found and len(prompts) == 2
    assert scores("roles.scorer.model=openai:b", "budget.tokens=99999").by == "openai:b"
    assert len(prompts) == 4


def test_what_is_not_scored_has_a_reason_and_no_number(scores, model):
    partial = answer(stages={"idea": {"clarity": {"reason": "Clear.", "score": 9}}})
    model.brain = lambda prompt: score(prompt) if "# The paper" in prompt else partial
    broke = scores("budget.usd=0")
    assert (broke.metrics, set(broke.unscored.values())) == ({}, {"budget.usd ran out"})
    found = scores()
    assert list(found.stages) == ["experiment", "writeup", "overall"]
    assert "stages.idea lacks consistency" in found.unscored["proposal"]
    no_ideas = scores(change=lambda record: record.all(Idea).clear())
    assert no_ideas.unscored == {"idea": LACKING, "proposal": LACKING}


def test_with_no_winner_the_ideas_that_were_tried_are_scored(story):
    with closing(Ledger(story.run)) as ledger:
        plans = plans_of(ledger.record, ledger.record.start.baseline)
    # The first is the pool's, and the second a cycle's own.
    assert "Approach: So." in plans[IDEA] and "It adds 0.5." in plans[IDEA]
    assert "Plan: Add part" in plans[PROPOSAL] and "Plan:" not in plans[IDEA]


def test_a_models_name_is_hidden_however_tex_spells_it():
    name = "openai:some_lab/a-very-long-name-4.5-20270101"
    settings = load_settings(None, ["agent=api", f"model={name}"])
    assert blinded(f"By {to_tex(name)} and {name}.", settings) == "By a model and a model."
