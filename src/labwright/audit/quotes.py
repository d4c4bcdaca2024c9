"""Finds the words that an agent quotes, so that its finding has a place or is dropped."""

import bisect
import re
import unicodedata
from collections.abc import Callable
from functools import cache, cached_property
from itertools import accumulate

from pylatexenc.latex2text import get_default_latex_context_db

from labwright.facts.fact import as_printed

SHORTEST = 8
COMMAND = re.compile(r"\\([A-Za-z]+)")
OPERATORS = "+<=>\u00b1\u00d7\u00f7\u2200-\u2211\u2213-\u22c4"
NOT_TELLING = re.compile(rf"[^\w\n{OPERATORS}⟦⟧.-]|_|(?<!\d)\.|\.(?!\d)")
DASH = re.compile(r"[\u2010-\u2015\u2212]")
HYPHEN = re.compile(r"-(?![\s${]{0,4}\d)")
NUMBER = re.compile(r"\d+(?:\.\d+)*")


def line_of(quote: str, source: str) -> int | None:
    return Quotable(source).line_of(quote)


class Quotable:
    """A text that is read once, however many quotes are looked up in it."""

    def __init__(self, source: str):
        self.source = source

    def line_of(self, quote: str) -> int | None:
        """Whether it quotes the source or the printed page, and however the lines are broken."""
        wanted = telling(quote).replace("\n", "")
        if len(wanted) - wanted.count("⟦") * 2 >= SHORTEST:
            return self.printed(wanted)
        # Mostly signs, as a formula is, so it must also be copied as it stands.
        copied = "".join(quote.split())
        is_there = len(copied) >= SHORTEST and wanted and self.printed(wanted)
        return self.verbatim(copied) if is_there else None

    @cached_property
    def printed(self) -> Callable[[str], int | None]:
        return finder(telling(self.source))

    @cached_property
    def verbatim(self) -> Callable[[str], int | None]:
        return finder(re.sub(r"[^\S\n]+", "", self.source))


def finder(text: str) -> Callable[[str], int | None]:
    lines = text.split("\n")
    whole, ends = "".join(lines), list(accumulate(map(len, lines)))
    return lambda wanted: bisect.bisect(ends, at) + 1 if (at := whole.find(wanted)) >= 0 else None


def telling(text: str) -> str:
    """Letters, operators and whole numbers, in their lines. So 9.5 is neither 95 nor 19.5."""
    if "\\fact" in text:
        text = "\n".join(map(as_printed, text.split("\n")))
    text = COMMAND.sub(lambda match: symbols().get(match[1], ""), text)
    text = HYPHEN.sub("", DASH.sub("-", unicodedata.normalize("NFKD", text)))
    return NOT_TELLING.sub("", NUMBER.sub("⟦\\g<0>⟧", text)).lower()


@cache
def symbols() -> dict[str, str]:
    """What the commands without arguments print."""
    macros = get_default_latex_context_db().iter_macro_specs()
    signs = {each.macroname: each.simplify_repl for each in macros}
    return {
        name: sign
        for name, sign in signs.items()
        if isinstance(sign, str) and len(sign) == 1 and not sign.isspace()
    }
