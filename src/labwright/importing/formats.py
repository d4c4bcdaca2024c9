"""Tells whose task a folder holds, by its files."""

from collections.abc import Callable
from pathlib import Path

from labwright.errors import InputError
from labwright.importing import agentic, evolvers, scientists
from labwright.importing.task import PeerTask
from labwright.study.tree import Files, is_clutter

Reader = Callable[[Path, Files], PeerTask]

# The first that matches. Some formats have another's files too.
FORMATS: dict[tuple[str, ...], Reader] = {
    ("evaluate.py", "program_0/program_spec.toml"): agentic.read_task,
    ("evaluate.py", "initial.*"): evolvers.read_shinka,
    ("evaluator.py",): evolvers.read_openevolve,
    ("experiment.py", "launcher.sh"): scientists.read_internagent,
    ("experiment.py",): scientists.read_ai_scientist,
    ("evaluate.py", "init*"): evolvers.read_shinka,
}


def reader_of(folder: Path) -> Reader | None:
    found = (read for marks, read in FORMATS.items() if all(any(folder.glob(m)) for m in marks))
    return next(found, None)


def find_reader(folder: Path) -> Reader:
    if not folder.is_dir():
        raise InputError.at(folder, "", "there is no such folder", "give a task's folder")
    if (folder / "study.yaml").exists():
        raise InputError.at(folder, "", "it is a study already", "use it with `labwright run`")
    if reader := reader_of(folder):
        return reader
    inner = sorted([*folder.glob("*/"), *folder.glob("*/*/")])
    tasks = [str(p.relative_to(folder)) for p in inner if not is_clutter(p) and reader_of(p)]
    remedy = (
        f"give one of the tasks in it: {', '.join(tasks[:40])}"
        if tasks
        else "give a folder with evaluator.py and initial_program.* (OpenEvolve), evaluate.py and "
        "initial.* (ShinkaEvolve), evaluate.py and program_0/ (the Agentic Scientist), or "
        "experiment.py (the AI Scientist; with launcher.sh, InternAgent)"
    )
    raise InputError.at(folder, "", "it holds no task of a known format", remedy)
