"""The agents' ideas as the ledger has them: who descends from whom, and what each scored."""

import threading
from collections import Counter
from typing import Any
from weakref import WeakKeyDictionary

from labwright.facts.scores import broken_guards
from labwright.ledger.entries.campaign import Setup, Step
from labwright.ledger.entries.search import Cycle, Dismissal, Idea
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Turn
from labwright.ledger.record import Record

OUTCOMES = {
    "accepted": "accepted",
    "failed": "failed",
    "rejected": "refused by the check",
    "disqualified": "disqualified",
    "unchecked": "could not be checked",
    "empty": "changed nothing",
    "repeated": "repeated a program",
    "no_idea": "no usable proposal",
    "unfinished": "cut off by the budget",
    "behind": "no gain and not checked",
}


def latest_ideas(record: Record, entries: int | None = None) -> list[Idea]:
    """A cycle that was cut off can be finished later, and then has a second entry."""
    latest = {(idea.seed, idea.cycle): idea for idea in record.all(Idea)[:entries]}
    dismissals = {each.program: each for each in record.all(Dismissal)}
    cycles = {(cycle.seed, cycle.number): cycle for cycle in record.all(Cycle)}
    # Under a later rule, each descendant is checked for itself.
    fallen = {program for program, each in dismissals.items() if each.outcome == "disqualified"}

    def standing(idea: Idea) -> Idea:
        cycle = cycles[idea.seed, idea.cycle]
        if found := idea.programs and dismissals.get(idea.programs[0]):
            outcome, reason = found.outcome, found.reason
        elif idea.programs and fallen.intersection([cycle.parent, cycle.other]):
            outcome, reason = "disqualified", "it was built on a program that was then disqualified"
        else:
            return idea
        fallen.update(idea.programs if outcome == "disqualified" else [])
        return idea.model_copy(update={"outcome": outcome, "reason": reason, "programs": []})

    return list(map(standing, sorted(latest.values(), key=lambda idea: idea.seq)))


def is_untested(idea: Idea) -> bool:
    """No sound program came of it, which says nothing against the idea."""
    return bool(idea.title) and idea.outcome not in ("accepted", "disqualified")


def inspection_key(program: str) -> str:
    return f"inspect-{program[:12]}"


class Index:
    """What is known of one record's ideas, so that a cycle reads only the entries that are new."""

    def __init__(self, record: Record):
        self.stamp = stamp_of(record)
        self.seed = record.setup.settings.seed
        self.baseline = record.baseline_trials[0]
        self.origin = (record.incumbent_trials("search") or [self.baseline])[0]
        self.merits: dict[int, tuple[bool, float]] = {}
        """By a trial's row."""
        self.cycles: dict[int, Cycle] = {}
        self.of_cycle: dict[int, Idea] = {}
        self.made_by: dict[str, Idea] = {}
        self.outcomes = Counter[str]()
        self._ideas = self._cycles = 0

    def catch_up(self, record: Record) -> None:
        # In this order, since other threads append, and an idea comes after its cycle.
        ideas, cycles = record.all(Idea)[self._ideas :], record.all(Cycle)[self._cycles :]
        self._ideas, self._cycles = self._ideas + len(ideas), self._cycles + len(cycles)
        self.cycles.update((cycle.number, cycle) for cycle in cycles if cycle.seed == self.seed)
        ideas = [idea for idea in ideas if idea.seed == self.seed]
        numbers = {idea.cycle for idea in ideas}
        repeated = len(numbers) < len(ideas) or any(n in self.of_cycle for n in numbers)
        if repeated or (record.all(Dismissal) and any(idea.programs for idea in ideas)):
            self.of_cycle, self.made_by, self.outcomes = {}, {}, Counter()
            ideas = [idea for idea in latest_ideas(record, self._ideas) if idea.seed == self.seed]
        for idea in ideas:
            self.of_cycle[idea.cycle] = idea
            self.made_by.update(dict.fromkeys(idea.programs, idea))
            self.outcomes[idea.outcome] += 1


def stamp_of(record: Record) -> list[int]:
    """Each of these entries can change what the earlier ones mean."""
    return [len(record.all(Setup)), len(record.all(Step)), len(record.all(Dismissal))]


INDEXES = WeakKeyDictionary[Record, Index]()
INDEXING = threading.Lock()


class Ideas:
    """As they stand now. It does not follow the ledger."""

    def __init__(self, record: Record):
        self.record = record
        self.metric = record.spec.metric
        with INDEXING:
            if not (index := INDEXES.get(record)) or index.stamp != stamp_of(record):
                index = INDEXES[record] = Index(record)
            index.catch_up(record)
            self.of_cycle, self.outcomes = index.of_cycle.copy(), index.outcomes.copy()
            self.cycles, self.made_by = index.cycles.copy(), index.made_by.copy()
        self.ended = list(self.of_cycle.values())
        self.baseline = index.baseline
        self.origin = index.origin
        """Where new lineages start."""
        self._merits = index.merits

    def trial(self, program: str) -> Trial:
        """An accepted program's trial on the seed that all share."""
        find, seed = self.record.trial, self.baseline.seed
        return find("search", program, seed) or find("drafting", program, seed) or self.baseline

    def inherited(self, program: str) -> list[str]:
        """The titles of earlier campaigns' ideas that are in the program."""
        series = self.record.series
        cycles = (self.cycles[idea.cycle] for idea in self.ancestry(program))
        sources = {program, *(p for cycle in cycles for p in (cycle.parent, cycle.other))}
        return series.lineage if series and series.search.incumbent in sources else []

    def name_of(self, program: str) -> str:
        """For a program that others were built on."""
        if program == self.baseline.program:
            return "baseline"
        if known := self.made_by.get(program):
            return str(known.cycle)
        ideas = (idea for idea in self.record.all(Idea) if program in idea.programs)
        return next((str(idea.cycle) for idea in ideas), "incumbent")

    def score(self, program: str) -> float:
        return self.trial(program).metrics[self.metric.name]

    def broken_guards(self, program: str) -> list[str]:
        return broken_guards(self.record.spec, {0: self.trial(program)}, {0: self.baseline})

    def merit(self, program: str) -> tuple[bool, float]:
        if (row := self.trial(program).seq) not in self._merits:
            sound = not self.broken_guards(program)
            self._merits[row] = sound, self.metric.sign * self.score(program)
        return self._merits[row]

    def best(self, programs: list[str]) -> str:
        return max(programs, key=self.merit)

    def ancestry(self, program: str) -> list[Idea]:
        """The ideas on the way from the baseline, with any combined in, oldest first."""
        found: dict[int, Idea] = {}
        pending = [program]
        while pending:
            if (idea := self.made_by.get(pending.pop())) and idea.cycle not in found:
                found[idea.cycle] = idea
                cycle = self.cycles[idea.cycle]
                pending += filter(None, [cycle.parent, cycle.other])
        return [found[number] for number in sorted(found)]

    def account(self, program: str) -> dict[str, Any] | None:
        """The inspector's answer on an accepted program's idea."""
        key = inspection_key(idea.programs[0]) if (idea := self.made_by.get(program)) else None
        turns = (turn for turn in self.record.all(Turn) if key and key in turn.key)
        return next((turn.answer for turn in turns if turn.answer), None)

    def leaders(self) -> list[str]:
        """The best program of each lineage that leads the origin, best first."""
        roots: dict[str, int] = {}
        lineages: dict[int, list[str]] = {}
        for program, idea in self.made_by.items():
            root = roots[program] = roots.get(self.cycles[idea.cycle].parent, idea.cycle)
            lineages.setdefault(root, []).append(program)
        bests = (self.best(programs) for programs in lineages.values())
        floor = self.merit(self.origin.program)
        return sorted((p for p in bests if self.merit(p) > floor), key=self.merit, reverse=True)
