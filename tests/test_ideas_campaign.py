"""A pool of ideas in a campaign, and the gate on ordinary cycles."""

import json
from contextlib import closing

import pytest
from exploring import POOL, PUBLISHED, in_turn, outcomes, texts
from helpers import entries, new_campaign, result_of, write_study
from scripted_team import PROGRAM, STUDY, answer, assess, implement, pitch, propose, team

from labwright.campaign.campaign import open_campaign
from labwright.campaign.drafting import DRAFTING
from labwright.campaign.exploration import EXPLORATION
from labwright.campaign.gates import GateError, answer_to, approve_study
from labwright.campaign.ideation.saved import read_finalists
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.ledger import inbox
from labwright.ledger.entries.people import Guidance
from labwright.ledger.entries.pools import Generation, Pool
from labwright.ledger.entries.search import Cycle, Idea
from labwright.ledger.entries.turns import Turn
from labwright.ledger.outputs import Exploration
from labwright.ledger.store import Ledger

pytestmark = pytest.mark.usefixtures("sandbox")


def test_components_are_added_one_at_a_time_and_kept_only_for_a_gain(pool_run):
    cycles, ideas = entries(pool_run, Cycle), entries(pool_run, Idea)
    first, second = cycles[0].finalist, cycles[1].finalist
    places = [(first, 0), (second, 0), (first, 1), (second, 1), (None, 0)]
    assert [(cycle.finalist, cycle.component) for cycle in cycles] == places
    assert [idea.kept for idea in ideas] == [True, None, False, True, None]
    assert cycles[2].parent == ideas[0].programs[0]
    assert cycles[3].parent == cycles[0].parent
    assert cycles[4].parent not in ideas[2].programs
    assert result_of(pool_run)["audit"] == "passed"


def test_the_ledger_has_the_pool_and_what_the_gate_measured(pool_run):
    with closing(Ledger(pool_run)) as ledger:
        record = ledger.record
        prompts = {
            turn.key: ledger.blob(turn.texts["prompt"]).decode() for turn in record.all(Turn)
        }
    assert [s.duplicate_of for s in record.all(Generation)[0].sketches][:5] == [*[None] * 4, 1]
    assert all(finalist.novelty.work.doi for finalist in record.all(Pool)[0].finalists)
    assert all(idea.reach.nearest for idea in record.all(Idea))
    breadth = record.output(Exploration).profile.ideas.breadth
    assert record.step("exploration").metrics["ideas_breadth"] == breadth > 0
    assert all(PUBLISHED["limitations"][0] in prompts[key] for key in ("pool-0-ideas", "005-idea"))
    assert "s = sum(parts)" in prompts["003-build1"]
    assert f"the program has: {record.all(Idea)[0].title}." in prompts["003-build1"]
    assert "failed (untested, not refuted)" in prompts["005-idea"]


def test_a_paraphrase_is_never_built_unless_its_idea_is_untested(explore, tmp_path):
    def proposal(title, hypothesis):
        return answer(title=title, hypothesis=hypothesis, plan="Add.", rubric=["It is added."])

    first = proposal("Heavy-ball momentum", "Averaging past gradients damps the oscillation.")
    again = proposal("Heavy ball momentum", "Oscillations are damped by averaging past gradients.")
    record = explore(
        "budget.ideas=3",
        propose=in_turn(first, again, first, propose),
        implement=in_turn(answer(notes="", give_up=True), implement),
    )
    assert outcomes(record) == ["failed", "accepted", "accepted"]
    assert [idea.duplicates for idea in record.all(Idea)] == [0, 0, 1]
    assert "only rewords idea #2" in texts(tmp_path, "idea")[-1]
    assert all(idea.reach.local for idea in record.all(Idea))
    assert "No literature service" in record.output(Exploration).unmeasured[0]


def test_a_files_ideas_are_taken_but_not_its_labels(explore, pool_run, tmp_path):
    idea = entries(pool_run, Pool)[0].finalists[0].model_dump(mode="json")
    path = tmp_path / "ideas.json"
    path.write_text(json.dumps({"ideas": [idea | {"reach": {"label": "distant"}}]}))
    # The second worker must wait for the second component, and not take its place.
    settings = [f"ideas.source={tmp_path}", "workers=2", "budget.ideas=2", "ideas.deviations=1e6"]
    record = explore(*settings)
    titles = [component["title"] for component in idea["methodology"]["components"]]
    assert [(each.title, each.kept) for each in record.all(Idea)] == [(t, False) for t in titles]
    assert record.winner == record.start.baseline
    assert record.all(Pool)[0].finalists[0].reach.local
    assert not texts(tmp_path, "idea")

    path.write_text(json.dumps({"ideas": [idea | {"title": "Gains 12%"}]}))
    with pytest.raises(InputError, match=r"title: .* no figure"):
        read_finalists(str(path))


def test_a_pool_heeds_people_and_a_stop_repeats_no_turn(model, tmp_path):
    run = tmp_path / "run"

    def steering(prompt):
        inbox.post(run, Guidance(id=inbox.new_id(), by="Ada", form="hint", text="Be frugal."))
        return assess(prompt)

    def stop(*_):
        raise KeyboardInterrupt

    model.brain = team(assess=in_turn(steering, assess))
    write_study(tmp_path / "study", PROGRAM, **STUDY)
    settings = [*model.settings(), *POOL, "ideas.generations=0", "autonomy=supervised"]
    settings += ["workers=1", "budget.ideas=1", "control.share=0"]
    with new_campaign(tmp_path / "study", run, *settings) as campaign:
        qualification = DRAFTING.run(campaign)
        with pytest.raises(GateError) as gate:
            approve_study(campaign)
        campaign.ledger.append(answer_to(gate.value.wait, "Ada", True, None, "Think of moths."))
        append = campaign.ledger.append
        campaign.ledger.append = lambda e, *b, **options: (
            stop(e, *b) if isinstance(e, Pool) else append(e, *b, **options)
        )
        with pytest.raises(KeyboardInterrupt):
            EXPLORATION.run(campaign, qualification)
    with open_campaign(run) as campaign:
        EXPLORATION.run(campaign, qualification)
    first, variants, _ = texts(tmp_path, "idea")
    assert "Think of moths." in first and "Be frugal." in variants
    assert [idea.kept for idea in entries(run, Idea)] == [True]


def test_a_campaign_whose_pool_fails_goes_on_an_idea_at_a_time(explore):
    parrot = answer(ideas=[pitch("x", approach="How it works, in at most 1000 characters")])
    record = explore(*POOL, "agents.retries=0", brainstorm=lambda prompt: parrot)
    assert (outcomes(record), record.all(Pool)) == (["accepted"], [])
    assert record.step("exploration").summary.startswith("no pool was made")


def test_the_preset_has_internagents_budget():
    options = load_settings("internagent").ideas
    assert (options.pool, options.variants, options.generations, options.top) == (15, 3, 4, 5)
