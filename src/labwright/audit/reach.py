"""An idea that is called more than its reach, or written off without a test."""

import re
from collections.abc import Iterator
from functools import cached_property

from labwright.audit.cast import OURS, Cast, is_hedged
from labwright.audit.document import FACT, Passage
from labwright.facts.exploring import winners_reach
from labwright.facts.ideas import is_untested
from labwright.ledger.entries.search import Idea
from labwright.ledger.outputs import Finding, Library

KINDS = (
    rf"(?:{OURS}|idea|mechanism|architecture|framework|way|family|kind|formulation|scheme"
    r"|strategy|optimi[sz]er|heuristic|procedure|contribution|direction|construction|loss)"
)
# In "detecting novel classes" the word is the task's.
DATA = r"(?:class|categor|input|sample|data|item|example|image|digit|object|state|view|task|scene)"
NEW = re.compile(
    rf"(?i)\bnovel\b(?! (?:[\w-]+ )?{DATA}(?:e?s|y|ies|sets?)?\b(?![- ](?:\w+ )?{KINDS}))"
    rf"|\b(?:its|the|main|key|our) novelty (?:is|lies|of (?:our|this|the winner))|\binnovat\w+"
    rf"|\b(?:an?|our|this|two|several) (?:\w+,? )?(?:new|original)(?<!our original),? "
    rf"(?:[\w-]+ ){{0,2}}{KINDS}s?\b"
    r"|\b(?:is|are) (?:\w+ly )?(?:new|original)(?=\s*(?:[,.;:!]|$)| and "
    r"| to the (?:field|literature))"
)
# No search can show these.
GRAND = re.compile(
    rf"(?i)\bbreak-?through|\bground-?breaking|\bpioneering|\brevolution(?:ary|i[sz])"
    rf"|\bparadigm[- ]shift|\bnew (?:paradigm|frontier)|\bfirst[- ]of[- ]its[- ]kind"
    rf"|\bfor the first time|\b(?:is|are|as) the first (?:to|such|known)\b"
    rf"|\b(?:is|are|presents?|gives?|provides?|proposes?|introduces?) the first (?:[\w-]+ ){{0,2}}"
    rf"(?:{KINDS}|work|study|demonstration) (?:to|that|which|of|for)\b"
    r"|\bnever (?:been (?:tried|proposed|explored|studied)|before)"
    r"|\bno (?:prior|previous|earlier|published) (?:work|study|method) (?:has|does|uses|tries)"
    r"|\b(?:previously|hitherto) (?:unexplored|unknown|untried)"
)
DENIAL = re.compile(
    r"(?i)\b(?:no|not(?! only)|never|neither|nor|none|nothing|cannot|whether|if|future"
    r"|rather than|without claim\w*)\b|n't"
)
THIS = re.compile(
    rf"(?i)^\W*(?:it|its|this|these|an? (?:novel|new))\b|\b(?:this|the) (?:paper|{KINDS})\b"
)
REFUTED = re.compile(
    r"(?i)\b(?:refut(?:e[sd]?)|disprove[sdn]?|falsifie[sd]|rule[sd]? out|ineffective|useless"
    r"|unhelpful|harmful|hurts?|dead end|(?:is|was|proved|performed) worse"
    r"|(?:d(?:id|oes|o)(?: not|n.t)|fail(?:s|ed)? to) (?:work|help|improve|pay off)"
    r"|no (?:benefit|effect|gain|improvement))\b"
)
OF_THE_CODE = re.compile(r"(?i)\b(?:implementations?|code|program|attempts?)\b")
FAILED_IDEAS = re.compile(r"(?i)\b(?:failed|untested|crashed) ideas?\b|⟦gate\.untested⟧")
GOES_ON = re.compile(r"(?i)\W*(?:it|this|they|which|did|does|was|proved|had|gave|found)\b")


class Reaches:
    def __init__(self, cast: Cast):
        self.cast, summary = cast, cast.summary
        # An idea that failed once may have been tested in a later cycle.
        self.tested = {idea.title.lower() for idea in summary.ideas.ended if not is_untested(idea)}
        self.winner = winners_reach(summary)
        self.searched = summary.record.output(Library).complete

    @cached_property
    def ideas(self) -> list[tuple[Idea, re.Pattern[str]]]:
        return [(idea, self._name(idea)) for idea in self.cast.summary.ideas.ended if idea.title]

    def _name(self, idea: Idea) -> re.Pattern[str]:
        names = [rf"⟦idea\.{idea.cycle}\.(?:title|number)⟧", rf"\bidea {idea.cycle}\b"]
        return re.compile("|".join(filter(None, [*names, self.cast.spellings(idea.title)])), re.I)

    def check(self, passage: Passage) -> Iterator[Finding]:
        # First, so that a long table of ideas is not searched for each of their names.
        if not any(claim.search(self._spelt(passage.text)) for claim in (NEW, GRAND, REFUTED)):
            return
        if passage.kind == "reference" or self.cast.is_about_others(passage.text):
            return
        named: list[Idea] = []
        for clause in self.cast.clauses(passage.text):
            own = [idea for idea, name in self.ideas if name.search(clause)]
            named = own or (named if GOES_ON.match(clause) else [])
            for problem in filter(
                None, [self._boast(passage, clause, named), self._dismissal(clause, named)]
            ):
                yield passage.finding("overstated", f"{self.cast.shown(clause)} {problem}")

    def _spelt(self, text: str) -> str:
        """Without facts, but for the winner's name, which the writer chose."""
        name = self.cast.facts.get("winner.name")
        return FACT.sub("·", text.replace("⟦winner.name⟧", name.text if name else ""))

    def _boast(self, passage: Passage, clause: str, named: list[Idea]) -> str | None:
        ours = self.cast.is_about_us(passage.text) or THIS.search(clause)
        if not (named or ours or passage.kind == "heading"):
            return None
        text = self._spelt(clause)
        if is_asserted(GRAND, text):
            return "claims novelty of a kind that no search of the literature can show"
        if is_asserted(NEW, text) and (why := self._not_new(named)):
            return f"claims novelty, but {why}"
        return None

    def _not_new(self, named: list[Idea]) -> str | None:
        if not self.searched:
            return "no search of the literature was completed"
        reaches: dict[str, str] = {f"idea {idea.cycle}": idea.reach.label for idea in named}
        for who, label in (reaches or {"the winner": self.winner}).items():
            if label == "local":
                return f"{who} is a local extension of published work"
            if label != "distant":
                return f"the reach of {who} was not measured: call it no more than an extension"
        return None

    def _dismissal(self, clause: str, named: list[Idea]) -> str | None:
        untested = named and not any(idea.title.lower() in self.tested for idea in named)
        claim = REFUTED.search(clause) if untested or FAILED_IDEAS.search(clause) else None
        before = clause[: claim.start()] if claim else ""
        for _, name in self.ideas if claim else []:
            before = name.sub("", before)  # A title's own words hedge nothing.
        if (
            not claim
            or OF_THE_CODE.search(before)
            or is_hedged(re.sub(r"\btr(?:ied|y)\b", "", before))
        ):
            return None
        return "writes off an idea that no sound program tried: it is untested, not refuted"


def is_asserted(claim: re.Pattern[str], text: str) -> bool:
    return any(not DENIAL.search(text, 0, match.start()) for match in claim.finditer(text))
