"""A fact: a named value, as it is printed, with the trials behind it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from labwright.facts.tex import to_tex

OPENING = re.compile(r"\\fact\{([\w.]+)\}\{")
BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


@dataclass(frozen=True)
class Fact:
    text: str
    meaning: str
    value: float | None = None
    trials: list[int] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    """Lines of a program, as in winner/main.py:12."""

    @property
    def tex(self) -> str:
        """A number must look right both in text and in a formula."""
        if self.value is None:
            return to_tex(self.text)
        if power := re.fullmatch(r"([-+]?[\d.]+)e([-+]\d+)", self.text):
            factor = "" if power[1] == "1" else f"{power[1]}\\times"
            return f"\\ensuremath{{{factor}10^{{{int(power[2])}}}}}"
        return re.sub("^-", r"\\ensuremath{-}", to_tex(self.text))


class Facts(dict[str, Fact]):
    def add(
        self,
        name: str,
        text: str,
        meaning: str,
        value: float | None = None,
        trials: Iterable[int] = (),
    ) -> None:
        self[name] = Fact(text, meaning, value, sorted(trials))

    def macro(self, name: str) -> str:
        """The value stands in the source, where a reader can see it and the audit can check it."""
        return f"\\fact{{{name}}}{{{self[name].tex}}}"


@dataclass(frozen=True)
class Claim:
    """One use of a fact in a paper's source."""

    name: str
    tex: str
    line: int
    start: int
    end: int


def claims_in(source: str) -> Iterator[Claim]:
    line, position = 1, 0
    while match := OPENING.search(source, position):
        line += source.count("\n", position, match.start())
        position = closing_brace(source, match.end())
        yield Claim(match[1], source[match.end() : position - 1], line, match.start(), position)
        line += source.count("\n", match.start(), position)


def closing_brace(source: str, position: int) -> int:
    depth = 1
    for token in BRACE.finditer(source, position):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if not depth:
            return token.end()
    return len(source)


def as_printed(source: str) -> str:
    """With each fact's value in place of its macro."""
    for claim in reversed(list(claims_in(source))):
        source = source[: claim.start] + claim.tex + source[claim.end :]
    return source
