"""The trials as an analysis script gets them: search data only, so all it finds is exploratory."""

import json
from typing import Any

import numpy as np

from labwright.facts.ideas import Ideas
from labwright.facts.summary import program_names
from labwright.ledger.entries.search import Candidate
from labwright.ledger.entries.trials import Trial
from labwright.ledger.record import Record

Row = dict[str, Any]
FIELDS = {"purpose", "program", "seed", "status", "seconds", "metrics", "curves", "self_reported"}
MAX_ITEMS = 20_000


def trial_table(record: Record) -> list[Row]:
    names, made_by = program_names(record.opening), Ideas(record).made_by
    control = {c.program for c in record.all(Candidate) if c.arm == "control"}
    # Not the programs that were refused or left half done: their scores may be unearned.
    sound = names.keys() | made_by.keys() | control
    trials = [t for t in record.all(Trial) if t.program in sound and not t.repeat]
    return [
        trial.model_dump(include=FIELDS)
        | {
            "row": trial.seq,
            "name": names.get(trial.program),
            "idea": made_by[trial.program].title if trial.program in made_by else None,
            "params": record.tree(trial.program).params,
            "items": items_of(record, trial) if trial.program in names else None,
        }
        for trial in trials
        if trial.purpose not in ("final", "replay", "probe")
    ]


def items_of(record: Record, trial: Trial) -> list[float] | None:
    digest = trial.samples.get(record.spec.metric.name, {}).get("scores")
    scores = np.frombuffer(record.blob(digest), np.float64) if digest else None
    return scores.tolist() if scores is not None and len(scores) <= MAX_ITEMS else None


def altered(rows: list[Row]) -> list[Row]:
    """The same table with other measurements."""
    rng = np.random.default_rng(0)

    def shake(value: float) -> float:
        return float(value * rng.uniform(0.7, 0.99) + 1e-3 * rng.random())

    def shake_curves(curves: dict[str, list[list[float]]]) -> dict[str, list[list[float]]]:
        return {name: [[step, shake(y)] for step, y in points] for name, points in curves.items()}

    return [
        row
        | {
            "seconds": shake(row["seconds"]),
            "metrics": {name: shake(value) for name, value in row["metrics"].items()},
            "curves": shake_curves(row["curves"]),
            "self_reported": shake_curves(row["self_reported"]),
            "items": row["items"] and rng.choice(row["items"], len(row["items"])).tolist(),
        }
        for row in rows
    ]


def as_json(rows: list[Row]) -> bytes:
    return json.dumps(rows).encode()
