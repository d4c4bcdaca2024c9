"""Tasks of the AI Scientist and InternAgent: an experiment that reports its own scores."""

from dataclasses import replace
from pathlib import Path

from labwright.importing.files import clean
from labwright.importing.task import SEEDED, Call, PeerTask
from labwright.inputs import read_json_object
from labwright.study.tree import Files

EXPERIMENT = "experiment.py"
LAUNCHER = "launcher.sh"
OUT = "run_1"
FOR_THEIR_AGENTS = ("prompt.json", "ideas.json", "seed_ideas.json", "plot.py")


def read_ai_scientist(folder: Path, files: Files) -> PeerTask:
    path, remedy = folder / "prompt.json", 'write it as {"task_description": "..."}'
    prompt = read_json_object(path, remedy) if path.exists() else {}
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
