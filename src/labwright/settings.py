"""A campaign's settings: defaults, then a preset or file, then `--set`."""

import os
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from labwright.errors import InputError
from labwright.inputs import Input, read_mapping, validate


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Budget(Input):
    trials: int = Field(default=60, ge=0, le=1_000_000)
    """Search trials. The control arm's come on top."""
    hours: float | None = Field(default=None, gt=0)
    """Time for all steps. The final evaluation's share is reserved first."""
    usd: float | None = Field(default=None, ge=0)
    """Money for models. The tuner spends none."""


class Drafting(Input):
    seeds: int = Field(default=5, ge=2, le=1000)
    """Seeds on which the baseline's noise is measured."""


class Control(Input):
    share: float = Field(default=1.0, ge=0, le=1)
    """The control arm's trials, as a share of the search's."""


class Ablation(Input):
    max: int = Field(default=6, ge=0, le=100)
    """The most changes to revert, largest first."""
    seeds: int = Field(default=2, ge=1, le=1000)
    """Search trials for each reverted change."""


class Final(Input):
    seeds: int | None = Field(default=None, ge=2, le=10_000)
    """Final seeds. Planned from the measured noise unless given."""
    max_seeds: int = Field(default=30, ge=2, le=10_000)
    """The most seeds that the plan may ask for."""


class Replay(Input):
    trials: int = Field(default=3, ge=1, le=100)
    """Search trials to run again before the audit."""


class Paper(Input):
    author: str = Field(default="", max_length=300)
    """Printed under the title."""


class Settings(Input):
    seed: int = Field(default=0, ge=0)
    """Decides every seed of the campaign."""
    agent: Literal["tuner"] = "tuner"
    """What proposes new programs."""
    workers: int = Field(default_factory=lambda: min(usable_cores(), 8), ge=1, le=256)
    """Trials that run at once."""
    sandbox: Literal["auto", "bubblewrap", "docker", "none"] = "auto"
    """`auto` takes the first of the others that works."""
    image: str = "labwright-sandbox"
    """The Docker sandbox's image."""
    budget: Budget = Budget()
    drafting: Drafting = Drafting()
    control: Control = Control()
    ablation: Ablation = Ablation()
    final: Final = Final()
    replay: Replay = Replay()
    paper: Paper = Paper()


def load_settings(
    config: str | None = None, assignments: Sequence[str] = (), base: Settings | None = None
) -> Settings:
    settings = base or Settings()
    if config:
        path = find_config(config)
        settings = validate(Settings, merge(settings.model_dump(), read_mapping(path)), path)
    for assignment in assignments:
        change = parse_assignment(assignment)
        settings = validate(Settings, merge(settings.model_dump(), change), "--set")
    return settings


def find_config(name: str) -> Path:
    folder = Path(str(resources.files("labwright.configs")))
    presets = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    if Path(name).is_file():
        return Path(name)
    if name in presets:
        return presets[name]
    remedy = f"give a YAML file, or one of the presets {', '.join(presets)}"
    raise InputError.at("--config", name, "there is no such file or preset", remedy)


def parse_assignment(assignment: str) -> dict[str, Any]:
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        raise InputError.at("--set", assignment, "it is not key=value", "write budget.trials=40")
    # Values stay text, which validation turns into each field's own type.
    return {key.strip(): None if text == "null" else text}


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for dotted, change in changes.items():
        key, _, rest = str(dotted).partition(".")
        value = {rest: change} if rest else change
        both = isinstance(merged.get(key), dict) and isinstance(value, dict)
        merged[key] = merge(merged[key], value) if both else value
    return merged
