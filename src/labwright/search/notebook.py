"""What workers share: the best ideas, the latest and those in hand. Its size is bounded."""

from collections import Counter

from labwright.facts.ideas import OUTCOMES, Ideas
from labwright.ledger.entries.search import Idea

BEST, LATEST, TITLES, IN_HAND = 6, 10, 30, 8
LEAN_TITLES = 20
TESTED = ("accepted", "disqualified")
SCORED = (*TESTED, "behind")
UNTESTED = " (untested, not refuted)"


def notebook(ideas: Ideas, in_hand: list[str], lean: bool = False) -> str:
    ended = [idea for idea in ideas.ended if idea.title]
    accepted = [idea for idea in ended if idea.programs and idea.kept is not False]
    best = sorted(accepted, key=lambda i: ideas.merit(ideas.best(i.programs)), reverse=True)[:BEST]
    titles = LEAN_TITLES if lean else TITLES
    listed = {idea.cycle for idea in best}
    rest = [idea for idea in ended[-(BEST + LATEST + TITLES) :] if idea.cycle not in listed]
    counts = Counter(OUTCOMES[idea.outcome] for idea in ended)
    sections = {
        "So far": [", ".join(f"{n} {outcome}" for outcome, n in counts.items()) or "no ideas"],
        "Best": [entry(ideas, idea, 300) for idea in best],
        "Latest others": [entry(ideas, idea, 200) for idea in rest[-LATEST:]],
        "Tried earlier": [idea.title for idea in rest[:-LATEST][-titles:]],
        "From earlier campaigns, whose scores were on other seeds": earlier(ideas),
        "Being tried now by other workers": in_hand[-IN_HAND:],
    }
    parts = (
        f"{name}:\n" + "\n".join(f"- {x}" for x in lines)
        for name, lines in sections.items()
        if lines
    )
    return "\n\n".join(parts)


def ending(idea: Idea) -> str:
    """A failed implementation says nothing against its idea."""
    return OUTCOMES[idea.outcome] + UNTESTED * (idea.outcome not in TESTED)


def earlier(ideas: Ideas) -> list[str]:
    return ideas.record.series.notebook if ideas.record.series else []


def bequest(ideas: Ideas) -> list[str]:
    """The lines that the next campaign of a series gets."""

    def line(idea: Idea) -> str:
        result = ending(idea)
        if idea.programs:
            scores = ideas.best(idea.programs), ideas.cycles[idea.cycle].parent
            result = "{:.5g}, from {:.5g}".format(*map(ideas.score, scores))
        return f"{idea.title}: {result} | {' '.join((idea.reason or idea.notes).split())[:100]}"

    return [*earlier(ideas), *(line(idea) for idea in ideas.ended if idea.title)][-TITLES:]


def entry(ideas: Ideas, idea: Idea, detail: int) -> str:
    parent = ideas.cycles[idea.cycle].parent
    if idea.programs:
        best = ideas.best(idea.programs)
        tuned = " after tuning" if best != idea.programs[0] else ""
        result = f"{ideas.score(best):.5g}{tuned}, from {ideas.score(parent):.5g}"
        result += "".join(f", but breaks the guard on {name}" for name in ideas.broken_guards(best))
        result += ", not kept" * (idea.kept is False)
    elif idea.behind:
        result = f"{ideas.score(idea.behind):.5g}, from {ideas.score(parent):.5g}, not checked"
        result += "".join(f", breaks the guard on {n}" for n in ideas.broken_guards(idea.behind))
    else:
        result = ending(idea)
    origin = f"on #{name}" if (name := ideas.name_of(parent)).isdigit() else f"on the {name}"
    remarks = (" ".join(text.split())[:detail] for text in (idea.reason, idea.notes) if text)
    return " | ".join([f"#{idea.cycle} {idea.title} ({origin}): {result}", *remarks])


def describe_program(ideas: Ideas, program: str) -> str:
    numbers = [f"#{idea.cycle}" for idea in ideas.ancestry(program)]
    steps = f" with the notebook's {', '.join(numbers[-12:])}" if numbers else ""
    start = "baseline" if ideas.origin == ideas.baseline else "best program of earlier campaigns"
    return f"the {start}{steps}, and scores {ideas.score(program):.5g}"
