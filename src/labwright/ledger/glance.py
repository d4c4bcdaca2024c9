"""How a campaign stands, read quickly. Verifying it is for the audit."""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labwright.errors import InputError
from labwright.home import home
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


def remember(campaign_id: str, folder: Path) -> None:
    """Notes where a campaign was last opened, for `labwright status`."""
    (home("campaigns") / campaign_id).write_bytes(bytes(folder))


def known_folders() -> list[Path]:
    folders = {Path(os.fsdecode(path.read_bytes())) for path in home("campaigns").iterdir()}
    return [folder for folder in folders if (folder / NAME).is_file()]


def glance(folder: Path) -> Glance:
    uri = f"{(folder / NAME).resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(uri, timeout=60, uri=True)) as database:

        def value(query: str, *arguments: str) -> Any:
            return (database.execute(query, arguments).fetchone() or [None])[0]

        # A command that was killed wrote no end.
        ending = LATEST.format("kind = 'end' AND seq = (SELECT max(seq) FROM entries)")
        running = is_locked(folder / LOCK)
        status = "running" if running else value(ending, "$.status") or "interrupted"
        final = LATEST.format("kind = 'step' AND json_extract(body, '$.name') = 'final_evaluation'")
        cost = "SELECT total(json_extract(body, '$.cost_usd')) FROM entries WHERE kind = 'call'"
        return Glance(
            run=str(folder),
            title=value(LATEST.format("seq = 1"), "$.spec.title") or "",
            started=value("SELECT time FROM entries WHERE seq = 1") or 0,
            status=status,
            reason=None if running else value(ending, "$.reason"),
            last_step=value(LATEST.format("kind = 'step'"), "$.name"),
            verdict=value(final, "$.output.verdicts.baseline") if status == "completed" else None,
            trials=value("SELECT count(*) FROM entries WHERE kind = 'trial'"),
            cost_usd=value(cost),
        )


def require_ledger(folder: Path) -> None:
    if not (folder / NAME).is_file():
        problem = f"it is not a run folder: it has no {NAME}"
        raise InputError.at(folder, "", problem, "give the folder that `labwright run` printed")
