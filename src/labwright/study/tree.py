"""A tree of files, identified by its content: a program, or an evaluator with its helpers."""

import ast
import contextlib
import json
import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from labwright.errors import InputError
from labwright.guest.workspace import MAX_BYTES, MAX_FILES, unpack
from labwright.hashing import hash_bytes, hash_values
from labwright.study.diffs import diff
from labwright.study.spec import Params

Files = dict[str, bytes]

PARAMS = "params.json"
MAX_DEPTH = 100
CLUTTER = ("__pycache__", "Thumbs.db", "desktop.ini", "__MACOSX")


@dataclass(frozen=True)
class Tree:
    files: Files

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {name: hash_bytes(content) for name, content in sorted(self.files.items())}

    @cached_property
    def hash(self) -> str:
        return hash_values(self.hashes)

    @property
    def params(self) -> Params:
        return dict(json.loads(self.files.get(PARAMS, b"{}")))

    def with_params(self, changes: Params) -> "Tree":
        params = self.params | changes
        if params == self.params:
            return self
        text = json.dumps(params, indent=2, ensure_ascii=False) + "\n"
        return Tree(self.files | {PARAMS: text.encode()})

    def apart_from(self, other: "Tree") -> "Tree":
        """Its files that the other lacks, or has in another form."""
        return Tree({n: data for n, data in self.files.items() if data != other.files.get(n)})

    def syntax(self) -> Iterator[ast.AST]:
        """Every node of its Python files. A trial reports one that does not parse."""
        for name, source in self.files.items():
            with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                yield from ast.walk(ast.parse(source)) if name.endswith(".py") else ()

    def write(self, folder: Path) -> None:
        unpack(self.files, folder)

    def replace_in(self, folder: Path) -> None:
        """Each top-level file whole or not at all, since others may be reading it."""
        for name, content in self.files.items():
            (draft := folder / f".{name}").write_bytes(content)
            draft.replace(folder / name)

    def patch_from(self, old: "Tree") -> bytes:
        """A unified diff, for `git apply` or `patch -p1` in the program's folder."""
        names = sorted(old.files | self.files)
        changed = (name for name in names if old.files.get(name) != self.files.get(name))
        return b"".join(
            line
            for name in changed
            for line in diff(name, old.files.get(name), self.files.get(name))
        )


def is_clutter(path: Path) -> bool:
    """What tools leave in a folder. Hidden files count, since secrets live in them."""
    return path.name.startswith(".") or path.name in CLUTTER or (path / "pyvenv.cfg").exists()


def is_study_or_run(path: Path) -> bool:
    """They may lie in the folder that they were made from."""
    return any((path / name).exists() for name in ("study.yaml", "ledger.db"))


def walk(folder: Path, skip: Callable[[Path], bool] = is_clutter, depth: int = 0) -> Iterator[Path]:
    """Everything but folders, in order, without following links."""
    if depth > MAX_DEPTH:
        problem = f"it has folders nested over {MAX_DEPTH} deep"
        raise InputError.at(folder.parents[MAX_DEPTH - 1], "", problem, "flatten or remove them")
    for path in sorted(folder.iterdir()):
        if skip(path):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from walk(path, skip, depth + 1)
        else:
            yield path


def name_of(path: Path, folder: Path) -> str:
    name = path.relative_to(folder).as_posix()
    if (shown := os.fsencode(name).decode(errors="replace")) != name:
        raise InputError.at(folder / shown, "", "its name is not UTF-8", "rename it")
    return name


def read_tree(folder: Path, skip: Callable[[Path], bool] = is_clutter) -> Tree:
    files: dict[str, bytes] = {}
    size = 0
    for path in walk(folder, skip):
        if path.is_symlink() or not path.is_file():
            raise InputError.at(path, "", "it is a link or a special file", "put a copy there")
        size += path.stat().st_size
        if size > MAX_BYTES or len(files) >= MAX_FILES:
            problem = f"code is limited to {MAX_BYTES >> 20} MB and {MAX_FILES} files"
            raise InputError.at(
                path, "", problem, "move data and weights under data/, or name them in `mounts`"
            )
        files[name_of(path, folder)] = path.read_bytes()
    if PARAMS in files:  # An editor's byte order mark would stop the program's own json.loads.
        files[PARAMS] = files[PARAMS].removeprefix(BOM_UTF8)
    return Tree(files)
