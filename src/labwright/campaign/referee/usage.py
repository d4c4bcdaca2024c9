"""What some turns took, from the ledger."""

from typing import Any

from labwright.ledger.entries import Call, Turn
from labwright.ledger.record import Record


def turns_with(record: Record, part: str) -> list[Turn]:
    return [turn for turn in record.all(Turn) if part in turn.key]


def usage(record: Record, part: str) -> dict[str, Any]:
    """Of all whose keys have this part, with attempts that failed or were cut short."""
    calls = [call for call in record.all(Call) if part in call.turn]
    prices = [call.cost_usd for call in calls]
    return {
        "tokens_in": sum(call.input_tokens for call in calls),
        "tokens_out": sum(call.output_tokens for call in calls),
        "duration_ms": round(1000 * sum(turn.seconds for turn in turns_with(record, part))),
        "cost_usd": None if None in prices else sum(filter(None, prices)),
    }


def voice(record: Record, key: str) -> dict[str, Any]:
    turn = turns_with(record, key)[-1]
    return usage(record, key) | {"model": turn.model or turn.agent}
