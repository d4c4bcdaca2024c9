"""The evidence map: each claim of the paper, its fact, and the trials behind it."""

from dataclasses import asdict
from typing import Any

from labwright.facts.fact import Facts, claims_in
from labwright.ledger.entries.base import FORMAT
from labwright.ledger.entries.trials import Trial
from labwright.ledger.record import Record

SHOWN = {"purpose", "program", "split", "seed", "status", "metrics"}


def evidence_map(record: Record, facts: Facts, source: str) -> dict[str, Any]:
    claims = [claim for claim in claims_in(source) if claim.name in facts]
    used = {claim.name: facts[claim.name] for claim in claims}
    trials = record.at(Trial, sorted({seq for fact in used.values() for seq in fact.trials}))
    return {
        "format": FORMAT,
        "ledger_head": record.head,
        "claims": [
            {"fact": claim.name, "file": "paper.tex", "line": claim.line} for claim in claims
        ],
        "facts": {name: asdict(fact) for name, fact in used.items()},
        "trials": {
            str(trial.seq): trial.model_dump(include=SHOWN) | {"logs": list(trial.logs)}
            for trial in trials
        },
    }
