"""Which of a task's numbers to improve, and in which direction."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from labwright.errors import InputError
from labwright.importing.task import COMBINED, PeerTask

GOALS = ["max", "min"]

Ask = Callable[[str, list[str]], str]
"""Puts a question with its possible answers to a person."""


@dataclass(frozen=True)
class Wish:
    """What the user has said, and a way to ask for the rest if someone is there."""

    metric: str | None = None
    goal: str | None = None
    ask: Ask | None = None

    def __post_init__(self) -> None:
        if self.goal not in (None, *GOALS):
            raise InputError.at("--goal", str(self.goal), "it is no direction", "use max or min")

    def settled(self, task: PeerTask, names: list[str]) -> "Wish":
        metric = matching(self.metric or COMBINED, names)
        if self.metric and not metric:
            problem = f"the task has no one metric of this name. It reports: {', '.join(names)}"
            raise InputError.at("--metric", self.metric, problem, "give one of those")
        if not metric and len(names) == 1:
            metric = names[0]
        if not metric and self.ask:
            metric = self.ask("Which metric should improve?", names)
        goal = self.goal or ("max" if metric and metric.endswith(COMBINED) else None)
        if metric and not goal and self.ask:
            goal = self.ask(f"Should {metric} be high (max) or low (min)?", GOALS)
        if not (metric and goal):
            unknown = f"whether {metric} should rise or fall" if metric else "what to improve"
            problem = f"the task does not say {unknown}. It reports: {', '.join(names)}"
            flags = f"--metric {shlex.quote(metric or 'NAME')} --goal {goal or 'max|min'}"
            raise InputError.at(task.folder, "", problem, f"add {flags}")
        return Wish(metric, goal)


def matching(wanted: str, names: list[str]) -> str | None:
    """A name may be given without the keys above it, or with them, joined by / or by dots."""
    if wanted in names:
        return wanted

    def parts(name: str) -> list[str]:
        return [part for part in re.split("[/.]", name) if part != "means"]

    asked = parts(wanted)
    # With one data set, the metrics do not carry its name.
    shortened = [name for name in names if parts(name)[-len(asked) :] == asked]
    found = shortened or [name for name in names if parts(name) == asked[1:]]
    return found[0] if len(found) == 1 else None
