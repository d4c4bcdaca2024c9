"""What some questions took, from the ledger, with attempts that failed or were cut short."""

import re
from collections.abc import Collection
from typing import Any

from labwright.ledger.entries.turns import Call, Turn
from labwright.ledger.record import Record

ATTEMPT = re.compile(r"(-rerun\d+)?(-again\d+)?$")


def turns_of(record: Record, keys: Collection[str]) -> list[Turn]:
    ended = (turn for turn in record.all(Turn) if turn.status != "unfinished")
    return [turn for turn in ended if ATTEMPT.sub("", turn.key) in keys]


def usage(record: Record, keys: Collection[str]) -> dict[str, Any]:
    calls = [call for call in record.all(Call) if ATTEMPT.sub("", call.turn) in keys]
    prices = [call.cost_usd for call in calls]
    return {
        "tokens_in": sum(call.input_tokens for call in calls),
        "tokens_out": sum(call.output_tokens for call in calls),
        "duration_ms": round(1000 * sum(turn.seconds for turn in turns_of(record, keys))),
        "cost_usd": None if None in prices else sum(filter(None, prices)),
    }


def voice(record: Record, key: str) -> dict[str, Any]:
    turn = turns_of(record, [key])[-1]
    return usage(record, [key]) | {"model": turn.model or turn.agent}
