"""How values read. The writer and the audit share this, so that they can compare text."""

import json
import math
import unicodedata
from collections.abc import Sequence

from pylatexenc.latexencode import get_builtin_uni2latex_dict

from labwright.stats.interval import Interval

ASCII = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "]": "{]}",
}
# Beyond ASCII, what pdfLaTeX sets with the paper's fonts: Latin, Greek, punctuation, common signs.
SETTABLE = {
    *range(0xA1, 0x180),
    *range(0x391, 0x3AA),
    *range(0x3B1, 0x3CA),
    *map(ord, "–—‘’“”…•†‰€™←↑→↓↔⇒∀∂∃∈∑−√∝∞∩∪∼≈≠≡≤≥⊂ℓ"),  # noqa: RUF001
} - {*map(ord, "¤ĦħĸĿŀŉŦŧſ")}
SYMBOLS = {code: tex for code, tex in get_builtin_uni2latex_dict().items() if code in SETTABLE}


def to_tex(text: str) -> str:
    """Text that stays text in LaTeX. A character that cannot be set shows as its code point."""
    words = " ".join(unicodedata.normalize("NFC", text).split())
    return "".join(map(escape, words)).replace("--", "-{}-")


def escape(character: str) -> str:
    if " " <= character <= "~":
        return ASCII.get(character, character)
    symbol = SYMBOLS.get(ord(character))
    # Each code point may end a line, since such scripts often have no spaces.
    return f"{{{symbol}}}" if symbol else f"{{[U+{ord(character):04X}]}}\\allowbreak{{}}"


class Numbers:
    """Prints a metric's values with the digits that its intervals can support."""

    def __init__(self, intervals: Sequence[Interval]):
        widths = [(each.high - each.low) / 2 for each in intervals if each.high > each.low]
        size = max((abs(each.mean) for each in intervals), default=1) or 1
        finest = max(min(widths, default=size * 1e-5), size * 1e-9)
        self.decimals = max(0, 1 - math.floor(math.log10(finest)))

    def plain(self, value: float) -> str:
        return self.signed(value).lstrip("+")

    def signed(self, value: float) -> str:
        if not value:
            return f"{0:.{min(self.decimals, 10)}f}"
        # What rounds to zero would hide on which side of zero an interval ends.
        if self.decimals > 10 or abs(value) >= 1e12:
            return f"{value:+.3e}"
        if not round(value, self.decimals):
            places = -math.floor(math.log10(abs(value)))
            return f"{value:+.{places}f}" if places <= self.decimals + 2 else f"{value:+.1e}"
        return f"{value:+.{self.decimals}f}"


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
