"""Tasks of the Agentic Scientist: a folder of code, and an evaluator that runs it."""

import re
import tomllib
from pathlib import Path, PurePosixPath

from labwright.errors import InputError
from labwright.importing.task import SEEDED, Call, PeerTask
from labwright.inputs import as_text, read_text
from labwright.study.tree import Files

SPEC = "program_0/program_spec.toml"
SOURCE = "program_0/src/"
CONSTRAINTS = re.compile(r"^#+ *constraints *\n(.*?)(?=^#|\Z)", re.I | re.M | re.S)


def read_task(folder: Path, files: Files) -> PeerTask:
    program = {n.removeprefix(SOURCE): data for n, data in files.items() if n.startswith(SOURCE)}
    entry, text = entrypoint(folder / SPEC, program), as_text(files.get("task.md", b""))
    flags = ["--program_path", f"{{work}}/program_1/src/{entry}", "--results_dir", "{work}/results"]
    return PeerTask(
        system="the Agentic Scientist",
        folder=folder,
        program=program,
        entry=entry,
        editable=["*"],
        # Its final evaluator is meant to be unseen, and programs can read all that is here.
        fixed={name: data for name, data in files.items() if name != "evaluate_final.py"},
        evaluator="evaluate.py",
        call=Call(
            [*SEEDED, "{work}/task/evaluate.py", *flags],
            ["metrics.json", "correct.json"],
            place="program_1/src",
            copies={f"task/{SPEC}": "program_1/program_spec.toml"},
        ),
        background=text,
        rules=constraints(text),
    )


def entrypoint(path: Path, program: Files) -> str:
    remedy = f'under [entrypoint], write path = "NAME" for a file in {SOURCE}'
    try:
        entry = str(PurePosixPath(tomllib.loads(read_text(path))["entrypoint"]["path"]))
    except tomllib.TOMLDecodeError as error:
        raise InputError.at(path, "", str(error), "correct the TOML") from None
    except (KeyError, TypeError):
        raise InputError.at(path, "entrypoint.path", "it is missing", remedy) from None
    if entry not in program:
        raise InputError.at(path, "entrypoint.path", f"there is no {SOURCE}{entry}", remedy)
    return entry


def constraints(text: str) -> list[str]:
    """Not the rubrics, which are also about scores, and so cannot be judged from code."""
    section = "".join(CONSTRAINTS.findall(text))
    items = re.split(r"^(?:[-*]|\d+\.) ", section, flags=re.M)
    return [" ".join(item.split()) for item in items if item.strip()]
