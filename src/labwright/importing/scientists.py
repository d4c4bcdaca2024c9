"""Tasks of the AI Scientist and InternAgent: an experiment that reports its own scores."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from labwright.errors import InputError
from labwright.importing.files import clean
from labwright.importing.task import SEEDED, Call, PeerTask
from labwright.inputs import read_text
from labwright.study.tree import Files

EXPERIMENT = "experiment.py"
LAUNCHER = "launcher.sh"
OUT = "run_1"
FOR_THEIR_AGENTS = ("prompt.json", "ideas.json", "seed_ideas.json", "plot.py")


def read_ai_scientist(folder: Path, files: Files) -> PeerTask:
    prompt = read_prompt(folder / "prompt.json")
    program = {name: data for name, data in files.items() if name not in FOR_THEIR_AGENTS}
    constraints = prompt.get("constraints") or []
    return PeerTask(
        system="the AI Scientist",
        folder=folder,
        program=program | {EXPERIMENT: clean(files[EXPERIMENT])},
        entry=EXPERIMENT,
        editable=[EXPERIMENT],
        fixed={},
        evaluator=None,
        call=call_of([*SEEDED, EXPERIMENT, f"--out_dir={OUT}"]),
        background="\n\n".join(
            str(prompt.get(k) or "") for k in ("task_description", "background")
        ),
        rules=list(map(str, constraints if isinstance(constraints, list) else [constraints])),
    )


def read_internagent(folder: Path, files: Files) -> PeerTask:
    return replace(
        read_ai_scientist(folder, files),
        system="InternAgent",
        fixed={LAUNCHER: files[LAUNCHER]},
        call=call_of(["bash", LAUNCHER, OUT]),
    )


def call_of(command: list[str]) -> Call:
    return Call(command, ["final_info.json"], results=f"task/{OUT}", place="task")


def read_prompt(path: Path) -> dict[str, Any]:
    remedy = 'write it as {"task_description": "..."}'
    try:
        prompt = json.loads(read_text(path)) if path.exists() else {}
    except json.JSONDecodeError as error:
        raise InputError.at(path, f"line {error.lineno}", error.msg, remedy) from None
    if not isinstance(prompt, dict):
        raise InputError.at(path, "", "it is not a JSON object", remedy)
    return prompt
