"""A task's files: the small ones are copied, and the large ones are read where they lie."""

import re
from codecs import BOM_UTF8
from pathlib import Path

from labwright.guest.workspace import MAX_BYTES, MAX_FILES
from labwright.study.tree import Files, is_clutter, is_study_or_run, read_tree, walk

# What the systems leave beside a task when they run.
RESULTS = re.compile(r"run_\d+|openevolve_output|latex|.*\.ipynb")
LARGE_BYTES = MAX_BYTES // 5
MANY_FILES = MAX_FILES // 5


def is_left_out(path: Path) -> bool:
    return is_clutter(path) or is_study_or_run(path) or bool(RESULTS.fullmatch(path.name))


def is_large(path: Path) -> bool:
    files = list(walk(path)) if path.is_dir() and not path.is_symlink() else [path]
    return len(files) > MANY_FILES or sum(file.lstat().st_size for file in files) > LARGE_BYTES


def large_parts(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if not is_left_out(path) and is_large(path)]


def read_files(folder: Path, large: list[Path]) -> Files:
    files = read_tree(folder, lambda path: path in large or is_left_out(path)).files
    return {name: clean(data) if name.endswith(".sh") else data for name, data in files.items()}


def clean(text: bytes) -> bytes:
    """Shells and some compilers misread what Windows editors save."""
    return text.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
