"""A direction that contradicts the metric's goal, or the sign of what was measured."""

import re
from collections.abc import Iterator

from labwright.audit.cast import REMOVAL, Cast, Mention, is_hedged
from labwright.audit.document import Passage
from labwright.audit.strength import SEARCH, WE
from labwright.ledger.outputs import Finding
from labwright.study.spec import Measure

UP = (
    r"more|above|higher|larger|greater|"
    r"increas\w+|rais\w+|ris(?:e|es|ing)|rose|maximi[sz]\w+|\\uparrow"
)
DOWN = (
    r"fewer|below|lower\w*|smaller|less|"
    r"decreas\w+|reduc\w+|falls?|fell|drops?|cuts?|minimi[sz]\w+|\\downarrow"
)
WAY = rf"(?:(?<!\w)(?:(?P<up>{UP})|(?P<down>{DOWN}))\b)"
# "Higher mean test accuracy", but not "a larger step improves accuracy".
QUALIFIERS = rf"(?: (?!of |than |[a-z]{{3,}}s |{UP}|{DOWN})\S+){{0,2}}?"
PREFERENCE = re.compile(
    rf"(?i){WAY}(?: \S+){{0,3}}? (?:is|are|means?|indicates?) (?:an? )?(?P<is>better|worse)"
)
FROM_TO = re.compile(
    r"(?i)\b(improv|worsen|degrad|increas|rais|ris|ros|gr[eo]w|reduc|lower|drop|f[ae]ll|decreas)\w*"
    r".*? from (?:\S+ ){0,2}?⟦([\w.]+)⟧.*? to ⟦([\w.]+)⟧"
)
RELATIVE = re.compile(r",? (?:which|whose|that)\b")
SPEAKER = re.compile(r"(?i)\b(?:we|our)\b")
# Where agents made the winner, tuning is what the control did.
TUNING = re.compile(r"(?i)\btun(?:ing|er)\b")
UNCLEAR = "?"
RISING = ("increas", "rais", "ris", "ros", "grow", "grew")


def check_direction(passage: Passage, cast: Cast) -> Iterator[Finding]:
    measure = measure_in(passage.text, cast)
    goal = f"{'higher' if measure.sign > 0 else 'lower'} {measure.name} is better"
    topic = "winner"
    for clause in cast.clauses(passage.text):
        if any(sign != measure.sign for sign in preferences(clause, cast)):
            yield passage.finding("wrong_direction", f"{cast.shown(clause)} is reversed: {goal}")
        elif measure is cast.spec.metric and (
            is_reversed(clause, topic, cast) or runs_back(clause, cast)
        ):
            problem = f"the scores go the other way, and {goal}"
            yield passage.finding("wrong_direction", f"{cast.shown(clause)} is reversed: {problem}")
        topic = subject_among(cast.mentions(clause)) or topic


def measure_in(text: str, cast: Cast) -> Measure:
    guards = (g for g in cast.spec.guards if re.search(cast.spellings(g.name, 1), text, re.I))
    return next(guards, cast.spec.metric)


def sign_of(match: re.Match[str]) -> int:
    return 1 if match["up"] else -1


def preferences(clause: str, cast: Cast) -> Iterator[int]:
    """The way that the clause says is the good one."""
    for match in PREFERENCE.finditer(clause):
        words = clause[match.end("up" if match["up"] else "down") : match.start("is")].split()
        between = [word for word in words if word not in ("a", "an")][:-1]
        if not between or re.search(rf"(?i){cast.metric}|values?|numbers?", " ".join(between)):
            yield sign_of(match) * (1 if match["is"].lower() == "better" else -1)
    patterns = (
        rf"(?=m\w\wimi){WAY}(?: the| its| mean| test)* {cast.metric}",
        rf"{cast.metric},? (?:which|that|is|was)(?: \w+){{0,3}} (?=m\w\wimi){WAY}",
        rf"{cast.metric} \(?\$ ?(?=\\){WAY}",
        rf"\b(?:gain|improvement) (?:is|means) an? {WAY} in {cast.metric}",
        rf"\b(?:improv\w+|better|wins?)\b.* (?:by|with(?: an?)?) {WAY}(?: the| its)? {cast.metric}",
    )
    for pattern in patterns:
        if found := re.search(pattern, clause, re.I):
            yield sign_of(found)


def is_reversed(clause: str, topic: str, cast: Cast) -> bool:
    """As in "the winner has a higher error than the baseline", when its error is the lower."""
    opposite = r"\b(?:error rate|errors|mistakes)\b" if cast.spec.metric.sign > 0 else "(?!)"
    for noun, turn in ((cast.metric, 1), (opposite, -1)):
        way = re.search(rf"(?i){WAY}(?<!above)(?<!below){QUALIFIERS} {noun}", clause)
        links = r"(?: of(?: \S+){1,3}?)?(?: is| was| are| were| lies| ⟦\S+⟧| \w+ly)*"
        way = way or re.search(rf"(?i){noun}{links} {WAY}", clause)
        if way and not (is_hedged(clause[: way.end()]) or SEARCH.search(clause)):
            position = way.start("up" if way["up"] else "down")
            subject = subject_at(clause, position, topic, cast)
            change = measured_change(clause, position, subject, cast) if subject != UNCLEAR else 0
            return not PREFERENCE.search(clause) and turn * change * sign_of(way) < 0
    return False


def subject_among(mentions: list[Mention]) -> str | None:
    return next((m.who for m in mentions if not m.is_object), None)


def subject_at(clause: str, position: int, topic: str, cast: Cast) -> str | None:
    """Whose metric goes the way of the word at `position`. None if no program is named for it.

    `topic` is the subject of the sentence's earlier clauses.
    """
    before = [m for m in cast.mentions(clause) if m.end <= position]
    subject, words = subject_among(before), clause[:position]
    for last in [m for m in before if not m.who.startswith("ablation")][-1:]:
        if last.who != subject and (not last.is_object or RELATIVE.match(clause, last.end)):
            return UNCLEAR  # "... and the control, which scores below the baseline".
        owning = rf"(?i)(?:^\W*with|{cast.metric} of)(?: the)? $"
        if not subject and re.search(owning, clause[: last.start]):
            return last.who
    if subject:
        return subject
    carried = topic != "winner" and not topic.startswith("ablation") and not SPEAKER.search(words)
    tuned = cast.summary.by_agents and TUNING.search(words)
    return UNCLEAR if carried or tuned else None


def measured_change(clause: str, position: int, subject: str | None, cast: Cast) -> float:
    """How far the metric of the clause's subject lies above that of what it is compared with."""
    mentions = sorted(cast.mentions(clause), key=lambda m: m.start < position)  # Those after first.
    named = [m.who for m in mentions] + re.findall(r"⟦(ablation\.\d+)\.mean", clause)
    others = [who for who in named if who not in ("winner", subject) and who in cast.comparisons]
    if subject == "winner" or (not subject and (others or WE.match(clause))):
        other, side = (others or ["baseline"])[0], 1
    elif subject and not others:
        other, side = subject, 1 if subject.startswith("ablation") else -1
    else:
        return 0
    if other.startswith("ablation") and REMOVAL.search(clause, 0, position):
        side = -1
    elif other.startswith("ablation") and not subject:
        return 0  # With the part or without it: the words do not say.
    gain = cast.comparisons[other].gain
    return side * gain.mean * cast.spec.metric.sign if gain else 0


def runs_back(clause: str, cast: Cast) -> bool:
    """As in "improves from 0.090 to 0.093", where lower is better."""
    if not (match := FROM_TO.search(clause)) or not all(
        ".mean" in name for name in match.groups()[1:]
    ):
        return False
    first, second = (cast.facts[n].value if n in cast.facts else None for n in match.groups()[1:])
    goal = cast.spec.metric.sign
    ways = {"improv": goal, "worsen": -goal, "degrad": -goal} | dict.fromkeys(RISING, 1)
    return None not in (first, second) and (second - first) * ways.get(match[1].lower(), -1) < 0  # type: ignore[operator]
