"""Numbers that were typed: results with no fact behind them, and constants that the code lacks."""

import math
import re
from collections.abc import Iterator

from labwright.audit.cast import CLAUSE_END, REMOVAL, Cast
from labwright.audit.document import CITE, FACT, MATH, REF, Passage
from labwright.audit.words import numbers_in_words, spelt_numbers
from labwright.facts.code import constants, numerals, numerals_in
from labwright.ledger.outputs import Finding

NUMBER = re.compile(
    r"(?<![\w.])(?<![A-Za-z]-)(\d{1,3}(?:,\d{3})+|\d+\.\d+|\.\d+|\d+)(e[-+]?\d+)?"
    r"( ?%|[x×k]\b|×|m?s\b|pp\b)?(?!\w|\.\d)"  # noqa: RUF001
)
PLACE = re.compile(
    r"(?i)(?:section|table|figure|fig\.|eq\.|equation|step|stage|phase"
    r"|algorithm|appendix|line|layer|python|top)s? \(?$"
)
OUTCOMES = (
    r"gains?|improve\w*|outperform\w*|better|worse|faster|slower|speed-?up|accura\w+|reach\w*"
    r"|achiev\w+|attain\w*|scor\w+|intervals?|significan\w+|margin|percentage|performance|p [<=]"
    r"|misclassif\w+|misread|variance|mistakes|errors|converge[sd]"
)
COUNTED = re.compile(r"(?i)\W*(?:\w+ ){0,2}?(?:seeds|trials|runs|candidates|points|times)\b")
OF_DATA = re.compile(r"(?i)data|split|images|items|examples|samples|rows|evaluat|task|problem|test")
SIZE = re.compile(r"(?i) (?:training |search |test )?(?:images|examples|samples|rows|items|for)\b")
METHOD = re.compile(r"(?i)method|approach|algorithm|model|implementation")
FILLER = r"(?:e?s)?(?:[ _]?(?:size|rate|count|width|factor|coefficient|weight|scale|length))?"
LINK = r"(?: ?(?:of|is|was|to|at|set|fixed|=|:|\(|&|\$[^$=]{1,20}\$|\\\w+(?= ?=)) ?)* ?$"
FREE = (0, 0.25, 0.5, 1, 2)


class Numerals:
    """The numbers that a paper may type: those of the code, and of the study's own words."""

    def __init__(self, cast: Cast):
        self.cast = cast
        record, opening = cast.summary.record, cast.summary.opening
        programs = dict(opening.arms)
        for kind, family in (("rival", opening.rivals), ("ablation", opening.ablations)):
            programs |= {f"{kind}.{n}": program for n, program in enumerate(family.values(), 1)}
        trees = {who: record.tree(program) for who, program in programs.items()}
        self.named = {
            arm: [
                (c.name, abs(c.value)) for c in constants(tree) if isinstance(c.value, int | float)
            ]
            for arm, tree in trees.items()
        }
        evaluator = record.tree(record.start.evaluator).files.values()
        texts = (data[:100_000].decode(errors="replace") for data in evaluator if b"\0" not in data)
        study = numerals_in(" ".join([cast.spec.title, cast.spec.question, *cast.spec.rules]))
        self.of = {arm: numerals(tree) | study for arm, tree in trees.items()}
        self.of["evaluator"], self.named["evaluator"] = numerals_in(" ".join(texts)), []
        self.outcome = re.compile(rf"(?i)\b(?:{OUTCOMES})|{cast.metric}")

    def check(self, passage: Passage) -> Iterator[Finding]:
        if self.cast.is_about_others(passage.text):
            return  # A figure that is quoted from the cited work.
        text = MATH.sub(lambda maths: plain_maths(maths[0]), passage.text)
        for clause in [text] if passage.kind == "row" else CLAUSE_END.split(text):
            yield from self._in_clause(passage, clause)
        if METHOD.search(passage.section) and not CITE.search(text):
            yield from self._in_equations(passage, text)

    def _in_clause(self, passage: Passage, clause: str) -> Iterator[Finding]:
        words = clause
        for mark in (MATH, FACT, CITE, REF):
            words = mark.sub(lambda match: "·" * len(match[0]), words)
        arms = self._arms(passage.text)
        for match in NUMBER.finditer(words):
            if problem := self._problem(passage, clause, match, arms):
                yield passage.finding(problem[0], f"{match[0].strip()[:40]} {problem[1]}")
        for match in re.finditer(r"⟦(code\.\w+\.\w+)⟧", clause):
            fact = self.cast.facts.get(match[1])
            # In "a warm-up of 10 epochs" the last word is only the unit of `warmup`.
            said = clause[: match.end()] if is_named(match[1], clause) else clause
            if (
                fact
                and fact.value is not None
                and (wrong := self._misnamed(said, match, abs(fact.value), arms))
            ):
                yield passage.finding("wrong_constant", f"{fact.text} ({match[1]}) {wrong}")
        for match, value in spelt_numbers(words):
            if value > 2 and (wrong := self._misnamed(clause, match, value, arms)):
                yield passage.finding("wrong_constant", f"“{match[0]}” {wrong}")
        for phrase in numbers_in_words(words, bool(self.outcome.search(clause)), self.cast.facts):
            yield passage.finding("untraced_number", f"“{phrase}” is typed, with no fact behind it")

    def _arms(self, text: str) -> list[str]:
        """The programs whose constants a sentence may give."""
        contrasts = re.search(r"code\.baseline|instead of|rather than|\bfrom\b", text)
        named = [m.who for m in self.cast.mentions(text)] + ["baseline"] * bool(contrasts)
        if not (re.search("(?i)ablat", text) or REMOVAL.search(text)):
            named = [who for who in named if not who.startswith("ablation")]
        return list(dict.fromkeys(["winner", *named, *["evaluator"] * bool(OF_DATA.search(text))]))

    def _problem(
        self, passage: Passage, clause: str, match: re.Match[str], arms: list[str]
    ) -> tuple[str, str] | None:
        value = float(match[1].replace(",", "") + (match[2] or ""))
        before, after, unit = (
            clause[: match.start()],
            clause[match.end() :],
            (match[3] or "").strip(),
        )
        whole = match[0].isdecimal()
        counted = bool(COUNTED.match(after)) and value > 1
        if whole and not counted and is_label(before, after, value):
            return None
        value /= 100 if unit == "%" else 1
        in_method = bool(METHOD.search(passage.section))
        if wrong := self._misnamed(clause, match, value, arms):
            return "wrong_constant", wrong
        if self._names_near(clause, match, arms):
            return None
        if whole and value >= 100 and SIZE.match(after) and self._has(value, ["evaluator"]):
            return None
        near = " ".join([*before.split()[-6:], "·", *after.split()[:4]])
        if counted or self.outcome.search(near) or (passage.kind == "row" and not in_method):
            return "untraced_number", "is typed, with no fact behind it"
        known = self._has(value, arms) or (whole and value <= 2)
        if not passage.section or (known and (whole or in_method)):
            return None
        if in_method:
            return "wrong_constant", "is not in the code"
        return "untraced_number", "is typed, with no fact behind it"

    def _has(self, value: float, arms: list[str]) -> bool:
        return any(math.isclose(value, known) for arm in arms for known in self.of[arm])

    def _names_near(
        self, clause: str, match: re.Match[str], arms: list[str]
    ) -> list[tuple[str, float]]:
        """The constants that are named as in "a batch size of 32" or "15 epochs"."""
        before = FACT.sub(self._name_text, clause[: match.start()])[-100:]
        found = []
        for name, value in (pair for arm in arms for pair in self.named[arm]):
            parts = list(map(re.escape, re.sub(r"(?i)^(?:n|num)_", "", name).split("_")))
            words, after = "[ _-]".join(parts), clause[match.end() :]
            plural = name[-1] in "sS" and re.match(rf"(?i) (?:\w+ing )?{parts[-1]}\b", after)
            if plural or re.search(rf"(?i)(?<![\w\\])(?:mini)?{words}{FILLER}{LINK}", before):
                found.append((name, value))
        return found

    def _name_text(self, fact: re.Match[str]) -> str:
        named = fact[1].endswith(".name") and self.cast.facts.get(fact[1])
        return named.text if named else "·"

    def _misnamed(
        self, clause: str, match: re.Match[str], value: float, arms: list[str]
    ) -> str | None:
        named = self._names_near(clause, match, arms)
        if named and not any(math.isclose(value, each) for _, each in named):
            return f"is given for {named[0][0]}, which is {named[0][1]:g} in the code"
        return None

    def _in_equations(self, passage: Passage, text: str) -> Iterator[Finding]:
        """Whole numbers are a formula's own. A decimal is a setting."""
        for maths in MATH.findall(text):
            for number in re.findall(r"(?<![\w.])\d*\.\d+", FACT.sub("", maths)):
                forms = (value := float(number)), abs(1 - value)
                if value not in FREE and not any(self._has(v, self._arms(text)) for v in forms):
                    yield passage.finding("wrong_constant", f"{number} is not in the code")


def is_named(constant: str, clause: str) -> bool:
    words, text = constant.rpartition(".")[2].lower().split("_"), FACT.sub("", clause).lower()
    return all(len(word) > 2 and word in text.replace("-", "") for word in words)


def is_label(before: str, after: str, value: float) -> bool:
    """A year, a section's number, or a number in a list."""
    listed = after.startswith(")") and before.endswith("(") and value < 10
    return 1900 <= value < 2100 or listed or bool(PLACE.search(before))


def plain_maths(maths: str) -> str:
    """A number in dollar signs is still a number, and so is `x = 3`. A formula stays one."""
    text = re.sub(r"\\(?:text|mathrm|mathbf|textbf|mathit)\b|\\[,;!]|[{}]", "", maths[1:-1])
    text = re.sub(
        r"(?:(\d) ?\\(?:times|cdot) ?)?10\^(-?\d+)", lambda m: f"{m[1] or 1}e{m[2]}", text
    )
    text = text.replace("\\%", "%").replace("\\times", " × ").replace("\\_", "_")  # noqa: RUF001
    values = r"(?:[-+\d.,e% ×()\[\]]|\\pm|\\sim|\\approx|⟦[\w.]+⟧)+"  # noqa: RUF001
    if match := re.fullmatch(
        rf"(?:(\\?[A-Za-z][\w ]*?)? ?(=|<|>|\\approx) ?)?({values})", text.strip()
    ):
        head = f"{match[1]} {'<' if match[2] == '<' else '='} " if match[1] else ""
        return head + re.sub(r"\\\w+?(?=[\d ⟦])", " ", match[3])
    return maths
