"""Checks that the files which a run folder delivers are the ones that the ledger vouches for."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from labwright.facts.origin import winner_patch
from labwright.facts.result import full_result
from labwright.facts.summary import Summary
from labwright.guest.workspace import inner_path
from labwright.hashing import hash_bytes, hash_file
from labwright.ledger import glance
from labwright.ledger.entries.campaign import End
from labwright.ledger.entries.trials import Trial
from labwright.ledger.files import differences, read_plain
from labwright.ledger.outputs import Analysis, Finding
from labwright.ledger.record import Record

RESULT = "result.json"
PROBLEMS = {
    "changed": "it was changed after the campaign wrote it",
    "missing": "it is missing, or is not an ordinary file",
    "added": "the campaign did not write it",
}


def check_files(folder: Path, summary: Summary) -> Iterator[Finding]:
    # The winner is held against the program that was scored, not against what a step wrote.
    record, arms = summary.record, summary.opening.arms
    winner = record.tree(arms["winner"])
    expected = {f"winner/{name}": digest for name, digest in winner.hashes.items()}
    expected["winner.patch"] = hash_bytes(winner_patch(record, winner))
    analysis = summary.record.step(Analysis.step)
    assert analysis
    for name, how in differences(folder, expected | analysis.files).items():
        yield Finding(kind=f"file_{how}", file=name, message=PROBLEMS[how])


def check_artefacts(folder: Path, record: Record) -> Iterator[Finding]:
    """No claim rests on them, so they may be deleted to save space, but not changed."""
    for trial in record.all(Trial):
        for name, digest in trial.saved.items():
            if (path := folder / inner_path(name, 1000)).is_file() and hash_file(path) != digest:
                yield Finding(kind="file_changed", file=name, message=PROBLEMS["changed"])


def check_result(folder: Path, record: Record) -> Iterator[Finding]:
    result, end = read_json(folder / RESULT), record.entries[-1]
    if (
        isinstance(result, dict)
        and result.get("status") == "running"
        and not result.get("verdicts")
    ):
        return
    if not isinstance(end, End):
        message = f"{RESULT} tells of an end that the ledger lacks: its last rows were removed"
        yield Finding(kind="ledger_changed", file=glance.NAME, line=end.seq + 1, message=message)
        return
    if "report.html" in end.files:
        expected = full_result(Summary(record.until(record.hashes[-2])), end.status, end.reason)
        if difference := first_difference(expected, result):
            yield Finding(kind="wrong_value", file=RESULT, message=difference)
    for name, how in differences(folder, end.files).items():
        yield Finding(kind=f"file_{how}", file=name, message=PROBLEMS[how])


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_plain(path) or b"")
    except (ValueError, RecursionError):
        return None


def first_difference(expected: Any, found: Any, place: str = "") -> str | None:
    """Where two JSON values part, beyond the rounding in which machines may differ."""
    if isinstance(expected, list) and isinstance(found, list):
        expected, found = dict(enumerate(expected)), dict(enumerate(found))
    if isinstance(expected, dict) and isinstance(found, dict):
        parts = (
            first_difference(expected.get(key), found.get(key), f"{place}.{key}".lstrip("."))
            for key in expected | found
        )
        return next(filter(None, parts), None)
    if isinstance(expected, float) and isinstance(found, float):
        same = math.isclose(expected, found, rel_tol=1e-7, abs_tol=1e-14)
    else:
        same = expected == found
    return (
        None if same else f"{place or 'it'} is {found!r:.60}, but the ledger gives {expected!r:.60}"
    )
