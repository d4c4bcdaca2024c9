"""A study's data and mounts: found and checked where they lie, never copied."""

import difflib
import itertools
import logging
import os
import shlex
import sys
from pathlib import Path

from labwright.errors import InputError
from labwright.guest.workspace import MOUNT
from labwright.home import home
from labwright.study.tree import is_clutter, walk

log = logging.getLogger(__name__)

FEW_FILES = 5
PREPARE = "prepare.py"
SPLITS = ("public", "search", "final")


def find_data(study: Path, mounts: dict[str, str]) -> dict[str, Path]:
    """The splits that have files, and each mount under its name after MOUNT."""
    splits = find_splits(study / "data")
    return splits | {MOUNT + name: find_mount(study, name, mounts[name], splits) for name in mounts}


def mounted(data: dict[str, Path]) -> dict[str, Path]:
    return {name: path for name, path in data.items() if name.startswith(MOUNT)}


def find_mount(study: Path, name: str, given: str, splits: dict[str, Path]) -> Path:
    def refusal(problem: str, remedy: str) -> InputError:
        return InputError.at(study / "study.yaml", f"mounts.{name}", problem, remedy)

    path = (study / os.path.expanduser(given)).resolve()  # noqa: PTH111 (Path's can raise.)
    if not path.is_dir() and not path.is_file():
        remedy = "give a folder or a file, by its full path or from the study's folder"
        raise refusal(f"there is nothing at {path}", remedy)
    tests = {f"data/{split}": splits[split] for split in ("search", "final") if split in splits}
    secrets = {"the evaluator": study.resolve() / "evaluate.py", **tests}
    for what, secret in (secrets | {"Labwright's own state": home("")}).items():
        if secret.is_relative_to(path) or (what in tests and path.is_relative_to(secret)):
            raise refusal(f"it would show {what} to every program", "mount another folder")
    if not data_files(path):
        raise refusal(f"{path} is empty", "put the files there, or mount their disk")
    return path


def find_splits(root: Path) -> dict[str, Path]:
    data = {}
    for path in sorted(root.iterdir()) if root.is_dir() else []:
        if path.name in SPLITS and path.is_dir():
            if data_files(path):
                data[path.name] = path.resolve()
        elif not is_clutter(path) and path.suffix not in (".md", ".py"):
            guess = difflib.get_close_matches(path.name.lower(), SPLITS, 1)
            hint = f"did you mean the folder data/{guess[0]}? If not, " if guess else ""
            remedy = f"{hint}move it into data/public, data/search or data/final"
            raise InputError.at(path, "", "no trial could read it", remedy)
    if not data and (root / PREPARE).exists():
        remedy = f"run `{shlex.join(prepare_command(root))}`"
        raise InputError.at(root, "", "the study's data has not been made yet", remedy)
    check_splits(root, data)
    return data


def prepare_command(root: Path) -> list[str]:
    return [sys.executable, "-m", "uv", "run", "--quiet", "--script", str(root / PREPARE)]


def check_splits(root: Path, data: dict[str, Path]) -> None:
    for have, lack in itertools.permutations(("search", "final")):
        if have in data and lack not in data:
            problem = f"it is missing or empty, though data/{have} has files"
            raise InputError.at(root / lack, "", problem, "divide the test items between the two")
    for inner, outer in itertools.permutations(data, 2):
        if data[inner].is_relative_to(data[outer]):
            problem = f"it lies inside data/{outer}"
            raise InputError.at(root / inner, "", problem, "give each split a folder of its own")
    for name, folder in data.items():
        if root.parent.resolve().is_relative_to(folder):
            problem = "it holds the study itself"
            raise InputError.at(root / name, "", problem, "link to a folder of data alone")


def compare_names(data: dict[str, Path]) -> None:
    """An evaluator that opens a file by its name would fail only after the whole search."""
    if "final" not in data:
        return
    search, final = (
        {
            path.name.replace(split, "SPLIT")
            for path in data[split].iterdir()
            if not is_clutter(path)
        }
        for split in ("search", "final")
    )
    if len(search) <= FEW_FILES and (missing := ", ".join(sorted(search - final))):
        log.warning(
            "data/final has no %s, as data/search does. Can evaluate.py read both?", missing
        )


def data_files(folder: Path) -> list[Path]:
    files = [folder] if folder.is_file() else list(walk(folder))
    for path in files:
        inside = not path.is_symlink() or (
            not path.readlink().is_absolute() and path.resolve().is_relative_to(folder.resolve())
        )
        if not inside or not path.is_file():
            remedy = (
                "use a copy or a hard link, or give the folder that holds the link's target too"
            )
            raise InputError.at(path, "", "a sandbox cannot open this link or special file", remedy)
    return files
