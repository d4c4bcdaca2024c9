"""A comparison that is stronger than its verdict."""

import re
from collections.abc import Iterator

from labwright.audit.cast import EVERY_PART, REMOVAL, Cast, Mention, is_hedged
from labwright.audit.document import CITE, FACT, Passage
from labwright.ledger.outputs import Finding

CLAIMS = {
    "better": r"out(?:perform|score|class|strip)\w+|surpass\w*|exceed\w*|beat(?:s|ing|en)?|superior"
    r"|better|improv(?:es?|ed|ing)|boost(?:s|ed)|dominates?|wins?|stronger|ahead of|more accurate"
    r"|(?:significant|substantial|clear|marked|consistent|reliable|real|large|decisive|robust)(?:ly)?"
    r" (?:\w+ )?(?:improvements?|gains?|advantage|higher|lower|increase\w*|reduc\w+|margin)"
    r"|most accurate|(?:an?|the|its) (?:\w+ )?(?:advantage|edge)(?= over)"
    r"|an? (?:\w+ )?(?:improvement|advantage|edge|lead)|best of|prevails?|tops|edges out"
    r"|help(?:s|ed)|contribut(?:es|ed)|matter(?:s|ed)|drives"
    r"|essential|crucial|critical|necessary|responsible for|accounts for",
    "worse": r"worse|underperform\w+|inferior|falls? (?:behind|short)|hurts?|harms?|degrades?"
    r"|trails?|lags?|loses to|less accurate",
    "equivalent": r"equivalent|on a? ?par|as (?:good|well|accurate) as|match(?:es|ed)"
    r"|no (?:effect|difference)|irrelevant|redundant|unnecessary",
}
CLAIM = re.compile(
    "|".join(rf"(?P<{name}>\b(?:{words})\b)" for name, words in CLAIMS.items()), re.I
)
OPPOSITE = {"better": "worse", "worse": "better", "equivalent": "equivalent"}
EVERYONE = re.compile(
    r"(?i)\b(?:all|every|both|any)(?: \w+){0,3} "
    r"(?:baseline|method|rival|arm|alternative|competitor|other|program|comparator)s?\b"
)
SEARCH = re.compile(
    r"(?i)\bsearch (?:split|data|seeds?|trials?|scores?)|(?:in|during) the search|exploratory"
)
DEFINITION = re.compile(
    r"(?i)\b(?:higher|lower|larger|smaller)(?: \S+){0,2} (?:is|are) $|better⟧ is $|called $"
)
WE = re.compile(r"(?i)^\W*(?:it|its|this|we|our|the results?|these results)\b")
BEST = re.compile(r"(?i)\bstate[- ]of[- ]the[- ]art|best (?:known|published|ever)|unprecedented")


def check_strength(passage: Passage, cast: Cast) -> Iterator[Finding]:
    for clause in [] if cast.is_about_others(passage.text) else cast.clauses(passage.text):
        masked = FACT.sub(lambda fact: "·" * len(fact[0]), clause)
        for claim in CLAIM.finditer(masked):
            before = clause[: claim.start()]
            exploratory = SEARCH.search(clause) and "significant" not in claim[0].lower()
            if not (is_hedged(before) or DEFINITION.search(before) or exploratory):
                yield from weigh(passage, clause, claim, cast)
        yield from check_boasts(passage, clause, cast)


def weigh(passage: Passage, clause: str, claim: re.Match[str], cast: Cast) -> Iterator[Finding]:
    if "significant" in clause.lower() and is_between_others(clause, claim, cast):
        problem = "only the winner was tested against the others"
        yield passage.finding("overstated", f"{cast.shown(clause)} has no verdict: {problem}")
    for who, needed in asserted(clause, claim, cast):
        for name, verdict in cast.verdicts(who, clause).items():
            if verdict != needed:
                problem = f"claims more than was shown: the verdict against {name} is {verdict}"
                yield passage.finding("overstated", f"{cast.shown(clause)} {problem}")
                return


def asserted(clause: str, claim: re.Match[str], cast: Cast) -> Iterator[tuple[str, str]]:
    """Each program that the claim is about, with the winner's verdict against it that it needs."""
    kind, mentions = str(claim.lastgroup), cast.mentions(clause)
    kind = OPPOSITE[kind] if is_passive(clause, claim) else kind
    before = [m for m in mentions if m.end <= claim.start()]
    after = [m for m in mentions if m.start >= claim.end()]
    parts = [m.who for m in mentions if m.who.startswith("ablation")]
    if EVERY_PART.search(clause, 0, claim.start()):
        parts = [who for who in cast.comparisons if who.startswith("ablation")]
    subject = next((m.who for m in before if not m.is_object), None)
    if not subject and WE.match(clause) and not CITE.search(clause):
        subject = "winner"
    objects = [m.who for m in after if m.who != "winner" and m.who not in parts]
    if parts and not objects and (subject != "winner" or REMOVAL.search(clause)):
        yield from ((who, OPPOSITE[kind] if REMOVAL.search(clause) else kind) for who in parts)
    elif subject in (None, "winner") and EVERYONE.search(clause, claim.end()):
        others = (who for who in cast.comparisons if not who.startswith("ablation"))
        yield from ((who, kind) for who in others if subject)
    elif subject == "winner" or (not subject and objects and not CITE.search(clause)):
        yield from ((who, kind) for who in objects or unnamed(clause, claim, before, cast))
    elif subject and any(m.who == "winner" for m in after):
        yield subject, OPPOSITE[kind]


def is_between_others(clause: str, claim: re.Match[str], cast: Cast) -> bool:
    named = [m for m in cast.mentions(clause) if not m.who.startswith("ablation")]
    subjects = {m.who for m in named if m.end <= claim.start() and not m.is_object}
    objects = {m.who for m in named if m.start >= claim.end()} - subjects
    return bool(subjects and objects) and "winner" not in subjects | objects


def is_passive(clause: str, claim: re.Match[str]) -> bool:
    return bool(re.match("(?:out|surp|exce|beat)\\w*e[dn] by ", clause[claim.start() :]))


def unnamed(clause: str, claim: re.Match[str], before: list[Mention], cast: Cast) -> list[str]:
    """With no one named after it, as in "it improves accuracy", a claim is about the baseline."""
    if named := [m.who for m in before if m.is_object and m.who != "winner"]:
        return named
    if re.search("competitor|rival", clause[claim.end() :]):
        rivals = [who for who in cast.comparisons if who.startswith("rival")]
        return rivals if len(rivals) == 1 else []
    of_results = re.search(rf"(?i){cast.metric}|performance|results?\b|significant", clause)
    alone = not re.search(r"\w", clause[claim.end() :]) and re.match(
        "better|worse|sup|win", claim[0]
    )
    return ["baseline"] if of_results or alone else []


def check_boasts(passage: Passage, clause: str, cast: Cast) -> Iterator[Finding]:
    if not (cast.is_about_us(clause) or WE.match(clause)) or CITE.search(clause):
        return
    if (boast := BEST.search(clause)) and not is_hedged(clause[: boast.start()]):
        problem = "no comparison with the published best was made"
        yield passage.finding("overstated", f"{cast.shown(clause)} claims too much: {problem}")
