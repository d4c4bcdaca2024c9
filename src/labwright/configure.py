"""Reads the user's settings: defaults, then a preset or file, then `--set`."""

from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from labwright.errors import InputError
from labwright.inputs import read_mapping
from labwright.settings import Settings


def load_settings(
    config: str | None = None, assignments: Sequence[str] = (), base: Settings | None = None
) -> Settings:
    settings = base or Settings()
    if config:
        path = find_config(config)
        if not (changes := read_mapping(path)):
            raise InputError.at(path, "", "it sets nothing", "fill it in, or leave --config out")
        settings = settings.changed(changes, path)
    for assignment in assignments:
        settings = settings.changed(parse_assignment(assignment), "--set")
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
