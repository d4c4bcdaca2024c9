"""Tasks of OpenEvolve and ShinkaEvolve: one file to evolve, and an evaluator that loads it."""

import ast
import json
from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import BaseModel, Field

from labwright.errors import InputError
from labwright.importing.files import clean
from labwright.importing.task import SEEDED, Call, PeerTask
from labwright.inputs import read_mapping, validate
from labwright.study.editable import has_blocks
from labwright.study.tree import Files, Tree

SETTINGS = (".yaml", ".yml", ".json", ".md")


class EvaluatorConfig(BaseModel):
    """The defaults are OpenEvolve's."""

    timeout: float = Field(default=300, gt=0)
    cascade_evaluation: bool = True
    cascade_thresholds: list[float] = [0.5, 0.75, 0.9]


class PromptConfig(BaseModel):
    system_message: str | None = None


class Config(BaseModel):
    evaluator: EvaluatorConfig = EvaluatorConfig()
    prompt: PromptConfig = PromptConfig()


def read_openevolve(folder: Path, files: Files) -> PeerTask:
    entry = find_program(folder, files, "initial_program")
    configs = sorted(
        name for name in files if fnmatchcase(name, "config*.y*ml") and "/" not in name
    )
    config = Config()
    if configs:
        config = validate(Config, read_mapping(folder / configs[0]), folder / configs[0])
    thresholds = (
        config.evaluator.cascade_thresholds if config.evaluator.cascade_evaluation else None
    )
    # Each stage has the whole timeout.
    stages = files["evaluator.py"].count(b"def evaluate_stage") if thresholds else 0
    # Under a new name, as in OpenEvolve, so that an import by name cannot find the original.
    program = f"program/candidate{Path(entry).suffix}"
    arguments = ["evaluator.py", f"{{work}}/{program}", "{work}/results", json.dumps(thresholds)]
    command = [*SEEDED, "{wrapper}/cascade.py", *arguments]
    return PeerTask(
        system="OpenEvolve",
        folder=folder,
        program={entry: clean(files[entry])},
        entry=entry,
        editable=[entry],
        fixed=without_unread(files, configs, "evaluator.py"),
        evaluator="evaluator.py",
        call=Call(command, ["metrics.json"], copies={f"program/{entry}": program}),
        background=config.prompt.system_message or "",
        seconds=config.evaluator.timeout * max(1, stages),
    )


def read_shinka(folder: Path, files: Files) -> PeerTask:
    entry = find_program(folder, files, "initial")
    program = f"program/main{Path(entry).suffix}"
    flags = ["--program_path", f"{{work}}/{program}", "--results_dir", "{work}/results"]
    return PeerTask(
        system="ShinkaEvolve",
        folder=folder,
        program={entry: clean(files[entry])},
        entry=entry,
        editable=[entry],
        fixed=files,
        evaluator="evaluate.py",
        call=Call(
            [*SEEDED, "{work}/task/evaluate.py", *flags],
            ["metrics.json", "correct.json"],
            copies={f"program/{entry}": program},
        ),
        background=system_message(files),
    )


def find_program(folder: Path, files: Files, stem: str) -> str:
    """Both systems take any name on their command line, so the usual one is only tried first."""
    code = [name for name in files if "/" not in name and not name.endswith(SETTINGS)]
    options = (
        [name for name in code if Path(name).stem == stem]
        or [name for name in code if name.startswith("init")]
        or [name for name in code if has_blocks(files[name]) and not name.startswith("best_")]
    )
    if len(options) == 1:
        return options[0]
    problem = f"the program could be any of {', '.join(options)}" if options else "it is missing"
    remedy = f"keep the program in one file, and call that alone {stem}, with its extension"
    raise InputError.at(folder / f"{stem}.*", "", problem, remedy)


def without_unread(files: Files, configs: list[str], evaluator: str) -> Files:
    """A config may hold an API key, so it is copied only for an evaluator that names it."""
    unread = [name for name in configs if name.encode() not in files[evaluator]]
    return {name: content for name, content in files.items() if name not in unread}


def system_message(files: Files) -> str:
    """From the script that starts a ShinkaEvolve run, which is read and never run."""
    scripts = Tree({name: code for name, code in files.items() if name.startswith("run_")})
    for node in scripts.syntax():
        name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else None
        name = name or getattr(node, "arg", None) or ""
        text = getattr(getattr(node, "value", None), "value", None)
        if name.lower().endswith("task_sys_msg") and isinstance(text, str):
            return text
    return ""
