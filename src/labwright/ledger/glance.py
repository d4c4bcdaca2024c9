"""How a campaign stands, read quickly. Verifying it is for the audit."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labwright.errors import InputError
from labwright.locks import is_locked

NAME = "ledger.db"
LOCK = ".lock"
LATEST = "SELECT json_extract(body, ?) FROM entries WHERE {} ORDER BY seq DESC LIMIT 1"


@dataclass(frozen=True)
class Glance:
    run: str
    title: str
    started: float
    status: str
    reason: str | None
    last_step: str | None
    verdict: str | None
    trials: int
    cost_usd: float
    series: str
    position: int
    """Its place in the series."""
    sealed: bool
    """Whether the final split is unopened."""
    question: str | None
    """What it asks a person, while it waits."""
    flow_run: str | None
    """The flow run that asked last."""


def connect(folder: Path, write: bool) -> sqlite3.Connection:
    # A reader too must be able to undo the half-made commit of a killed writer. Where the file
    # cannot be written, SQLite opens it read-only.
    uri = f"{(folder / NAME).resolve().as_uri()}?mode={'rwc' if write else 'rw'}"
    database = sqlite3.connect(uri, timeout=60, uri=True, check_same_thread=False)
    database.execute(f"PRAGMA query_only = {not write}")
    return database


def glance(folder: Path) -> Glance:
    with closing(connect(folder, write=False)) as database:

        def value(query: str, *arguments: str) -> Any:
            return (database.execute(query, arguments).fetchone() or [None])[0]

        # A command that was killed wrote no end.
        ending = LATEST.format("kind = 'end' AND seq = (SELECT max(seq) FROM entries)")
        running = is_locked(folder / LOCK)
        status = "running" if running else value(ending, "$.status") or "interrupted"
        if status in ("waiting", "rejected") and any(folder.glob("inbox/*.decision")):
            status = "answered"
        waiting = status == "waiting"
        final = LATEST.format("kind = 'step' AND json_extract(body, '$.name') = 'final_evaluation'")
        cost = "SELECT total(json_extract(body, '$.cost_usd')) FROM entries WHERE kind = 'call'"
        return Glance(
            run=str(folder),
            title=value(LATEST.format("seq = 1"), "$.spec.title") or "",
            started=value("SELECT time FROM entries WHERE seq = 1") or 0,
            status=status,
            reason=None if running or status == "answered" else value(ending, "$.reason"),
            last_step=value(LATEST.format("kind = 'step'"), "$.name"),
            verdict=value(final, "$.output.verdicts.baseline") if status == "completed" else None,
            trials=value("SELECT count(*) FROM entries WHERE kind = 'trial'"),
            cost_usd=value(cost),
            series=value(LATEST.format("kind IN ('start', 'series')"), "$.id") or "",
            position=value(LATEST.format("kind = 'series'"), "$.position") or 1,
            sealed=not value(LATEST.format("kind = 'opening'"), "$.number"),
            flow_run=value(LATEST.format("kind = 'wait'"), "$.flow_run"),
            question=value(LATEST.format("kind = 'wait'"), "$.question") if waiting else None,
        )


def glances(folders: Iterable[Path]) -> list[Glance]:
    """Oldest first. One damaged folder hides no other."""
    found = []
    for folder in folders:
        with suppress(sqlite3.DatabaseError):
            found.append(glance(folder))
    return sorted(found, key=lambda each: each.started)


def run_folders(parent: Path) -> list[Path]:
    return [path.parent for path in sorted(parent.glob(f"*/{NAME}"))]


def require_ledger(folder: Path) -> None:
    if not (folder / NAME).is_file():
        problem = f"it is not a run folder: it has no {NAME}"
        raise InputError.at(folder, "", problem, "give the folder that `labwright run` printed")
    with suppress(sqlite3.DatabaseError), closing(connect(folder, write=False)) as database:
        if database.execute("SELECT 1 FROM entries WHERE seq = 1 AND kind = 'subject'").fetchone():
            remedy = "give `labwright ideas` this folder as --out, or a campaign as ideas.source"
            raise InputError.at(folder, "", "it holds ideas, and no campaign", remedy)
