"""The content of `result.json`."""

from dataclasses import asdict
from typing import Any

from labwright.facts.final import Comparison, ConditionResult
from labwright.facts.gaps import not_established
from labwright.facts.screening import outlook
from labwright.facts.summary import Summary, cost_usd, count_openings, count_trials
from labwright.ledger.entries.base import FORMAT
from labwright.ledger.outputs import Audit, Selection
from labwright.ledger.record import Record
from labwright.stats.interval import Interval


def progress_result(record: Record, status: str, reason: str | None = None) -> dict[str, Any]:
    """For a campaign that has no verdict to give. It has the same keys as one that has."""
    return {
        "format": FORMAT,
        "status": status,
        "reason": reason,
        "metric": record.spec.metric.name,
        "final": {},
        "verdicts": {},
        "gains": {},
        "conditions": {},
        "not_established": [],
        "lacks": record.spec.lacking,
        "winner": None,
        "trials": count_trials(record),
        "audit": None,
        "cost_usd": cost_usd(record),
        "openings": count_openings(record),
        "ledger_head": record.head,
    }


def full_result(summary: Summary, status: str, reason: str | None) -> dict[str, Any]:
    passed = summary.record.output(Audit).passed
    status, reason = (status, reason) if passed else ("failed", "the audit failed")
    final = summary.final
    return progress_result(summary.record, status, reason) | {
        "final": {arm: as_dict(interval) for arm, interval in final.arms.items()},
        "verdicts": final.verdicts,
        "gains": {arm: gain_of(comparison) for arm, comparison in final.comparisons.items()},
        "conditions": {name: condition_of(each) for name, each in final.conditions.items()},
        "not_established": not_established(summary),
        "winner": {"program": final.winner, "params": summary.params("winner")},
        "audit": "passed" if passed else "failed",
    }


def screen_result(record: Record) -> dict[str, Any]:
    winner = record.output(Selection).winner
    return progress_result(record, "screened") | {
        "winner": {"program": winner, "params": record.tree(winner).params},
        "screen": asdict(outlook(record)),
    }


def as_dict(interval: Interval | None) -> dict[str, Any]:
    return asdict(interval) if interval else {"mean": None, "low": None, "high": None, "n": 0}


def gain_of(comparison: Comparison) -> dict[str, Any]:
    return as_dict(comparison.gain) | {"alpha": comparison.alpha, "withheld": comparison.withheld}


def condition_of(result: ConditionResult) -> dict[str, Any]:
    return {
        "final_only": result.final_only,
        **{arm: as_dict(interval) for arm, interval in result.arms.items()},
        "gain": gain_of(result.comparison),
        "verdict": result.comparison.verdict,
        "failed": len(result.lapses),
    }
