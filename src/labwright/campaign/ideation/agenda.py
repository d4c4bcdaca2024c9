"""A pool's methodologies as cycles: one component at a time, on what was kept before it."""

import math
from dataclasses import dataclass

from labwright.facts.ideas import Ideas
from labwright.facts.scores import deviation
from labwright.ledger.entries.pools import Pool
from labwright.ledger.entries.search import Cycle, Idea
from labwright.ledger.outputs import Finalist


@dataclass(frozen=True)
class Item:
    finalist: int
    component: int
    parent: str


class Agenda:
    def __init__(self, ideas: Ideas, pool: Pool | None):
        self.ideas = ideas
        self.finalists = {each.number: each for each in pool.finalists} if pool else {}
        self._ended = {idea.cycle: idea for idea in ideas.ended if idea.outcome != "unfinished"}

    def next_item(self) -> Item | None:
        """Every idea gets its first cycle before any gets a second. Then those that gained lead."""
        ready = [n for n in self._unfinished() if all(c.number in self._ended for c in self._of(n))]
        if not ready:
            return None
        number = min(ready, key=lambda n: (bool(self._of(n)), not self._kept(n), len(self._of(n))))
        kept = self._kept(number)
        parent = self.ideas.best(kept[-1].programs) if kept else self.ideas.origin.program
        return Item(number, len(self._of(number)), parent)

    def waits_for(self, running: set[int]) -> bool:
        """Whether a component is yet to begin, and only for want of a cycle that is under way."""
        blocked = any(c.number in running for n in self._unfinished() for c in self._of(n))
        return blocked and not self.next_item()

    def brief(self, cycle: Cycle) -> str:
        """What the cycle's agents are told beside the component's own plan."""
        finalist: Finalist = self.finalists[cycle.finalist or 0]
        kept = [idea.title for idea in self._kept(finalist.number) if idea.cycle < cycle.number]
        return "\n".join(
            [
                f"This is one component of the method “{finalist.title}”. Add it alone.",
                f"Of the method's other components, the program has: {'; '.join(kept) or 'none'}.",
                "For reference, the whole method's equations:",
                *(f"- {each}" for each in finalist.methodology.equations),
                "And its steps:",
                *(f"- {each}" for each in finalist.methodology.steps),
            ]
        )

    def _of(self, number: int) -> list[Cycle]:
        return [cycle for cycle in self.ideas.cycles.values() if cycle.finalist == number]

    def _kept(self, number: int) -> list[Idea]:
        ended = (self._ended.get(cycle.number) for cycle in self._of(number))
        return [idea for idea in ended if idea and idea.kept and idea.programs]

    def _unfinished(self) -> list[int]:
        sizes = {n: len(each.methodology.components) for n, each in self.finalists.items()}
        return [number for number, size in sizes.items() if len(self._of(number)) < size]


def gains(ideas: Ideas, program: str, parent: str, deviations: float) -> bool:
    """By more than the noise of a difference between two trials. It selects; it is no proof."""
    noise = math.sqrt(2) * deviation(ideas.record.baseline_trials, ideas.metric.name)
    gain = ideas.metric.sign * (ideas.score(program) - ideas.score(parent))
    return gain > deviations * noise and not ideas.broken_guards(program)
