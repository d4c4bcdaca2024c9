"""Which of the campaign's programs a sentence speaks of, and whether it commits itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from labwright.audit.document import CITE, FACT, Passage
from labwright.facts.fact import Facts
from labwright.facts.final import Comparison
from labwright.facts.summary import Summary

OURS = r"method|approach|program|model|algorithm|system|rule|technique|variant|solution|network"
ARMS = {
    "control": r"tuned (?:baseline|control)|random[- ]search(?: control)?|control arm"
    r"|(?:(?<=the )|(?<=a )|(?<=and )|^)control(?! (?:task|problem|signal|polic|law|input|loop))",
    "baseline": r"(?<!competing )baseline(?!s)",
    "winner": rf"winner|winning program|ours|(?:proposed|selected|resulting|new) (?:{OURS})"
    rf"|our (?:(?!base|abla|comp|dense)[\w-]+ )?(?:{OURS})",
}
AGAINST = (
    r"than|over|against|versus|vs\.?|with|to|from|on|upon|beats?|beating|exceeds?|exceeding|of"
    r"|outperforms?|outperforming|surpass(?:es|ing)?|matches|unlike|behind|above|below"
)
OBJECT = re.compile(rf"(?:\b(?:{AGAINST})|relation⟧)(?: both| that of)?(?: the| an?)? $", re.I)
HEDGE = re.compile(
    r"\b(?:no|not|never|neither|nor|nothing|none|cannot|fails? to|failed to|whether|if|unless"
    r"|would|could|may|might|should|perhaps|possibl[ey]|hypothes\w+|expect\w*|predict\w*|aim\w*"
    r"|meant|intend\w*|designed|hope\w*|seeks?|sought|tr(?:y|ies|ied)|asks?|future|goal|idea was"
    r"|in order|so as|rather than|instead of|without (?:\w+ ){0,2}(?:evidence|show\w*))\b|n't",
    re.I,
)
CLAUSE_END = re.compile(
    r"[;:]|,? \b(?:but|while|whereas|although|though|yet|however|because|since|so)\b"
    r"|, and\b|\band (?=it |its |we )"
)
OWN = re.compile(r"(?i)\b(?:we|our|the control|here)\b|⟦[\w.]+\.(?:mean|verdict|relation)⟧")
SHORTEST_NAME = 4
REMOVING = (
    r"without|remov\w+|ablating|revert\w+|disabl\w+|dropping|omitt\w+|going back|restoring"
    r"|freezing|replacing|swapping|(?:turn|switch)\w+ off"
)
REMOVAL = re.compile(rf"(?i)\b(?:{REMOVING})\b")
EVERY_PART = re.compile(
    r"(?i)\b(?:all|each|every|both|either)(?: \w+){0,3} (?:component|change|part|idea)s?\b"
)
EVERY_CONDITION = re.compile(
    r"(?i)\b(?:all|each|every|both)(?: \w+){0,2} (?:condition|environment|data ?set|task)s?\b"
)
# Words in which any campaign can be described, so that they name nothing in it.
GENERAL = """
data dataset set split seed item example sample instance problem task study trial run test
program baseline control winner method candidate alternative competitor rival arm variant
ablation idea evaluator benchmark score metric result one other each it itself them this these
both same chance zero noise expected search tuning knob version predecessor parent core thread
machine cpu gpu sandbox budget input point case here there alone only once again together
gain final best first better error time range mean value level
""".split()


@dataclass(frozen=True)
class Mention:
    who: str
    """`winner`, `baseline`, `control`, or as facts name them: `rival.1`, `ablation.2`."""
    start: int
    end: int
    is_object: bool
    """Whether something is compared with it, as in "better than the baseline"."""


class Cast:
    def __init__(self, summary: Summary, facts: Facts):
        self.summary, self.facts, self.spec = summary, facts, summary.spec
        self.mentions = cache(self._find_mentions)  # Each check asks of the same clauses.
        final = summary.final
        self.comparisons: dict[str, Comparison] = dict(final.comparisons)
        self.patterns: list[tuple[str, re.Pattern[str]]] = []
        for kind, family in (("rival", final.rivals), ("ablation", final.ablations)):
            for number, (name, comparison) in enumerate(family.items(), 1):
                self.comparisons[who := f"{kind}.{number}"] = comparison
                self._call(who, self.spellings(name))
        self.patterns.sort(key=lambda pair: -len(pair[1].pattern))
        if "winner.name" in facts:
            self._call("winner", self.spellings(facts["winner.name"].text))
        for who, words in ARMS.items():
            self._call(who, rf"\b(?:{words})\b")
        self.conditions = {
            f"condition.{number}": (self._place(name), each.comparison)
            for number, (name, each) in enumerate(final.conditions.items(), 1)
        }
        self.parts = part_patterns(list(final.ablations))
        self.metric = (
            rf"(?:{self.spellings(self.spec.metric.name, 1)}|\bscores?\b|\bmean\b(?![⟧.]))"
        )

    def spellings(self, name: str, shortest: int = SHORTEST_NAME) -> str:
        """The name in words, and every fact that prints it."""
        own = (k for k, fact in self.facts.items() if fact.text == name and k.endswith(".name"))
        words = "[ _-]".join(map(re.escape, re.split("[ _-]", name)))
        if len(parts := words.split("[ _-]")) > 2 and shortest > 1:  # "Learned feedback" will do.
            words = f"(?:{words}|{parts[0]} {parts[-1]})"
        usable = shortest == 1 or (
            len(name) >= shortest and name.lower().rstrip("s") not in GENERAL
        )
        plain = [rf"(?<!\w){words}(?!\w)"] if usable else []
        return "|".join([*(re.escape(f"⟦{key}⟧") for key in own), *plain])

    def _place(self, condition: str) -> re.Pattern[str]:
        """Its fact, or its name after "on" or "in", since it may be a word such as "small"."""
        before = r"(?:\b(?:on|in|under|for|to|and) (?:the )?(?:(?:held-out )?condition )?|(?=⟦))"
        return re.compile(rf"{before}(?:{self.spellings(condition, 1)})", re.I)

    def conditions_in(self, clause: str) -> list[str]:
        every = EVERY_CONDITION.search(clause)
        return [who for who, (name, _) in self.conditions.items() if every or name.search(clause)]

    def verdicts(self, who: str, clause: str) -> dict[str, str]:
        """Those on which a claim against `who` rests, each under its name."""
        within = self.conditions_in(clause) if who == "baseline" else []
        own = {f"the baseline in {self.name(each)}": self.conditions[each][1] for each in within}
        return {
            k: each.verdict for k, each in (own or {self.name(who): self.comparisons[who]}).items()
        }

    def _call(self, who: str, pattern: str) -> None:
        self.patterns.append((who, re.compile(pattern, re.I)))

    def _find_mentions(self, text: str) -> list[Mention]:
        """In order. Where two names overlap, the more particular one counts."""
        facts = [match.span() for match in FACT.finditer(text)]
        found: list[Mention] = []
        removing = REMOVAL.search(text)
        for who, pattern in self.patterns + (self.parts if removing else []):
            for match in pattern.finditer(text):
                start, end = match.span()
                inside = any(left < start and end < right for left, right in facts)
                if not inside and not any(m.start < end and start < m.end for m in found):
                    before = text[max(0, start - 40) : start]
                    found.append(Mention(who, start, end, bool(OBJECT.search(before))))
        # Where a fact names a part, a plain word that happens to be another part's name is not it.
        if any(m.who.startswith("ablation") and text[m.start] == "⟦" for m in found):
            found = [m for m in found if not m.who.startswith("ablation") or text[m.start] == "⟦"]
        return sorted(found, key=lambda mention: mention.start)

    def with_subjects(self, passages: list[Passage]) -> Iterator[Passage]:
        """With a leading "It" replaced by the program that the sentence before began with."""
        subject = None
        for passage in passages:
            if subject and (it := re.match(r"It(s?)\b", passage.text)):
                text = subject + "'s" * bool(it[1]) + passage.text[it.end() :]
                passage = replace(passage, text=text)
            first = next(iter(self.mentions(passage.text)), None)
            leads = first and passage.kind == "prose" and first.start <= len("The ")
            subject = passage.text[: first.end] if first and leads else None
            yield passage

    def clauses(self, text: str) -> Iterator[str]:
        """A question asserts nothing, so it has none. "It" is whatever was named before."""
        earlier: list[tuple[Mention, str]] = []
        for clause in [] if text.endswith("?") else filter(str.strip, CLAUSE_END.split(text)):
            named = [(m, clause[m.start : m.end]) for m in self.mentions(clause)]
            others = [words for m, words in earlier if m.who != "winner"]
            if others and [m.who for m, _ in named] == ["winner"]:
                clause = re.sub(r"\bit(?=\W*$)", f"the {others[-1]}".replace("\\", ""), clause)
            elif earlier and not named and not earlier[0][0].is_object:
                clause = re.sub(r"^ *it\b", f"the {earlier[0][1]}".replace("\\", ""), clause)
            earlier += named
            yield clause

    def is_about_us(self, text: str) -> bool:
        return bool(
            self.mentions(text) or FACT.search(text) or re.search(r"\b(?:[Ww]e|[Oo]ur)\b", text)
        )

    def is_about_others(self, text: str) -> bool:
        """Whether it reports cited work, which may well have the name of a rival or a part."""
        ours = [m for m in self.mentions(text) if m.who in ("winner", "baseline")]
        return bool(CITE.search(text)) and not (ours or OWN.search(text))

    def name(self, who: str) -> str:
        kind = who.partition(".")[0]
        if kind == who:
            return f"the {who}"
        return ("the winner without " if kind == "ablation" else "") + self.facts[
            f"{who}.name"
        ].text

    def shown(self, text: str, most: int = 90) -> str:
        """As a reader sees it."""
        text = FACT.sub(lambda m: self.facts[m[1]].text if m[1] in self.facts else m[1], text)
        text = re.sub("[⟪⟨]", "[", re.sub("[⟫⟩]", "]", text)).strip()
        return f"“{text[:most]}{'…' * (len(text) > most)}”"


def part_patterns(names: list[str]) -> list[tuple[str, re.Pattern[str]]]:
    """For what is removed, a word of its own will do: "convolutions" for "convolutional layers"."""
    stems = [{word[:7] for word in re.findall("[a-z]{7,}", name.lower())} for name in names]
    common = {word[:7] for word in GENERAL} | {"learned", "learnin", "trainin", "weights"}
    patterns = []
    for number, own in enumerate(stems, 1):
        if unique := own.difference(common, *(other for other in stems if other is not own)):
            patterns.append((f"ablation.{number}", re.compile(rf"(?i)\b(?:{'|'.join(unique)})\w*")))
    return patterns


def is_hedged(before: str) -> bool:
    """Whether what follows these words is denied, supposed or hoped for."""
    return bool(HEDGE.search(re.sub(r"(?i)\bnot only\b", "", FACT.sub(" ", before))))
