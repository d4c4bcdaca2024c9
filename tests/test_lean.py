"""The lean cycle: an idea and its edit in one answer, and checks only for a gain."""

import json
import random
import threading

import pytest
from exploring import DONE, in_turn, outcomes, search_trials, texts
from helpers import eventually, new_campaign, run_campaign, write_study
from scripted_model import STREAMS
from scripted_team import NOUNS, PROGRAM, STUDY, check, inspect, team, write

from labwright.agents.answers import FAITHFUL, Change, parse_answer
from labwright.agents.direct import pieces_in
from labwright.audit.protocol import check_parents
from labwright.campaign.campaign import open_campaign
from labwright.campaign.drafting import DRAFTING
from labwright.campaign.exploration import EXPLORATION
from labwright.campaign.team.edits import edited
from labwright.facts.ideas import Ideas
from labwright.ledger.entries.search import Cycle, Idea
from labwright.ledger.entries.turns import Call, Turn
from labwright.ledger.store import Ledger
from labwright.study.tree import Tree

LEAN = "agents.cycle=lean"
FILES = Tree({"a.py": b"x = 1\nx = 11\n", "dos.py": b"if a:\r\n    b\r\n"})


def change(*edits, **more):
    words = {"title": "A part", "hypothesis": " ".join(random.sample(NOUNS, 6)), "plan": "Adds it."}
    edits = [dict(zip(("path", "old", "new"), edit, strict=True)) for edit in edits]
    return json.dumps(words | more | {"edits": edits})


def adding(amount, **more):
    return change(("parts.py", "PARTS = {", f"PARTS = {{'{amount}': {amount}, "), **more)


def keys(record):
    return [turn.key.partition("-")[2][:5] for turn in record.all(Turn) if turn.key[0] == "0"]


def test_edits_are_made_in_order_with_their_white_space():
    edits = ("./a.py", "11\n", "2\n\n"), ("a.py", "= 2", "= 3"), ("dos.py", ":\n    b", ":\n  c")
    answer = parse_answer(Change, change(*edits, ("new/b.py", "", "  y\n"), rubric=["Anything"]))
    expected = {"a.py": b"x = 1\nx = 3\n\n", "dos.py": b"if a:\r\n  c\r\n", "new/b.py": b"  y\n"}
    assert (edited(answer, FILES).files, answer.rubric) == (expected, [FAITHFUL])


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        *(((p, "", "x"), "plain") for p in ("../a", "/a", "", ".git/config", "a.py/b", "a\nb")),
        (("a.py", "x = 1", ""), "more than once"),
        (("a.py", "y", ""), "does not occur"),
        (("b.py", "y", ""), "no such file"),
    ],
)
def test_an_edit_that_will_not_do_is_refused(edit, problem):
    with pytest.raises(ValueError, match=problem):
        edited(parse_answer(Change, change(edit)), FILES)


@pytest.mark.parametrize("protocol", STREAMS)
def test_an_answer_is_read_once_from_each_kind_of_stream(protocol):
    events = [*STREAMS[protocol]("Déjà\n vu", None), None, {"choices": [None]}]
    stream = "".join(f"event: x\r\ndata: {json.dumps(event)}\r\n\r\n" for event in events)
    assert "".join(text for text, _ in pieces_in(stream.encode())) == "Déjà\n vu"


def test_only_a_gain_is_checked_and_the_paper_says_so(sandbox, model, tmp_path):
    loss = adding(-1, hypothesis="Less is more")
    answers = loss, loss, change(("parts.py", "absent", "")), adding(1), adding(-0.5)
    model.brain = team(improve=in_turn(*answers))
    settings = [*model.settings(provider="anthropic"), LEAN, "workers=1", "budget.ideas=3"]
    settings += ["control.share=0", "ablation.max=0", "agents.baselines=0", "final.seeds=3"]
    run_campaign(tmp_path, PROGRAM, settings=[*settings, "paper.writer=template"], **STUDY)
    ledger = Ledger(tmp_path / "run")
    record, prompts = ledger.record, texts(tmp_path, "idea")
    ledger.close()
    assert outcomes(record) == ["behind", "accepted", "behind"]
    assert keys(record) == ["idea", "idea", "idea-", "idea-", "check", "idea"]
    assert sum(call.turn.startswith("001") for call in record.all(Call)) == 1
    assert ", not checked" in prompts[1]
    assert "only rewords idea #1" in prompts[2]
    assert "does not occur" in prompts[3]
    assert "+PARTS = {'-1'" in texts(tmp_path, "idea", "diff")[0]
    lost, won, _ = record.all(Idea)
    assert record.opening.arms["winner"] == won.programs[0] == record.all(Cycle)[2].parent
    assert record.step("audit").output["findings"] == []
    paper = (tmp_path / "run/paper/paper.tex").read_text()
    assert "an idea and its edit in one answer" in paper
    assert "a second implements it" not in paper

    openings = [r["body"]["messages"][0]["content"][0] for r in model.requests]
    assert all("cache_control" in block for block in openings)
    assert len({b["text"] for b in openings if "# Your role: improve" in b["text"]}) == 1

    assert not list(check_parents(record))
    record.add(Cycle(seed=0, number=4, worker=1, parent=lost.behind, other=None), "")
    assert "had not passed its check" in next(check_parents(record)).message


@pytest.mark.parametrize(
    ("roles", "outcome"),
    [
        ({"check": lambda prompt: check(prompt, met=False)}, "rejected"),
        ({"inspect": lambda prompt: inspect(prompt, "lookup")}, "disqualified"),
    ],
)
def test_a_gain_that_fails_either_check_is_neither_winner_nor_parent(explore, roles, outcome):
    answers = in_turn(adding(1), adding(-1))
    record = explore(LEAN, "agents.repairs=0", "budget.ideas=2", improve=answers, **roles)
    assert outcomes(record) == [outcome, "behind"]
    assert record.winner == record.all(Cycle)[1].parent == record.start.baseline


def test_an_edit_outside_the_rules_costs_no_trial_and_is_repaired(explore, tmp_path):
    mend = write("params.json", '{"x": 0.5, "boost": 1}') + DONE
    spoil = change(("params.json", "", "[]"))
    record = explore(LEAN, improve=in_turn(spoil), implement=in_turn(mend))
    assert (outcomes(record), len(search_trials(record))) == (["accepted"], 1)
    assert "params.json must be a JSON object" in texts(tmp_path, "execution")[0]


def test_a_person_can_take_a_lean_turn(explore, tmp_path):
    def person():
        folder = tmp_path / "run/turns/001-idea"
        eventually((folder / ".labwright/prompt.md").exists)
        (folder / "main.py").write_text("It does not count.")
        (folder / ".labwright/answer.json").write_text(adding(1))

    threading.Thread(target=person, daemon=True).start()
    record = explore(LEAN, "roles.idea.agent=manual")
    assert record.winner == record.all(Idea)[0].programs[0]


def test_a_resume_pays_for_no_turn_again(sandbox, model, tmp_path):
    model.brain = team(improve=in_turn(adding(1)))
    write_study(tmp_path / "study", PROGRAM, **STUDY)
    settings = [*model.settings(), LEAN, "workers=1", "budget.ideas=1", "control.share=0"]
    with new_campaign(tmp_path / "study", tmp_path / "run", *settings) as campaign:
        qualification, append = DRAFTING.run(campaign), campaign.ledger.append

        def crash_at_the_idea(entry, *blobs, **options):
            if isinstance(entry, Idea):
                raise KeyboardInterrupt
            return append(entry, *blobs, **options)

        campaign.ledger.append = crash_at_the_idea
        with pytest.raises(KeyboardInterrupt):
            EXPLORATION.run(campaign, qualification)
    calls = len(model.requests)
    with open_campaign(tmp_path / "run") as campaign:
        winner = EXPLORATION.run(campaign, qualification).winner
        assert (list(Ideas(campaign.record).made_by), len(model.requests)) == ([winner], calls)
