"""The hashes of a study's data, and the watch that they stay as they were frozen."""

import logging
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from labwright.errors import InputError
from labwright.hashing import hash_file, hash_values
from labwright.home import home
from labwright.study.data import SPLITS, data_files, find_data

log = logging.getLogger(__name__)

LARGE_BYTES = 2 << 30
# A file changed within the clock's grain could change again with no new time stamp.
SETTLED_NS = 2 * 10**9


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
