"""Small studies, and ways of running them."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from textwrap import dedent

import psutil
import pypdfium2

from labwright.campaign.ablation import ABLATION
from labwright.campaign.analysis import ANALYSIS
from labwright.campaign.auditing import AUDIT
from labwright.campaign.campaign import open_campaign
from labwright.campaign.drafting import DRAFTING
from labwright.campaign.exploration import EXPLORATION
from labwright.campaign.final_evaluation import FINAL_EVALUATION
from labwright.campaign.freezing import freeze
from labwright.campaign.gates import GateError, approve_study, choose_direction, sign_off
from labwright.campaign.lifecycle import working
from labwright.campaign.literature import LITERATURE
from labwright.campaign.replay import REPLAY
from labwright.campaign.reviewing import REVIEW
from labwright.campaign.revision import revisions, rounds
from labwright.campaign.selection import SELECTION
from labwright.campaign.writing import WRITING
from labwright.configure import load_settings
from labwright.errors import AuditError
from labwright.ledger.store import Ledger
from labwright.study.load import load_study
from labwright.study.tree import Tree
from labwright.trials.executor import LocalExecutor
from labwright.trials.outcome import Request

ROOT = Path(__file__).parent.parent
LABWRIGHT = str(Path(sys.executable).with_name("labwright"))
SPEC = {"title": "A test", "question": "Is it better?", "metric": {"name": "score", "goal": "max"}}
UNREVIEWED = "review.referees=0"
QUICK = ("--config", "quick", "--set", UNREVIEWED, "--json")
CALL = "def evaluate(trial): return {'score': trial.call('f')}"
KNOBS = {"x": {"low": 0, "high": 1}, "y": {"low": 0, "high": 1}}
PRELUDE = "import json, os, time, numpy as np\nP = json.load(open('params.json'))\n"
SLOPE = PRELUDE + "def f(): return P['x'] + P['y'] / 2 + np.random.normal(0, 0.01)"


def write_study(folder, program="def f(): return 1", evaluator=CALL, files=None, **spec):
    """Knobs start at their low end, or at their first choice."""
    texts = {
        "study.yaml": json.dumps(SPEC | spec),
        "evaluate.py": dedent(evaluator),
        "program/main.py": dedent(program),
        "requirements.txt": "numpy\n",
    }
    if knobs := spec.get("knobs"):
        starts = {
            name: k["choices"][0] if "choices" in k else k["low"] for name, k in knobs.items()
        }
        texts["program/params.json"] = json.dumps(starts)
    texts |= files or {}
    Tree({n: t.encode() if isinstance(t, str) else t for n, t in texts.items()}).write(folder)
    return folder


def run_trials(sandbox, folder, seeds=(0,), split="search", workers=1):
    study = load_study(folder)
    with closing(LocalExecutor(study, sandbox, workers)) as executor:
        futures = [executor.submit(Request(study.baseline, split, seed)) for seed in seeds]
        return [future.result() for future in futures]


def run_trial(sandbox, folder, *study, split="search", **spec):
    return run_trials(sandbox, write_study(folder, *study, **spec), split=split)[0]


@contextmanager
def new_campaign(study, run, *assignments, preset="quick"):
    settings = load_settings(preset, ["workers=2", UNREVIEWED, *assignments])
    freeze(load_study(study), run)
    with open_campaign(run, lambda _: settings) as campaign:
        yield campaign


def measure(campaign):
    qualification = DRAFTING.run(campaign)
    approve_study(campaign)
    exploration = EXPLORATION.run(campaign, qualification)
    choose_direction(campaign)
    selection = SELECTION.run(campaign, exploration)
    return selection, FINAL_EVALUATION.run(campaign, selection, ABLATION.run(campaign, selection))


def complete(campaign):
    """The flow's steps, without Prefect."""
    with suppress(GateError, AuditError), working(campaign):
        selection, final = measure(campaign)
        inputs = [ANALYSIS.run(campaign, final), REPLAY.run(campaign, selection)]
        inputs.append(LITERATURE.run(campaign, selection))
        for _ in revisions(campaign):
            for _ in rounds(campaign):
                verdict = AUDIT.run(campaign, WRITING.run(campaign, *inputs))
            REVIEW.run(campaign, verdict)
        sign_off(campaign)
    return json.loads((campaign.folder / "result.json").read_text())


def run_campaign(folder, *study, settings=(), **spec):
    """Leaves the study in `folder/study` and the run in `folder/run`."""
    write_study(folder / "study", *study, **spec)
    with new_campaign(folder / "study", folder / "run", *settings) as campaign:
        return complete(campaign)


def score(outcome):
    assert outcome.status == "ok", (outcome.reason, outcome.logs)
    return outcome.metrics["score"]


def entries(run, kind):
    with closing(Ledger(run)) as ledger:
        return ledger.record.all(kind)


def result_of(run):
    return json.loads((run / "result.json").read_text())


def sandboxes(study):
    """The running sandboxes that can see a study's public data."""
    wardens = processes_with("/mnt/guest/boot.py")
    return [p for p in wardens if str(study) in " ".join(p.info["cmdline"])]


def pdf_text(run):
    pages = pypdfium2.PdfDocument(run / "paper" / "paper.pdf")
    return " ".join(" ".join(p.get_textpage().get_text_range() for p in pages).split())


def labwright(*arguments, cwd=None, command=LABWRIGHT, **environment):
    return subprocess.run(
        [command, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | environment,
        timeout=600,
        check=False,
    )


def eventually(condition, seconds=30, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause)
    return result


def processes_with(text):
    found = psutil.process_iter(["cmdline", "name"])
    return [p for p in found if text in " ".join(p.info["cmdline"] or [])]


def working_in(folder):
    return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(folder)]


def mlflow_runs(uri, run):
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    from mlflow import MlflowClient

    client = MlflowClient(uri)
    everything = client.search_runs([e.experiment_id for e in client.search_experiments()])
    (parent,) = [each for each in everything if each.info.run_name == run.name]
    inner = [r for r in everything if r.data.tags.get("mlflow.parentRunId") == parent.info.run_id]
    return client, parent, inner
