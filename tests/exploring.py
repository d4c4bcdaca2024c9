"""Runs scripted agents as far as their winner, and reads what they did."""

from contextlib import ExitStack, closing

import pytest
from conftest import open_sandbox
from helpers import new_campaign, run_campaign, write_study
from scripted_library import Paper, ScriptedLibrary
from scripted_model import KEY, ScriptedModel
from scripted_team import METHODS, PROGRAM, STUDY, answer, brainstorm, implement, pitch, team, write

from labwright.campaign.drafting import DRAFTING
from labwright.campaign.exploration import EXPLORATION
from labwright.campaign.selection import SELECTION
from labwright.ledger.entries.search import Idea
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Turn
from labwright.ledger.store import Ledger

ONE = ["workers=1", "budget.ideas=1"]
DONE = answer(notes="Done.")
POOL = ["ideas.pool=4", "ideas.top=2", "ideas.variants=1", "ideas.components=2"]
ABSTRACTS = {
    "Learning with momentum": "Averaging past gradients speeds up the descent of neural networks.",
    "Learning from augmented images": "Translated and rotated pictures teach a network invariance.",
    "Ensemble learning": "Many weak models that vote make fewer errors than one strong model.",
    "Curriculum learning": "Presenting simple examples before hard ones finds better minima.",
    "Learning with smoothed labels": "Soft targets calibrate the confidence of a classifier.",
    "Learning sparse networks": "Pruning small weights keeps a network's accuracy.",
    "Learning with whitened features": "Decorrelated inputs improve a network's conditioning.",
    "Learning by distillation": "A small network imitates the outputs of a large network.",
}
PAPERS = [
    Paper(title, year=2020 + n % 3, doi=f"10.5555/{n}", abstract=abstract)
    for n, (title, abstract) in enumerate(ABSTRACTS.items())
]
PUBLISHED = {"title": "Learning by summing parts", "limitations": ["It ignores rare classes."]}


def searching(library):
    return ["literature.sources=openalex", f"literature.urls.openalex={library.urls['openalex']}"]


@pytest.fixture(scope="session")
def pool_run(tmp_path_factory):
    """The run folder of a finished campaign with a pool. Copy it before changing it.

    Idea 5 rewords idea 1. Of the four components, one fails, one gains nothing and two are kept.
    A fifth cycle is an ordinary one.
    """
    open_sandbox("bubblewrap")
    folder = tmp_path_factory.mktemp("pool")
    first = [pitch(title) for title in [*list(METHODS)[:4], "Heavy-ball momentum"]]
    idle, giving_up = (
        write("parts.py", "PARTS['idle'] = 0", True) + DONE,
        answer(notes="", give_up=True),
    )
    builds = in_turn(implement, giving_up, idle, implement)
    with ExitStack() as stack:
        model, library = map(stack.enter_context, (ScriptedModel(), ScriptedLibrary(PAPERS)))
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("OPENAI_API_KEY", KEY)
        model.brain = team(brainstorm=in_turn(answer(ideas=first), brainstorm), implement=builds)
        settings = [*model.settings(), *searching(library), *POOL, "ideas.pool=5", "workers=1"]
        settings += ["budget.ideas=5", "control.share=0", "ablation.max=0", "agents.baselines=0"]
        run_campaign(folder, PROGRAM, settings=settings, paper=PUBLISHED, **STUDY)
    return folder / "run"


@pytest.fixture
def explore(sandbox, model, tmp_path):
    """Runs a campaign as far as its winner, and gives the ledger's record."""

    def run(*settings, evaluator=None, files=None, program=PROGRAM, **roles):
        model.brain = team(**roles)
        study = STUDY | {"files": STUDY["files"] | (files or {})}
        write_study(tmp_path / "study", program, *filter(None, [evaluator]), **study)
        everything = [*model.settings(), *ONE, "control.share=0", *settings]
        with new_campaign(tmp_path / "study", tmp_path / "run", *everything) as campaign:
            exploration = EXPLORATION.run(campaign, DRAFTING.run(campaign))
            campaign.record.winner = SELECTION.run(campaign, exploration).winner
            return campaign.record

    return run


def texts(tmp_path, role, part="prompt"):
    with closing(Ledger(tmp_path / "run")) as ledger:
        turns = [turn for turn in ledger.record.all(Turn) if turn.role == role]
        return [ledger.blob(turn.texts[part]).decode() for turn in turns]


def search_trials(record):
    return [trial for trial in record.all(Trial) if trial.purpose == "search"]


def outcomes(record):
    return [idea.outcome for idea in record.all(Idea)]


def in_turn(*commands):
    """Each answer once, and then the last one for ever."""
    left = list(commands)

    def role(prompt):
        command = left.pop(0) if len(left) > 1 else left[0]
        return command(prompt) if callable(command) else command

    return role
