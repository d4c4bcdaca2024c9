"""Which program a worker builds on next."""

import itertools

from labwright.facts.ideas import Ideas
from labwright.ledger.entries.search import Cycle, Idea
from labwright.settings import Agents

COMBINE_EVERY = 4


def earlier_cycles(ideas: Ideas, worker: int, before: int) -> list[Cycle]:
    return [c for c in ideas.cycles.values() if c.worker == worker and c.number < before]


def stretch(ideas: Ideas, worker: int, before: int, restart: int) -> list[Cycle]:
    """The worker's cycles since its last restart: all that it remembers."""
    own = earlier_cycles(ideas, worker, before)
    return own[len(own) - len(own) % restart :]


def eligible(ideas: Ideas) -> dict[str, Idea]:
    """The programs that may win or be built on. A component that was not kept has none."""
    return {program: idea for program, idea in ideas.made_by.items() if idea.kept is not False}


def leaders_of(ideas: Ideas) -> list[str]:
    """In place of a component that was not kept, the program to which it was added."""
    standing = eligible(ideas)
    firm = (
        p if p in standing else ideas.cycles[ideas.made_by[p].cycle].parent for p in ideas.leaders()
    )
    return sorted(
        (program for program in firm if program in standing), key=ideas.merit, reverse=True
    )


def choose_parents(
    ideas: Ideas, worker: int, number: int, options: Agents
) -> tuple[str, str | None]:
    """The program to change, and perhaps a second whose gain is to be brought into it."""
    leaders = leaders_of(ideas)[: options.lineages]
    if number % COMBINE_EVERY == 0 and (pair := uncombined(ideas, leaders)):
        return pair
    if recent := stretch(ideas, worker, number, options.restart):
        numbers = {cycle.number for cycle in recent}
        made = [program for program, idea in eligible(ideas).items() if idea.cycle in numbers]
        return ideas.best([*(cycle.parent for cycle in recent), *made]), None
    # Every other restart goes to the best program. The rest tend another lineage, or found one.
    turn = worker + len(earlier_cycles(ideas, worker, number)) // options.restart
    rank = 1 + turn // 2 % (options.lineages - 1) if turn % 2 and options.lineages > 1 else 0
    return (leaders[rank] if rank < len(leaders) else ideas.origin.program), None


def uncombined(ideas: Ideas, leaders: list[str]) -> tuple[str, str] | None:
    tried = {frozenset((c.parent, c.other)) for c in ideas.cycles.values() if c.other}
    for first, second in itertools.combinations(leaders, 2):
        contained = ideas.made_by[second] in ideas.ancestry(first)
        if frozenset((first, second)) not in tried and not contained:
            return first, second
    return None
