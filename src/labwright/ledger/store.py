"""The ledger's file: hash-chained rows and content-addressed blobs in SQLite."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from pydantic import ValidationError

from labwright.errors import InputError, MachineError
from labwright.hashing import hash_bytes, hash_values
from labwright.inputs import require_empty
from labwright.ledger.entries.base import FORMAT
from labwright.ledger.entries.campaign import Files, Step
from labwright.ledger.entries.kinds import KINDS
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Turn
from labwright.ledger.glance import LOCK, NAME, connect
from labwright.ledger.record import E, Record
from labwright.study.tree import Tree

MACHINE_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_NOMEM")
SCHEMA = f"""
BEGIN;
PRAGMA user_version = {FORMAT};
CREATE TABLE entries (
    seq INTEGER PRIMARY KEY, time REAL NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL,
    hash TEXT NOT NULL
);
CREATE TABLE blobs (hash TEXT PRIMARY KEY, data BLOB NOT NULL);
""" + "".join(
    f"CREATE TRIGGER no_{verb}_{table} BEFORE {verb} ON {table} "
    "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;"
    for verb in ("update", "delete")
    for table in ("entries", "blobs")
)

Row = tuple[int, float, str, str, str]


class DamageError(InputError):
    """A ledger that is not as it was written."""

    def __init__(self, path: Path, problem: str, seq: int | None = None):
        super().__init__(f"{path}: {problem}\n  Remedy: restore it from a copy, or run anew")
        self.problem = problem
        self.seq = seq


class Ledger:
    """Opening a ledger verifies its chain. Blobs are verified as they are read."""

    def __init__(self, folder: Path, write: bool = False):
        self.folder = folder
        self.path = folder / NAME
        self._lock = threading.RLock()  # Workers are threads of the one writer.
        self._unsaved_rows: list[Row] = []
        self._unsaved_blobs: dict[str, bytes] = {}
        try:
            with ExitStack() as on_error:
                self._db = connect(folder, write)
                on_error.callback(self.close)
                if write and not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    self._db.executescript(SCHEMA + "COMMIT;")
                self.record = self._load()
                on_error.pop_all()
        except sqlite3.DatabaseError as error:
            self._blame_machine(error)
            raise DamageError(self.path, f"it cannot be read: {error}") from None

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def append(self, entry: E, *blobs: bytes, later: bool = False) -> E:
        """Writes an entry with its blobs: all of them or none.

        A commit waits for the disk. With `later`, the entry shares the next one, or `save`'s.
        """
        with self._lock:
            body = entry.model_dump_json(exclude={"seq", "time"})
            row = len(self.record.entries) + 1, round(time.time(), 3), entry.kind, body
            digest = hash_values(self.record.head, *row)
            packed = {hash_bytes(blob): zlib.compress(blob, 1) for blob in blobs}
            written = entry.model_copy(update={"seq": row[0], "time": row[1]})
            with self._writing():
                if later:
                    self._unsaved_rows.append((*row, digest))
                    self._unsaved_blobs |= packed
                else:
                    self._commit([(*row, digest)], packed)
                self.record.add(written, digest)
            return written

    def save(self) -> None:
        with self._lock, self._writing():
            if self._unsaved_rows:
                self._commit([], {})

    def _commit(self, rows: list[Row], blobs: dict[str, bytes]) -> None:
        rows, blobs = self._unsaved_rows + rows, self._unsaved_blobs | blobs
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", blobs.items())
            self._db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", rows)
        self._unsaved_rows, self._unsaved_blobs = [], {}
        self.record.saved = rows[-1][0]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise MachineError(f"cannot write {self.path}: {error}") from error
        except BaseException:
            # Ctrl-C can fall between the commit and our note of it. Only the file knows.
            self._db.rollback()
            self._unsaved_rows, self._unsaved_blobs = [], {}
            vars(self.record).update(vars(self._load()))
            raise

    def add_tree(self, tree: Tree, like: Tree | None = None, later: bool = False) -> str:
        """If `like` is stored already, the files that it shares are not packed again."""
        if tree.hash not in self.record.trees:
            own = tree.apart_from(like) if like and like.hash in self.record.trees else tree
            self.append(Files(hash=tree.hash, files=tree.hashes), *own.files.values(), later=later)
        return tree.hash

    def blob(self, digest: str) -> bytes:
        try:
            with self._lock:
                row = self._db.execute("SELECT data FROM blobs WHERE hash=?", (digest,)).fetchone()
                packed = self._unsaved_blobs.get(digest) or row[0]
            data = zlib.decompress(packed)
        except (TypeError, zlib.error, sqlite3.DatabaseError) as error:
            self._blame_machine(error)
            data = None
        if data is None or hash_bytes(data) != digest:
            raise DamageError(self.path, f"blob {digest[:12]} is missing or was changed")
        return data

    def verify_blobs(self) -> None:
        """Reads every blob that an entry names, which a campaign otherwise does only at need."""
        record = self.record
        named = [*record.trees.values(), *(step.files for step in record.all(Step))]
        named += [turn.texts for turn in record.all(Turn)]
        named += [sample for trial in record.all(Trial) for sample in trial.samples.values()]
        for digest in {digest for hashes in named for digest in hashes.values()}:
            self.blob(digest)

    def _blame_machine(self, error: Exception) -> None:
        """A ledger that is sound must not be called damaged, and so be thrown away."""
        if getattr(error, "sqlite_errorname", "").startswith(MACHINE_FAULTS):
            raise MachineError(f"cannot use {self.path}: {error}") from error

    def _load(self) -> Record:
        (found,) = self._db.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            problem = f"it has format {found}, and this version reads up to {FORMAT}"
            raise InputError.at(self.path, "", problem, "upgrade Labwright")
        record = Record(self.blob)
        rows = self._db.execute("SELECT seq, time, kind, body, hash FROM entries ORDER BY seq")
        for expected, (seq, when, kind, body, digest) in enumerate(rows.fetchall(), 1):
            if seq != expected:
                raise DamageError(self.path, f"row {expected} is missing", expected)
            try:
                if hash_values(record.head, seq, when, kind, body) != digest:
                    raise DamageError(self.path, f"row {seq} ({kind}) was changed", seq)
                entry = KINDS[kind].model_validate_json(body)
            except (KeyError, TypeError, ValidationError):
                raise DamageError(self.path, f"row {seq} is not a valid entry", seq) from None
            record.add(entry.model_copy(update={"seq": seq, "time": when}), digest)
        record.saved = len(record.entries)
        return record


def read_record(folder: Path) -> Record:
    """Its entries alone: the ledger is closed again, so no blob can be read."""
    with closing(Ledger(folder)) as ledger:
        return ledger.record


def record_or_empty(folder: Path, remedy: str) -> Record | None:
    """For a folder in which a command may go on. Without a ledger it must be empty."""
    if (folder / NAME).is_file():
        return read_record(folder)
    require_empty(folder, remedy, but=[LOCK])
    return None
