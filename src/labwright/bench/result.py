"""What a benchmark found, as it is saved and printed."""

from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from labwright.agents.seats import seat_for
from labwright.bench.figures import Figure, percent_of
from labwright.bench.folder import described
from labwright.bench.runner import Outcomes
from labwright.campaign.team.panel import Panel
from labwright.ledger.entries.turns import Call, Turn
from labwright.ledger.record import Record

T = TypeVar("T")
FILE = "bench.json"


class Part(BaseModel):
    """One task or stage. Its figures are over the scored items alone."""

    name: str
    note: str
    available: int
    drawn: int
    figures: dict[str, Figure]
    failure_percent: Figure
    failed: dict[str, str]
    unfinished: dict[str, str]
    scored: dict[str, Any]


class Result(BaseModel):
    format: int = 1
    benchmark: str
    seed: int
    seats: dict[str, str]
    """The agent and model of each role that took a turn."""
    cost_usd: float | None
    """Of all that was ever asked in the folder. None if a model has no price."""
    tokens: int
    parts: list[Part]

    @property
    def cut_short(self) -> list[str]:
        return sorted({budget for part in self.parts for budget in part.unfinished.values()})


def part_of(name: str, outcomes: Outcomes[T], figures: dict[str, Figure], note: str = "") -> Part:
    ended = [False] * len(outcomes.scored) + [True] * len(outcomes.failed)
    return Part(
        name=name,
        note=note,
        available=outcomes.available,
        drawn=outcomes.drawn,
        figures=figures,
        failure_percent=percent_of(ended),
        failed=dict(sorted(outcomes.failed.items())),
        unfinished=dict(sorted(outcomes.unfinished.items())),
        scored=to_jsonable_python(outcomes.scored),
    )


def conclude(panel: Panel, benchmark: str, parts: list[Part], *others: Record) -> Result:
    """Also saves it. `others` are further ledgers in which the benchmark spent."""
    records = [panel.ledger.record, *others]
    roles = sorted({turn.role for record in records for turn in record.all(Turn)})
    calls = [call for record in records for call in record.all(Call)]
    priced = [call.cost_usd for call in calls if call.cost_usd is not None]
    result = Result(
        benchmark=benchmark,
        seed=panel.settings.seed,
        seats={role: described(seat_for(panel.settings, role)) for role in roles},
        cost_usd=round(sum(priced), 6) if len(priced) == len(calls) else None,
        tokens=sum(call.tokens for call in calls),
        parts=parts,
    )
    (panel.ledger.folder / FILE).write_text(result.model_dump_json(indent=2), encoding="utf-8")
    return result
