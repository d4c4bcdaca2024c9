"""`labwright ideas`, with a scripted provider and library, and the real embedding model."""

import json
import subprocess
import threading
from functools import partial

import pytest
import scripted_team
from exploring import ABSTRACTS, PAPERS, PUBLISHED, in_turn, searching
from helpers import entries, eventually, write_study
from scripted_library import ScriptedLibrary
from scripted_team import METHODS, answer, assess, brainstorm, compare, pitch, role_in, team

from labwright.campaign.ideation.pool import most_turns
from labwright.cli import ideation
from labwright.cli.status import show_campaign
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.errors import InputError, MachineError
from labwright.ledger.entries.pools import Pool
from labwright.ledger.entries.turns import Turn

pytestmark = pytest.mark.usefixtures("sandbox")

OUTLINE = "Can a small network learn digits from fewer examples?"
SMALL = ["ideas.pool=3", "ideas.top=2", "ideas.variants=1", "ideas.generations=0"]


@pytest.fixture
def ideas(model, tmp_path):
    """Runs the command into `tmp_path / "out"`. Its `prompts` has each role's latest."""

    def run(*settings, source=OUTLINE, feedback=None, **roles):
        def brain(prompt):
            run.prompts[role_in(prompt)] = prompt
            return team(**roles)(prompt)

        model.brain, run.terminal = brain, Terminal(False)
        assignments = [*model.settings(), *SMALL, *settings]
        ideation.run(run.terminal, str(source), tmp_path / "out", feedback, None, assignments)
        return json.loads((tmp_path / "out/ideas.json").read_text())

    run.prompts = {}
    return run


def test_a_study_is_surveyed_and_feedback_buys_one_generation(ideas, model, tmp_path, capsys):
    bib = "@article{a, title={A seed on lamps}, author={Ada Quill}, year=2020}"
    study = write_study(tmp_path / "study", paper=PUBLISHED, files={"references.bib": bib})
    with ScriptedLibrary(PAPERS) as library:
        settings = [*searching(library), "roles.assessor.model=openai:critic"]
        settings += ["roles.assessor.price.input=1", "roles.assessor.price.output=1"]
        again = partial(ideas, *settings, source=study)
        first = again(compare=in_turn(partial(compare, work=9), compare))
    assert "`work` must be from 1 to 3" in ideas.prompts["compare"]
    for words in ("It ignores rare classes.", "A seed on lamps", "Ensemble learning", "def f()"):
        assert words in ideas.prompts["brainstorm"]
    nearest = {idea["title"]: idea["novelty"]["work"]["title"] for idea in first["ideas"]}
    assert nearest["A committee"] == "Ensemble learning"
    assert (first["profile"]["seeds"], first["profile"]["papers"]["count"]) == (2, len(ABSTRACTS))
    assert f"{first['profile']['papers']['breadth']:.3f}" in capsys.readouterr().out
    turns = entries(tmp_path / "out", Turn)
    assert {t.role for t in turns if t.model.endswith("critic")} == {"assessor"}
    assert len(turns) - 1 <= most_turns(load_settings(None, [*SMALL, *settings]))

    assert again() == first  # With the library gone, and at no cost.
    assert len(entries(tmp_path / "out", Pool)) == 1

    heeding = partial(again, "literature.patience=0.2", feedback="No voting, please.")
    second = heeding(assess=partial(assess, score=lambda number: 1 if number == 3 else 7))
    assert all("No voting, please." in ideas.prompts[r] for r in ("evolve", "assess", "specify"))
    assert len(second["generations"]) == 2
    assert "A committee" not in [idea["title"] for idea in second["ideas"]]
    assert heeding()["cost_usd"] == second["cost_usd"] > first["cost_usd"]


def test_a_pool_of_paraphrases_is_thinned_and_sent_back(ideas, tmp_path):
    reworded = pitch(
        "Heavy ball momentum", hypothesis="To damp oscillations in weights, average past gradients."
    )
    marked = pitch("<b>Votes</b>", hypothesis="<script>alert(1)</script>")
    alike = answer(ideas=[pitch("Heavy-ball momentum"), reworded, reworded, marked])
    saved = ideas(
        "ideas.pool=4",
        "ideas.top=9",
        brainstorm=in_turn(alike, brainstorm),
        assess=partial(assess, same={7: 5}),
    )
    (generation,) = saved["generations"]
    assert [s["duplicate_of"] for s in generation["sketches"]] == [None, 1, 1, None, None, None, 5]
    assert sorted(idea["number"] for idea in saved["ideas"]) == [1, 4, 5, 6]
    assert "sent back as too narrow" in ideas.prompts["brainstorm"]
    assert scripted_team.numbers_in(ideas.prompts["assess"]) == [1, 4, 5, 6, 7]
    page = (tmp_path / "out/ideas.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page and "<b>Votes" not in page


def test_the_choice_is_for_spread_as_well_as_promise(ideas):
    near = pitch("Nesterov's look-ahead", hypothesis="Momentum with the gradient taken ahead.")
    pool = [pitch("Heavy-ball momentum"), near, pitch("A committee"), pitch("Shifted images")]
    scores = {1: 9, 2: 8, 3: 7, 4: 3}
    saved = ideas(
        "ideas.pool=4",
        brainstorm=lambda _: answer(ideas=pool),
        assess=partial(assess, score=scores.get),
    )
    assert not any(s["duplicate_of"] for s in saved["generations"][0]["sketches"])
    assert [idea["number"] for idea in saved["ideas"]] == [1, 3]


def test_an_opinion_can_lower_a_label_but_not_raise_it(ideas):
    far = pitch("Sourdough baking", hypothesis="Rye bread rises slowly in a cold cellar.")
    other = pitch("Tidal mills", hypothesis="The sea turns a wooden wheel twice a day.")
    overlaps = {1: "different", 2: "different", 3: "same"}
    found = [{"idea": n, "work": 1, "overlap": o, "difference": "So."} for n, o in overlaps.items()]
    with ScriptedLibrary(PAPERS) as library:
        saved = ideas(
            *searching(library),
            "ideas.top=3",
            brainstorm=lambda _: answer(ideas=[pitch("Heavy-ball momentum"), far, other]),
            compare=lambda _: answer(ideas=found),
        )
    labels = {idea["number"]: idea["reach"]["label"] for idea in saved["ideas"]}
    assert labels == {1: "local", 2: "distant", 3: "local"}
    known = saved["ideas"][-1]  # The best scored, but the work already does it.
    assert (known["number"], known["reach"]["nearest"][0]["distance"] > known["reach"]["bar"]) == (
        3,
        True,
    )


def test_without_a_model_or_a_service_it_says_so_and_calls_nothing_distant(ideas, tmp_path):
    with ScriptedLibrary([]) as library:
        library.faults["openalex"] = iter(["silence"] * 9)
        broken = [*searching(library), "literature.patience=0.3", f"ideas.embedder={tmp_path}"]
        saved = ideas(*broken, survey=lambda _: answer(queries=["one", "two", "three"]))
    assert len(library.asked["openalex"]) <= 2
    assert [idea["reach"]["label"] for idea in saved["ideas"]] == ["unmeasured"] * 2
    assert saved["profile"] is None
    assert all(words in " ".join(saved["unmeasured"]) for words in ("no embedding", "not answer"))


def test_money_that_runs_low_ends_the_evolution_and_more_goes_on(ideas, tmp_path):
    poor = ideas("ideas.generations=1", "budget.usd=0.06")
    assert (poor["cut_short"], len(poor["ideas"]), ideas.terminal.code) == ("budget.usd", 2, 1)
    rich = ideas("ideas.generations=1", "budget.usd=1")
    assert (rich["cut_short"], len(rich["generations"]), ideas.terminal.code) == (None, 2, 0)
    keys = [turn.key for turn in entries(tmp_path / "out", Turn)]
    assert len(keys) == len(set(keys))


def test_a_stop_loses_no_turn_and_a_manual_agent_can_go_on(ideas, tmp_path):
    with pytest.raises(MachineError, match="assessor agent gave no usable answer"):
        ideas("agents.retries=0", assess=lambda prompt: answer(ideas=[]))

    def by_hand():
        (prompt,) = eventually(lambda: list(tmp_path.glob("out/turns/*/.labwright/prompt.md")))
        command = assess(eventually(prompt.read_text))
        subprocess.run(["bash", "-c", command], cwd=prompt.parents[1], check=True)

    threading.Thread(target=by_hand, daemon=True).start()
    assert {idea["title"] for idea in ideas("roles.assessor.agent=manual")["ideas"]} < set(METHODS)
    turns = [(turn.role, turn.agent) for turn in entries(tmp_path / "out", Turn)]
    assert turns == [("idea", "api"), ("assessor", "api"), ("assessor", "manual"), ("idea", "api")]

    with pytest.raises(InputError, match="for another question or outline"):
        ideas(source="Why do moths seek lamps?")
    with pytest.raises(InputError, match="holds ideas, and no campaign"):
        show_campaign(Terminal(False), tmp_path / "out")


@pytest.mark.parametrize(
    ("settings", "more", "problem"),
    [
        (["agent=tuner"], {}, "this needs one"),
        (["budget.hours=1e-12"], {}, "budget.hours: it ran out"),
        ([], {"feedback": "Bolder."}, "no ideas to give it on"),
        ([], {"source": "studies/digitz"}, "study.yaml: the file is missing"),
    ],
)
def test_bad_input_costs_no_turn(ideas, settings, more, problem):
    with pytest.raises(InputError, match=problem):
        ideas(*settings, **more)
    assert not ideas.prompts


def test_a_folder_with_other_files_is_left_alone(ideas, tmp_path):
    write_study(tmp_path / "out")
    with pytest.raises(InputError, match="not empty"):
        ideas()
