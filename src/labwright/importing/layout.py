"""The files of the study that stands for a task."""

import io
import json
import re
from dataclasses import asdict, dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import LiteralScalarString

from labwright.importing.task import PeerTask
from labwright.study.requirements import REQUIREMENTS
from labwright.study.spec import MAX_BACKGROUND
from labwright.study.tree import Files, Tree

WRAPPER = ("scoring.py", "runner.py", "seeded.py", "cascade.py")
EVALUATE = b'''"""Runs the imported task's own command, which wrapper/plan.json gives."""

from wrapper.scoring import evaluate

__all__ = ["evaluate"]
'''
# The other systems set no such limits, so these are generous.
LIMITS = {"memory_mb": 4096, "disk_mb": 2048, "processes": 1024, "exclusive": False}


@dataclass(frozen=True)
class Layout:
    task: PeerTask
    requirements: list[str]
    large: list[Path]
    uses_gpu: bool
    changes: dict[str, Any]
    """The user's own values for study.yaml."""
    metric: str = "combined_score"
    goal: str = "max"
    needs: list[str] = field(default_factory=list)
    """The scores that a program must have."""
    failed: dict[str, float] = field(default_factory=dict)
    """A score that means failure, by its name."""

    @property
    def links(self) -> dict[str, str]:
        """Each large part's mount."""
        return {path.name: re.sub(r"\W", "_", path.name)[:60] for path in self.large}

    def tree(self) -> Tree:
        plan = asdict(self.task.call) | {"links": self.links, "needs": self.needs}
        package = resources.files("labwright.importing")
        wrapper = {name: package.joinpath(name).read_bytes() for name in WRAPPER}
        wrapper["plan.json"] = json.dumps(plan | {"failed": self.failed}, indent=2).encode()
        files = {
            "study.yaml": as_yaml(self.spec()),
            "evaluate.py": EVALUATE,
            REQUIREMENTS: "".join(f"{line}\n" for line in self.requirements).encode(),
        }
        parts = {"program": self.task.program, "task": self.task.fixed, "wrapper": wrapper}
        return Tree(files | flattened(parts))

    def spec(self) -> dict[str, Any]:
        task, name = self.task, name_of(self.task.folder)
        direction = "higher" if self.goal == "max" else "lower"
        background = "".join(c for c in task.background if c.isprintable() or c == "\n").strip()
        values: dict[str, Any] = {
            "title": f"{name[:1].upper()}{name[1:]}: a task from {task.system}",
            "question": f"Can a change to the program for {name} give a {direction} {self.metric}?",
            "metric": {"name": self.metric, "goal": self.goal},
            "imported_from": task.system,
            "lacks": task.lacks,
            "editable": task.editable,
            "limits": {"seconds": task.seconds, **LIMITS, "gpus": "auto" if self.uses_gpu else 0},
            "mounts": {self.links[path.name]: str(path.resolve()) for path in self.large},
            "rules": task.rules,
            "background": LiteralScalarString(background[:MAX_BACKGROUND]),
        }
        for key, value in self.changes.items():
            values[key] = values.get(key, {}) | value if isinstance(value, dict) else value
        return {key: value for key, value in values.items() if value}


def flattened(folders: dict[str, Files]) -> Files:
    return {f"{top}/{name}": data for top, files in folders.items() for name, data in files.items()}


def name_of(folder: Path) -> str:
    """A folder such as hexagon_packing/11 is named by its parent too."""
    parts = folder.resolve().parts[-2 if folder.resolve().name.isdigit() else -1 :]
    return " ".join(re.split(r"[\W_]+", " ".join(parts))).strip() or "this task"


def as_yaml(values: dict[str, Any]) -> bytes:
    YAML().dump(values, file := io.BytesIO())
    return file.getvalue()
