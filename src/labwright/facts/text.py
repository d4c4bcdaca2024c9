"""How values read. The writer and the audit share this, so that they can compare text."""

import json
import math
from collections.abc import Sequence

from labwright.stats.interval import Interval


class Numbers:
    """Prints a metric's values with the digits that its intervals can support."""

    def __init__(self, intervals: Sequence[Interval]):
        size = max((abs(each.mean) for each in intervals), default=1) or 1
        self.rounding = size * 1e-12
        # An exact result has no width, and a gain must still show.
        widths = [(each.high - each.low) / 2 for each in intervals]
        gains = [abs(each.mean) for each in intervals if abs(each.mean) > self.rounding]
        usable = [width for width in widths if width > 1000 * self.rounding]
        finest = min([*usable] or [size * 1e-5, *gains])
        self.decimals = 1 - math.floor(math.log10(finest))

    def shows(self, value: float) -> bool:
        """Whether it is above zero in the digits that are printed."""
        return round(value, self.decimals) > 0

    def plain(self, value: float) -> str:
        return self.signed(value).lstrip("+")

    def signed(self, value: float) -> str:
        if abs(value) <= self.rounding:
            return "0"
        exponent = math.floor(math.log10(abs(value)))
        # A value that rounds to zero keeps a digit, to show on which side an interval ends.
        places = max(self.decimals, -exponent, 0)
        if places > 10 or self.decimals < -4:
            return f"{value:+.{max(1, self.decimals + exponent)}e}"
        return f"{value:+.{places}f}"


def percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def literal(value: object) -> str:
    """A knob's value as the user would type it."""
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if isinstance(value, str) else json.dumps(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def times(count: int) -> str:
    return "once" if count == 1 else counted(count, "time")


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
