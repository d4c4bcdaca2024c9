"""A study's data and mounts: found and hashed where it lies, never copied."""

import difflib
import itertools
import logging
import os
import shlex
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

from labwright.errors import InputError
from labwright.guest.workspace import MOUNT
from labwright.hashing import hash_file, hash_values
from labwright.home import home
from labwright.study.tree import is_clutter, walk

log = logging.getLogger(__name__)

FEW_FILES = 5
PREPARE = "prepare.py"
LARGE_BYTES = 2 << 30
SPLITS = ("public", "search", "final")
# A file changed within the clock's grain could change again with no new time stamp.
SETTLED_NS = 2 * 10**9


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


def stamp(path: Path) -> str:
    """Changes whenever the file does: no one can set the inode's own change time."""
    stat = path.stat()
    return str((stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


def hash_files(folder: Path) -> dict[str, str]:
    """Each file's hash. A file is read again only if the file system says that it has changed."""
    with closing(sqlite3.connect(home("cache") / "hashes.db", timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp, hash)")
        keys = {path: (path.as_uri(), stamp(path)) for path in data_files(folder)}
        query = "SELECT hash FROM files WHERE path=? AND stamp=?"
        known = {path: row[0] for path, key in keys.items() for row in cache.execute(query, key)}
        unknown = {path: path.stat() for path in keys if path not in known}
        if (size := sum(stat.st_size for stat in unknown.values())) > LARGE_BYTES:
            log.info("Hashing %.0f GB of %s (only when it is new or changed)", size / 1e9, folder)
        fresh = []
        try:
            for path, stat in unknown.items():
                settled = has_settled(stat)
                known[path] = hash_file(path)
                fresh += [(*keys[path], known[path])] if settled else []
        finally:
            with cache:
                cache.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", fresh)
    return {path.relative_to(folder).as_posix(): known[path] for path in keys}


def has_settled(stat: os.stat_result) -> bool:
    """For a large file, waiting costs less than hashing it twice."""
    young = SETTLED_NS - (time.time_ns() - stat.st_ctime_ns)
    if 0 < young <= SETTLED_NS and stat.st_size > LARGE_BYTES // 8:
        time.sleep(young / 1e9)
        return True
    return young <= 0


def hash_data(data: dict[str, Path]) -> dict[str, str]:
    return {split: hash_values(hash_files(folder)) for split, folder in data.items()}


class DataWatch:
    """Notices a change to frozen data, at a small share of the campaign's time."""

    def __init__(self, study: Path, mounts: dict[str, str], frozen: dict[str, str]):
        self.mounts = mounts
        self.study = study
        self.frozen = frozen
        self.stamps: list[tuple[Path, str]] | None = None
        self.due = 0.0

    def check(self, now: bool = False) -> None:
        began = time.monotonic()
        if not self.frozen or (began < self.due and not now):
            return
        data = find_data(self.study, self.mounts)
        stamps = [(path, stamp(path)) for folder in data.values() for path in data_files(folder)]
        self.due = began + 20 * (time.monotonic() - began)
        if stamps != self.stamps:
            found = hash_data(data)
            for name in found | self.frozen:
                if found.get(name) != self.frozen.get(name):
                    problem = "it has changed or moved since the campaign froze it"
                    remedy = "put it back as it was and resume, or start a new campaign"
                    place = self.study / "data" / name if name in SPLITS else data[name]
                    raise InputError.at(place, "", problem, remedy)
        self.stamps = stamps
