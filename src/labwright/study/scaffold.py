"""A working study to start from: the starter, or a copy of an example."""

import logging
import shlex
import subprocess
from importlib import resources
from pathlib import Path

from labwright.errors import InputError
from labwright.inputs import require_empty
from labwright.study.data import PREPARE, prepare_command
from labwright.study.tree import Tree

log = logging.getLogger(__name__)

STARTER = Path(__file__).resolve().parent / "templates" / "starter"
SOURCES = ("*.*", "program/*.*", f"data/{PREPARE}")


def kinds() -> dict[str, Path]:
    examples = Path(str(resources.files("labwright.examples"))).glob("*/study.yaml")
    return {"starter": STARTER} | {path.parent.name: path.parent for path in sorted(examples)}


def create_study(folder: Path, kind: str) -> list[str]:
    if not (source := kinds().get(kind)):
        raise InputError.at("--kind", kind, "there is no such kind", f"use {', '.join(kinds())}")
    require_empty(folder)
    paths = sorted(path for pattern in SOURCES for path in source.glob(pattern) if path.is_file())
    tree = Tree({path.relative_to(source).as_posix(): path.read_bytes() for path in paths})
    tree.write(folder)
    if (script := folder / "data" / PREPARE).exists():
        prepare(script)
    return list(tree.files)


def prepare(script: Path) -> None:
    log.info("Fetching the example's data with %s", script)
    command = prepare_command(script.parent)
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        remedy = f"the study is there; check the connection, then run `{shlex.join(command)}`"
        raise InputError.at(script, "", f"it failed:\n{done.stderr.strip()[-1500:]}", remedy)
