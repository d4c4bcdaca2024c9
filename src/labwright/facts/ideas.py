"""The agents' ideas as the ledger has them: who descends from whom, and what each scored."""

from functools import cached_property
from operator import attrgetter
from typing import Any

from labwright.facts.scores import broken_guards
from labwright.ledger.entries import Cycle, Dismissal, Idea, Trial, Turn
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
}


def latest_ideas(record: Record) -> list[Idea]:
    """A cycle that was cut off can be finished later, and then has a second entry."""
    latest = {(idea.seed, idea.cycle): idea for idea in record.all(Idea)}
    ideas = sorted(latest.values(), key=attrgetter("seq"))
    if not (dismissals := {each.program: each for each in record.all(Dismissal)}):
        return ideas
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

    return list(map(standing, ideas))


def is_untested(idea: Idea) -> bool:
    """No sound program came of it, which says nothing against the idea."""
    return bool(idea.title) and idea.outcome not in ("accepted", "disqualified")


def inspection_key(program: str) -> str:
    return f"inspect-{program[:12]}"


class Ideas:
    def __init__(self, record: Record):
        self.record = record
        self.spec = record.spec
        self.metric = self.spec.metric
        seed = record.setup.settings.seed
        self.ended = [idea for idea in latest_ideas(record) if idea.seed == seed]
        self.cycles = {cycle.number: cycle for cycle in record.all(Cycle) if cycle.seed == seed}
        self.baseline = record.baseline_trials[0]
        self.origin = (record.incumbent_trials("search") or [self.baseline])[0]
        """Where new lineages start."""

    @cached_property
    def made_by(self) -> dict[str, Idea]:
        return {program: idea for idea in self.ended for program in idea.programs}

    @cached_property
    def _first_cycles(self) -> dict[str, int]:
        return {p: idea.cycle for idea in self.record.all(Idea)[::-1] for p in idea.programs}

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
        return str(self._first_cycles.get(program, "incumbent"))

    def score(self, program: str) -> float:
        return self.trial(program).metrics[self.metric.name]

    def broken_guards(self, program: str) -> list[str]:
        if not self.spec.guards:  # Each cycle asks this of every program so far.
            return []
        return broken_guards(self.spec, {0: self.trial(program)}, {0: self.baseline})

    def merit(self, program: str) -> tuple[bool, float]:
        return not self.broken_guards(program), self.metric.sign * self.score(program)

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
        for idea in self.ended:
            root = roots.get(self.cycles[idea.cycle].parent, idea.cycle)
            roots |= dict.fromkeys(idea.programs, root)
            lineages.setdefault(root, []).extend(idea.programs)
        bests = (self.best(programs) for programs in lineages.values() if programs)
        floor = self.merit(self.origin.program)
        return sorted((p for p in bests if self.merit(p) > floor), key=self.merit, reverse=True)
