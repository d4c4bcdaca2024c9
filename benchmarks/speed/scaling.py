"""The commands that no other row times, on a usual input and on one ten times as large."""

from functools import partial

import sized
from exploring import searching
from figure import Figure
from problems import TRIVIAL
from rig import WORKERS, labwright
from roles import every_role
from scripted_library import ScriptedLibrary
from scripted_model import ScriptedModel
from tenfold import SCALES, growth
from test_draft import OUTLINE

from labwright.campaign.team.scripts import PACKAGES
from labwright.ideas.embedder import open_embedder
from labwright.sandbox.choose import choose_sandbox
from labwright.sandbox.packages import install
from labwright.settings import Settings
from labwright.study.requirements import DEFAULT_PACKAGES

POOLS = {1: [], 10: ["ideas.pool=20", "ideas.top=10", "ideas.generations=6"]}
LEAN = ["agents.cycle=lean", "agents.baselines=0", "ablation.max=0", "paper.writer=template"]


def measure(rig):
    fetch()
    with ScriptedModel() as model, ScriptedLibrary(sized.papers(100)) as library:
        model.brain = every_role()
        agents = [*model.settings(), f"workers={WORKERS}", "budget.usd=1000"]
        yield Figure("new", labwright("new", rig.place("study")).seconds, "s")
        yield from compared(partial(alone, rig, options(*agents, *searching(library))))
        try:
            yield Figure("up", labwright("up").seconds, "s")
            yield from compared(partial(with_servers, rig, options(*agents, *LEAN)))
        finally:
            down = labwright("down")
        yield Figure("down", down.seconds, "s")


def fetch():
    """What a first use installs or downloads would count against the usual size alone."""
    python = choose_sandbox("auto", Settings().image).python
    for packages in (["numpy"], ["numpy", *DEFAULT_PACKAGES], PACKAGES):
        install(packages, python)
    open_embedder().load()


def compared(commands):
    """`commands` gives each line's name and arguments, and perhaps its exit code."""
    for pair in zip(*map(commands, SCALES), strict=True):
        times = (labwright(*line, codes=code or (0,)).seconds for _, line, *code in pair)
        yield growth(pair[0][0], *times)


def options(*settings):
    return [f"--set={each}" for each in settings]


def alone(rig, agents, scale):
    def made(make):
        return make(rig, scale)

    def asking():
        return "--out", rig.place("out"), *agents

    yield "import, 20 modules", ["import", made(sized.peer_task), "--out", rig.place("study")]
    yield "draft, 50,000 rows", ["draft", OUTLINE, "--data", made(sized.table), *asking()]
    pool = options(*POOLS[scale])
    yield "ideas, 14 of them", ["ideas", made(sized.study_of_references), *asking(), *pool]

    yield "evaluate, 50,000 rows", ["evaluate", made(sized.study_of_rows)]
    yield "evaluate, 2,000 files of data", ["evaluate", made(sized.study_of_files)]
    edited = sized.study_of_modules(rig, scale, "def f(): return 2") / "program"
    study = made(sized.study_of_modules)
    yield "evaluate --program, 20 modules", ["evaluate", study, "--program", edited]
    yield "run --plan, 20 modules", ["run", study, "--plan"]
    yield "doctor, 50,000 rows", ["doctor", made(sized.study_of_rows), *agents]

    paper = made(sized.submission)
    yield "review, 5,000 words and code", ["review", paper, *asking()]
    for skill in ("equations", "experiments", "weaknesses"):
        yield f"review --only {skill}", ["review", paper, "--only", skill, *asking()]
    yield "review --only critique", ["review", paper, "--review", made(sized.review), *asking()]
    yield "bench aaar, 2 items", ["bench", "aaar", made(sized.aaar), *asking()]
    yield "bench mlr, 1 task", ["bench", "mlr", made(sized.workshops), *asking()]


def with_servers(rig, agents, scale):
    """One supervised campaign of agents, from its screen to the next of its series."""
    yield "deploy, 50,000 rows", ["deploy", sized.study_of_rows(rig, scale), f"--name=x{scale}"]
    study, out = TRIVIAL.study(rig), rig.place("screen")
    budget = options(f"budget.trials={25 * scale}", f"budget.ideas={25 * scale}")
    yield "screen, 25 ideas", ["screen", study, "--out", out, *agents, *budget]
    (run,) = out.glob("*/")
    yield "steer that run", ["steer", run, "Try the middle."]
    yield "promote", ["promote", run], 1  # It waits for a person.
    yield "approve", ["approve", run]
    yield "resume, to the paper", ["resume", run, "--set=autonomy=unattended"]
    yield "rerun writing", ["rerun", run, "writing"]
    yield "audit --replay", ["audit", run, "--replay", study]
    yield "review, by code alone", ["review", run, "--out", rig.place("review")]
    yield "run --plan --from", ["run", study, "--plan", "--from", run, *agents]
