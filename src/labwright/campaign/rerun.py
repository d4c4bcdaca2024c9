"""Asking for a step to be repeated."""

import difflib

from labwright.campaign.final_evaluation import reopening_error
from labwright.errors import InputError
from labwright.ledger.entries import Opening
from labwright.ledger.outputs import Output
from labwright.ledger.record import Record
from labwright.settings import Settings

STEPS = [output.step for output in Output.__subclasses__()]
# Settings that can change what is compared on the final split.
DECISIVE = {"seed", "agent", "drafting", "control", "ablation", "final"}


def step_named(name: str) -> str:
    step = name.replace("-", "_")
    if step not in STEPS:
        guess = "".join(
            f"did you mean {near}? " for near in difflib.get_close_matches(step, STEPS, 1)
        )
        raise InputError.at("STEP", name, "there is no such step", f"{guess}Use {', '.join(STEPS)}")
    return step


def check_change(record: Record, settings: Settings, step: str, reopen: bool) -> None:
    """Refuses, before anything is spent or replaced, a change that needs another opening."""
    if not record.all(Opening) or reopen:
        return
    before, after = (
        (each.model_dump(include=DECISIVE), each.budget.trials, each.budget.hours)
        for each in (record.setup.settings, settings)
    )
    if before != after:
        raise reopening_error(step)
