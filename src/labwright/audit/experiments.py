"""Experiments that the paper tells of and the ledger lacks."""

import re
from collections.abc import Iterator

from labwright.audit.cast import EVERY_PART, GENERAL, REMOVING, Cast, is_hedged
from labwright.audit.document import CITE, FACT, REF, Passage
from labwright.ledger.outputs import Finding

VERBS = (
    r"r[au]n|evaluat\w+|test\w*|compar\w+|benchmark\w*|ablat\w+|validat\w+|repeat\w*|replicat\w+"
    r"|perform\w*|conduct\w*|carr\w+ out|experiment\w*|tri(?:ed|al)|verif\w+|confirm\w*"
    r"|swe(?:pt|ep)|train\w*|measur\w+|appl\w+"
)
# These need a fact, a table or a known program in the same sentence.
OBSERVED = re.compile(
    rf"(?i)\bwe (?:have )?(?:(?:also|further|additionally|separately) (?:{VERBS})"
    r"|(?:\w+ )?(?:tracked|monitored|measured|inspected|visuali[sz]ed|profiled|verified|observed"
    r"|confirmed|varied|swept|tried|checked|probed))\b"
    r"|\b(?:further|additional|preliminary|pilot|separate|extra|other|follow-up) "
    r"(?:experiments?|ablations?|runs?|tests?|stud(?:y|ies)|analys[ie]s)\b"
    r"|\b(?:perform(?:s|ed)|fare[sd]|did) (?:\w+ )?(?:as well|better|worse|similarly|comparably)"
)
SETTING = re.compile(
    rf"(?i)(?:\b(?:we|was|were|when)(?: \w+)? (?:{VERBS})(?: \S+){{0,3}}? (?:on|against|across)"
    r"|\bcompar\w+(?: \S+){0,2}? (?:with|to|against)"
    r"|\b(?:experiments?|results?|tests?) (?:on|with)"
    r"|\b(?:generali[sz]e[sd]?|transfer(?:s|red)?|carr(?:y|ies|ied) over|extend(?:s|ed)?) to"
    r"|\b(?:holds?|held|persists?) (?:on|across)|\b(?:outperform|surpass)\w*|\bbeats|better than)"
    r" ((?:[^\s,.()]|\.\d"
    r"| (?!(?:and|with|in|on|by|that|which|for|to|at|of|as|using|under|where|from)\b))+)"
)
OF_RESULTS = re.compile(
    r"(?i)\W*(?:it|(?:the |these )?(?:experiments?|results?|gains?|findings?))\b"
)
RIVALS = re.compile(r"(?i)(?:included|used|added|served?)(?: \S+){0,5} as (?:\w+ ){0,2}baselines")
REMOVED = re.compile(
    rf"(?i)\b(?:{REMOVING})\b.*?\b(?:drops?|dropped|reduce[sd]|lower(?:s|ed)|hurts?|degrade[sd]"
    r"|falls?|fell|worsen\w*|costs?|raise[sd]|increase[sd]|collapse[sd]|worse|improve[sd]"
    r"|led to|caused|made|gave|yielded)\b"
)
ABLATED = re.compile(r"(?i)\bablations?(?: \S+){0,6}? (?:show|confirm|reveal|indicat)")
ANALYSES = re.compile(
    r"(?i)\bt-tests?|\bp-values?|wilcoxon|anova|mann.whitney|mcnemar|chi-squared?|permutation test"
    r"|(?:user|human) (?:study|evaluation)|cross-validat\w+|grid search|sensitivity analysis"
    r"|sweep|signed-rank|paired test"
)
NOT_YET = re.compile(
    r"(?i)\b(?:would|could|should|may|might|future|leave|remains?|needed|next steps?|no|not)\b"
)
ELSEWHERE = re.compile(r"(?i)\b(?:another|additional|larger|second|several|real-world)\b")
VERB_FORMS = {"is", "are", "was", "were", "show", "shows", "showed", "confirm", "gives", "gave"}


class Experiments:
    def __init__(self, cast: Cast):
        self.cast = cast
        summary, record = cast.summary, cast.summary.record
        programs = [record.start.evaluator, *summary.opening.programs]
        files = (data[:200_000] for each in programs for data in record.tree(each).files.values())
        texts = [fact.text for fact in cast.facts.values()] + [str(record.start.requirements)]
        known = " ".join([*texts, *(data.decode(errors="replace") for data in files)]).lower()
        self.stems = set(map(stem, {*GENERAL, *re.findall("[a-z]+", known)}))
        self.letters = re.sub("[^a-z]", "", known)

    def check(self, passage: Passage) -> Iterator[Finding]:
        if passage.kind == "heading" or self.cast.is_about_others(passage.text):
            return
        for clause in self.cast.clauses(passage.text):
            found = (*self._settings(clause), *self._ablations(clause, passage.text))
            for what in (*found, *self._observations(clause, passage.text))[:1]:
                problem = f"tells of {what}, which the ledger does not have"
                yield passage.finding("not_run", f"{self.cast.shown(clause)} {problem}")

    def _settings(self, clause: str) -> Iterator[str]:
        for match in stated(ANALYSES, clause):
            if re.sub("[^a-z]", "", match[0].lower())[:9] not in self.letters:
                yield f"“{match[0]}”"
        if self.cast.is_about_us(clause) or OF_RESULTS.match(clause):
            unknown = (m[1] for m in stated(SETTING, clause) if not self._is_known(m[1]))
            yield from (f"a test with {self.cast.shown(phrase, 50)}" for phrase in unknown)
        if any(stated(RIVALS, clause)) and not self.cast.mentions(clause):
            yield "other baselines"

    def _ablations(self, clause: str, sentence: str) -> Iterator[str]:
        cast, some = self.cast, bool(self.cast.summary.final.ablations)
        named = any(m.who.startswith("ablation") for m in cast.mentions(sentence))
        if named or re.search(r"⟦(?:ablation|followup)", sentence):
            return
        if some and EVERY_PART.search(clause):
            return
        outcome = rf"(?i){cast.metric}|perform|gain|winner|overfit|diverg|unstable|result|differ"
        removed = any(stated(REMOVED, clause)) and re.search(outcome, clause)
        if removed or any(not some or " of " in m[0] for m in stated(ABLATED, clause)):
            yield "an ablation"

    def _observations(self, clause: str, sentence: str) -> Iterator[str]:
        others = [m for m in self.cast.mentions(sentence) if m.who != "winner"]
        anchored = others or any(mark.search(sentence) for mark in (FACT, REF, CITE))
        if not anchored and any(stated(OBSERVED, clause)):
            yield "a further experiment"

    def _is_known(self, phrase: str) -> bool:
        """Its last word and its proper names must occur in the study, its code or its facts."""
        if self.cast.mentions(phrase) or FACT.search(phrase) or REF.search(phrase):
            return True
        words = re.findall("[A-Za-z]+", CITE.sub("", phrase))
        names = [word for word in words if not word.islower()]
        verb = next((n for n, word in enumerate(words) if word in VERB_FORMS), len(words))
        known = all(stem(word) in self.stems for word in [*names, *words[:verb][-1:]])
        return known and not ELSEWHERE.search(phrase)


def stated(pattern: re.Pattern[str], clause: str) -> list[re.Match[str]]:
    """Where the clause says that this was done, and not that it might be."""
    found = pattern.finditer(clause)
    return [m for m in found if not is_hedged(clause[: m.end()]) and not is_put_off(clause, m)]


def is_put_off(clause: str, match: re.Match[str]) -> bool:
    rest = re.split(r"\b(?:that|and|which)\b", clause[match.end() :])[0]
    return bool(NOT_YET.search(clause[: match.start()]) or NOT_YET.search(rest))


def stem(word: str) -> str:
    return word.lower().removesuffix("s")[:7]
