"""Campaigns on studies whose truth is known, through the library's own steps.

Trials run in this process by default, for speed. The evaluator's side is the real one, with its
resampling; only the sandbox walls are left out.
"""

import contextlib
import json
import logging
import sys
import tempfile
from concurrent.futures import Future
from pathlib import Path

from labwright.campaign.ablation import ABLATION
from labwright.campaign.begin import new_campaign
from labwright.campaign.campaign import make_executor
from labwright.campaign.drafting import DRAFTING
from labwright.campaign.exploration import EXPLORATION
from labwright.campaign.final_evaluation import FINAL_EVALUATION
from labwright.campaign.selection import SELECTION
from labwright.guest.evaluator import summarise
from labwright.guest.trial import Trial
from labwright.hashing import derive_seed
from labwright.settings import Settings
from labwright.study.editable import BROKEN
from labwright.study.load import load_study
from labwright.study.tree import Tree
from labwright.trials.outcome import Outcome
from labwright.trials.relay import evaluator_start, scored

logging.getLogger("labwright.campaign.drafting").setLevel(logging.ERROR)  # Small by design.


class DirectCaller:
    """Answers the evaluator's calls from a program in this process."""

    history = None
    total_seconds = 0

    def __init__(self, functions):
        self.functions = functions

    def reject(self, reason):
        raise ValueError(reason)

    def ask(self, what, call):
        return self.functions[call["name"]](*call["args"], **call["kwargs"])


class DirectExecutor:
    slots = 1

    def __init__(self, campaign):
        self.study = campaign.study

    def submit(self, request):
        future = Future()
        try:
            future.set_result(self.run(request))
        except Exception as error:
            # Only those that drafting breaks or spoils on purpose may fail.
            if not request.twist and BROKEN not in request.program.files.values():
                raise
            future.set_result(Outcome(status="crashed", reason=str(error)))
        return future

    def run(self, request):
        seed = derive_seed(self.study.salt, "program", request.seed)
        sys.modules["labwright"].seed = seed
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            request.program.write(Path(folder))
            exec(request.program.files["main.py"], program := {})
        exec(self.study.evaluator.files["evaluate.py"], evaluator := {})
        start = evaluator_start(self.study, request, None)
        trial = Trial(
            DirectCaller(program), start, dict.fromkeys(["public", "search", "final"], "")
        )
        return scored(self.study.spec, summarise(trial, evaluator["evaluate"](trial), start))

    def close(self):
        """Nothing outlasts a trial."""


@contextlib.contextmanager
def simulated_study(spec, program, evaluator, params):
    """Gives the study's folder, beside which run folders can go."""
    files = {
        "study.yaml": json.dumps({"title": "Simulation", "question": "Is it better?", **spec}),
        "program/main.py": program,
        "program/params.json": json.dumps(params),
        "evaluate.py": evaluator,
        "requirements.txt": "",
    }
    with tempfile.TemporaryDirectory() as name:
        Tree({path: text.encode() for path, text in files.items()}).write(Path(name, "study"))
        yield Path(name, "study")


def reach_verdicts(campaign):
    selection = SELECTION.run(campaign, EXPLORATION.run(campaign, DRAFTING.run(campaign)))
    FINAL_EVALUATION.run(campaign, selection, ABLATION.run(campaign, selection))
    return campaign.record


@contextlib.contextmanager
def simulated_campaign(spec, program, evaluator, params, seed, sandbox=None):
    """Runs a campaign as far as its verdicts, with default settings, and gives its record."""
    settings = Settings(seed=seed, workers=1, sandbox=sandbox or "none")
    executor = make_executor if sandbox else DirectExecutor
    with simulated_study(spec, program, evaluator, params) as study:
        run = study.with_name("run")
        with new_campaign(load_study(study), run, settings, executor=executor) as campaign:
            yield reach_verdicts(campaign)
