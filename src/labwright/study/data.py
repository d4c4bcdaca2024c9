"""A study's data: found and hashed where it lies, never copied."""

import difflib
import hashlib
import itertools
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from labwright.errors import InputError
from labwright.hashing import hash_values
from labwright.home import home
from labwright.study.tree import is_clutter, walk

SPLITS = ("public", "search", "final")
# A file changed within the clock's grain could change again with no new time stamp.
SETTLED_NS = 2 * 10**9


def find_data(study: Path) -> dict[str, Path]:
    root = study / "data"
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
    check_splits(root, data)
    return data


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


def data_files(folder: Path) -> list[Path]:
    files = list(walk(folder))
    for path in files:
        inside = not path.is_symlink() or (
            not path.readlink().is_absolute() and path.resolve().is_relative_to(folder.resolve())
        )
        if not inside or not path.is_file():
            remedy = "use a copy or a hard link, or make the split's whole folder a link"
            raise InputError.at(path, "", "a sandbox cannot open this link or special file", remedy)
    return files


def stamp(path: Path) -> str:
    """Changes whenever the file does: no one can set the inode's own change time."""
    stat = path.stat()
    return str((stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


def hash_files(folder: Path) -> dict[str, str]:
    """Each file's hash. A file is read again only if the file system says that it has changed."""
    hashes, fresh = {}, []
    with closing(sqlite3.connect(home("cache") / "hashes.db", timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp, hash)")
        for path in data_files(folder):
            key = path.as_uri(), stamp(path)
            row = cache.execute("SELECT hash FROM files WHERE path=? AND stamp=?", key).fetchone()
            if not row:
                settled = time.time_ns() - path.stat().st_ctime_ns > SETTLED_NS
                with path.open("rb") as file:
                    row = (hashlib.file_digest(file, "sha256").hexdigest(),)
                fresh += [(*key, *row)] if settled else []
            hashes[path.relative_to(folder).as_posix()] = row[0]
        with cache:
            cache.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", fresh)
    return hashes


def hash_data(data: dict[str, Path]) -> dict[str, str]:
    return {split: hash_values(hash_files(folder)) for split, folder in data.items()}


class DataWatch:
    """Notices a change to frozen data, at a small share of the campaign's time."""

    def __init__(self, study: Path, frozen: dict[str, str]):
        self.study = study
        self.frozen = frozen
        self.stamps: list[tuple[Path, str]] | None = None
        self.due = 0.0

    def check(self, now: bool = False) -> None:
        began = time.monotonic()
        if not self.frozen or (began < self.due and not now):
            return
        data = find_data(self.study)
        stamps = [(path, stamp(path)) for folder in data.values() for path in data_files(folder)]
        self.due = began + 20 * (time.monotonic() - began)
        if stamps != self.stamps:
            found = hash_data(data)
            for split in SPLITS:
                if found.get(split) != self.frozen.get(split):
                    problem = "it has changed or moved since the campaign froze it"
                    remedy = "put it back as it was and resume, or start a new campaign"
                    raise InputError.at(self.study / "data" / split, "", problem, remedy)
        self.stamps = stamps
