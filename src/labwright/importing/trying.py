"""Runs a task's programs in a sandbox, to see what it reports or why it cannot run here."""

import json
import re
from dataclasses import dataclass, replace

from labwright.errors import InputError
from labwright.importing import scoring
from labwright.importing.task import PeerTask
from labwright.sandbox.base import Sandbox
from labwright.study.load import Study
from labwright.study.tree import Tree
from labwright.trials.alone import run_alone

REPORTER = """from wrapper.scoring import run_task
import json

def evaluate(trial):
    trial.save("report.json", json.dumps(run_task(trial, {outputs!r})))
    return {{{metric!r}: 0}}
"""
NEEDS_GPU = "it needs a GPU", "import it on a machine with an NVIDIA GPU"
NO_GPU = r"not compiled with CUDA|no NVIDIA driver|No CUDA GPUs|libcuda\.so"
NO_NETWORK = (
    r"name resolution|Network is unreachable|Name or service not known|Connection ?Error"
    r"|couldn't (?:reach|connect)|Connection refused|API_KEY"
)
NO_COMMAND = (
    r"No such file or directory: '([\w+-]+)'|(?:tool|command) not found: ([\w+-]+)"
    r"|([\w+-]+)(?::|: command|`| executable| compiler) not found"
)
# The first that matches the trial's output: what the task needs, and the remedy.
CAUSES = {
    r"passed (limits\.\w+)": ("it passed {}", "raise that with --set {}=NUMBER"),
    NO_GPU: NEEDS_GPU,
    NO_NETWORK: (
        "it needs the network or a service's key, and trials have neither",
        "put what it downloads in the task's folder. A task that calls a service cannot be used",
    ),
    r"No module named '(\w+)": (
        "it imports {}, which is not installed",
        "list its package in the task's requirements.txt, or put the module in the task's folder",
    ),
    r"was removed in the NumPy 2": (
        "it was written for NumPy 1",
        "put numpy<2 in the task's requirements.txt, or change the line that the error names",
    ),
    NO_COMMAND: (
        "it needs {}, which the sandbox lacks",
        "if that is a command, install it in /usr/bin or /usr/local/bin, and not in a home folder",
    ),
    r"No such file or directory: '([^'\n]+)'": (
        "it reads {}, which the sandbox lacks",
        "put the file in the task's folder, and have the task read it there",
    ),
}


@dataclass(frozen=True)
class Tried:
    scores: dict[str, float]
    failure: str | None
    """How the trial ended, or what the task's evaluator said, if that was a failure."""
    log: str


def try_program(task: PeerTask, study: Study, sandbox: Sandbox, program: Tree) -> Tried:
    reporter = REPORTER.format(outputs=task.call.outputs, metric=study.spec.metric.name)
    evaluator = Tree(study.evaluator.files | {"evaluate.py": reporter.encode()})
    outcome = run_alone(replace(study, evaluator=evaluator), sandbox, program)
    log = "".join(outcome.logs.values())
    if outcome.status != "ok":
        return Tried({}, f"{outcome.status}: {outcome.reason}", log)
    report = json.loads(outcome.saved["report.json"])
    return Tried(scoring.scores_in(report), scoring.complaint(report, task.call.outputs), log)


def refusal(task: PeerTask, failure: str, log: str) -> InputError:
    problem = "the baseline fails"
    remedy = f"see that it runs with {task.system}, on the files in its own folder and no network"
    for pattern, (need, cure) in CAUSES.items():
        if match := re.search(pattern, f"{failure}\n{log}", re.IGNORECASE):
            name = next(filter(None, match.groups()), "")
            problem, remedy = f"{problem}: {need.format(name)}", cure.format(name)
            break
    details = f"{failure[:500]}\n{log[-1500:]}".strip()
    return InputError.at(task.folder, "", f"{problem}.\n{details}", remedy)
