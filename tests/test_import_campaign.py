"""Campaigns on an imported study say which guarantees it lacks."""

import html

import pytest
from exploring import DONE, in_turn, texts
from helpers import complete, new_campaign, pdf_text
from peer_tasks import OPENEVOLVE, write_task
from scripted_team import answer, team

from labwright.cli.conduct import show_ending
from labwright.cli.terminal import Terminal
from labwright.importing.convert import import_task
from labwright.importing.metrics import Wish
from labwright.ledger.outputs import Review

SMALL = ("final.seeds=3", "drafting.seeds=2", "control.share=0", "replay.trials=1")


@pytest.fixture
def spec(sandbox, tmp_path):
    task = write_task(tmp_path / "task", OPENEVOLVE)
    return import_task(task, tmp_path / "study", sandbox, Wish(), {}).spec


def test_the_tuner_s_result_page_and_paper_say_what_is_missing(spec, tex, tmp_path, capsys):
    study, run = tmp_path / "study", tmp_path / "run"
    with (study / "study.yaml").open("a") as file:
        file.write("knobs: {x: {low: 1, high: 9}}\n")
    (study / "program" / "params.json").write_text('{"x": 1}')
    with new_campaign(study, run, *SMALL, "budget.trials=3") as campaign:
        result = complete(campaign)
        failed = [each.detail for each in campaign.record.output(Review).checks if not each.passed]
        show_ending(Terminal(False), campaign, run)
    assert (result["audit"], result["verdicts"]["baseline"]) == ("passed", "better")
    assert list(result["lacks"]) == spec.lacks
    ending, page = capsys.readouterr().out, html.unescape((run / "report.html").read_text())
    source = (run / "paper" / "paper.tex").read_text()
    abstract, limitations = source.split(r"\end{abstract}")[0], source.split("{Limitations}")[1]
    for sentence in spec.lacking.values():
        assert all(sentence in text for text in (failed, ending, page, abstract, limitations))
    paper = pdf_text(run)
    assert "in one sandbox" in paper
    for claim in ("separate sandboxes", "alone computes", "was opened", "evaluator divides"):
        assert claim not in paper


def test_agents_are_held_to_the_blocks_and_the_writer_is_told(spec, model, tmp_path):
    outside = "sed -i 's/return guess()/return 9/' initial_program.py; "
    inside = "sed -i 's/return 9/return guess()/; s/else 2/else 8/' initial_program.py; "
    model.brain = team(
        implement=in_turn(outside + DONE, inside + DONE),
        plan=lambda _: answer(components=[], baselines=[]),
        analyse=lambda _: answer(scripts=[]),
    )
    settings = (*model.settings(), *SMALL, "workers=1", "budget.ideas=1", "budget.trials=2")
    with new_campaign(tmp_path / "study", tmp_path / "run", *settings) as campaign:
        result = complete(campaign)
    assert (result["audit"], result["final"]["winner"]["mean"]) == ("passed", 6)
    first, repair = texts(tmp_path, "execution")
    assert "only the lines between them may change" in first and "Guess high." in first
    assert "sealed data" not in first and "separate sandbox" not in first
    assert "line 7 is outside the evolve blocks" in repair
    source = (tmp_path / "run" / "paper" / "paper.tex").read_text()
    for sentence in spec.lacking.values():
        assert sentence in texts(tmp_path, "writing")[0] and sentence in source
