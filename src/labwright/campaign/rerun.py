"""Asking for a step to be repeated."""

import difflib
from enum import StrEnum
from typing import Any

from labwright.campaign.final_evaluation import reopening_error
from labwright.errors import InputError
from labwright.ledger.outputs import Output
from labwright.ledger.record import Record
from labwright.settings import Settings

STEPS = [output.step for output in Output.__subclasses__()]
StepName = StrEnum("StepName", STEPS)  # type: ignore[misc]
# Settings that can change what is compared on the final split.
DECISIVE = {"seed", "direction", "drafting", "ideas", "probes", "control", "ablation", "final"}


def step_named(name: str) -> str:
    step = name.replace("-", "_")
    if step not in STEPS:
        guess = "".join(
            f"did you mean {near}? " for near in difflib.get_close_matches(step, STEPS, 1)
        )
        raise InputError.at("STEP", name, "there is no such step", f"{guess}Use {', '.join(STEPS)}")
    return step


def check_change(record: Record, settings: Settings, step: str | None, reopen: bool) -> None:
    """Refuses, before anything is spent or replaced, a change that needs another opening."""
    old = record.setup.settings
    if (old.agent == "tuner") != (settings.agent == "tuner"):
        problem = "a campaign cannot change between the tuner and agents"
        raise InputError.at("--set", "agent", problem, "start a new campaign")
    if record.openings and settings.autonomy == "screen":
        problem = "a screen leaves the final split sealed, and this campaign has opened it"
        raise InputError.at("--set", "autonomy", problem, "start a new campaign")
    if not record.openings or reopen:
        return
    # More money or ideas extend a search only when the search itself is repeated.
    searching = step in ("drafting", "exploration")
    budget = {
        "budget": True if searching else {"trials", "total", "hours"},
        "agents": {"baselines"},
    }
    decisive: dict[str, Any] = dict.fromkeys(DECISIVE, True) | budget
    before, after = (each.model_dump(include=decisive) for each in (old, settings))
    if changed := [name for name in before if before[name] != after[name]]:
        raise InputError(
            f"{', '.join(changed)} would change. {reopening_error(step or 'exploration')}"
        )
