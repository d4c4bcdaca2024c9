"""From an interval to a verdict, and how much error each comparison may spend."""

from typing import Literal

from labwright.stats.interval import Interval

ALPHA = 0.05

Verdict = Literal["better", "worse", "equivalent", "inconclusive"]


def opening_alpha(number: int) -> float:
    """Later looks at the same final data share half as much again as the first, however many."""
    return ALPHA if number == 1 else ALPHA / (number * (number + 1))


def judge(gain: Interval, margin: float | None) -> Verdict:
    if margin is not None and -margin < gain.low and gain.high < margin:
        return "equivalent"
    if gain.low > 0:
        return "better"
    return "worse" if gain.high < 0 else "inconclusive"
