"""`new` and `evaluate`."""

import shlex
from contextlib import closing
from pathlib import Path

from labwright.campaign.checks import checked_study
from labwright.campaign.vetting import vet
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.sandbox.choose import trial_sandbox
from labwright.search.suspicions import hints
from labwright.study.load import load_program
from labwright.study.scaffold import create_study
from labwright.trials.executor import LocalExecutor
from labwright.trials.outcome import Outcome


def new(terminal: Terminal, folder: Path, kind: str) -> None:
    files = create_study(folder, kind)
    terminal.say(f"Made a working study in {folder}: {', '.join(files)}")
    terminal.say("Edit it to ask your own question, then:")
    for command in ("evaluate", "run"):
        terminal.say(f"  labwright {command} {shlex.quote(str(folder))}", "bold")
    terminal.answer({"study": str(folder), "files": files})


def evaluate(
    terminal: Terminal, folder: Path, program: Path | None, seed: int, assignments: list[str]
) -> None:
    settings = load_settings(None, assignments)
    study = checked_study(folder)
    tree = load_program(program, study.commands_only) if program else study.baseline
    sandbox = trial_sandbox(settings.sandbox, settings.image, study.spec.image)
    with closing(LocalExecutor(study, sandbox, workers=1)) as executor:
        outcome = vet(study, executor, tree, seed, settings.probes)
    for side, text in outcome.logs.items():
        terminal.err.print(f"The {side} printed:\n{text.rstrip()}", style="dim")
    if outcome.mistake:
        remedy = "return a dict with a number, or one number an item, for each metric and guard"
        raise InputError.at(folder / "evaluate.py", "evaluate", str(outcome.reason), remedy)
    show(terminal, outcome, hints(tree, study.baseline))


def show(terminal: Terminal, outcome: Outcome, doubts: list[str]) -> None:
    ok = outcome.status == "ok"
    detail = f" in {outcome.seconds:.2f} s" if ok else f": {outcome.reason}"
    terminal.say(outcome.status + detail, "green" if ok else "red")
    for name, value in outcome.metrics.items():
        terminal.say(f"  {name}: {value:.6g}")
    for doubt in doubts:
        terminal.say(f"For a person or an inspector to weigh: {doubt}", "yellow")
    result = outcome.model_dump(include={"status", "metrics", "reason", "seconds"})
    terminal.answer(result | {"doubts": doubts}, ok)
