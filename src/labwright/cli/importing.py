"""`import`."""

import shlex
import sys
from pathlib import Path
from typing import Any

from rich.prompt import Prompt
from rich.text import Text

from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.importing.convert import Imported, import_task
from labwright.importing.metrics import Wish
from labwright.inputs import parse_yaml
from labwright.sandbox.choose import choose_sandbox

OF_THE_STUDY = ("limits", "env", "mounts")


def run(
    terminal: Terminal,
    path: Path,
    out: Path,
    metric: str | None,
    goal: str | None,
    assignments: list[str],
) -> None:
    def ask(question: str, choices: list[str]) -> str:
        try:
            return Prompt.ask(Text(question), choices=choices, console=terminal.err)
        except EOFError:
            return ""

    wish = Wish(metric, goal, ask if sys.stdin.isatty() and not terminal.as_json else None)
    changes, rest = divide(assignments)
    settings = load_settings(None, rest)
    sandbox = choose_sandbox(settings.sandbox, settings.image)
    show(terminal, import_task(path, out, sandbox, wish, changes), out)


def divide(assignments: list[str]) -> tuple[dict[str, Any], list[str]]:
    """Those for study.yaml, as its values, and those that are settings."""
    changes: dict[str, Any] = {}
    rest = []
    for assignment in assignments:
        key, _, text = assignment.partition("=")
        group, _, name = key.partition(".")
        if group in OF_THE_STUDY and name:
            value = parse_yaml(text, "--set") if group == "limits" else text
            value = str(Path(text).expanduser().resolve()) if group == "mounts" else value
            changes.setdefault(group, {})[name] = value
        else:
            rest.append(assignment)
    return changes, rest


def show(terminal: Terminal, imported: Imported, out: Path) -> None:
    spec, metric = imported.spec, imported.spec.metric
    terminal.say(f"Made the study {out} from a task for {spec.imported_from}.")
    score = imported.scores[metric.name]
    terminal.say(f"The baseline's {metric.name} is {score:.6g} (goal: {metric.goal}).", "green")
    terminal.say("It lacks guarantees that a full study has, and its paper will say so:")
    for sentence in spec.lacking.values():
        terminal.say(f"  {sentence}", "yellow")
    terminal.say(
        "It has no knobs, so a campaign without an agent only measures the baseline. Next:"
    )
    for command in ("evaluate {}", "run {} --set agent=NAME --set model=PROVIDER:NAME"):
        terminal.say(f"  labwright {command.format(shlex.quote(str(out)))}", "bold")
    about = {"study": str(out), "imported_from": spec.imported_from}
    choice = {"metric": metric.name, "goal": metric.goal, "metrics": imported.scores}
    terminal.answer(about | choice | {"lacks": spec.lacking})
