"""What the scorer reads of each stage."""

import re
from collections.abc import Iterable

from labwright.agents.answers import Proposal
from labwright.agents.seats import all_seats
from labwright.campaign.team.dossier import dossier_values
from labwright.facts.catalogue import compute_facts
from labwright.facts.exploring import pool_in
from labwright.facts.fact import as_printed
from labwright.facts.ideas import Ideas
from labwright.facts.summary import Summary
from labwright.ledger.entries.search import Idea
from labwright.ledger.entries.turns import Turn
from labwright.ledger.outputs import Component, Finalist, Manuscript, Sketch
from labwright.ledger.record import Record
from labwright.settings import Settings

Documents = dict[str, str]
"""Each text under its heading."""
IDEA, PROPOSAL, PAPER = "The idea", "The proposal", "The paper"
FACTS = "The harness's record, as `name | value | meaning`"
LONGEST = {PAPER: 90_000, FACTS: 60_000}
"""In characters, for those that may be longer than the rest."""
MOST_IDEAS = 6


def idea_text(sketch: Sketch) -> str:
    return f"{sketch.title}\nHypothesis: {sketch.hypothesis}\nApproach: {sketch.approach}"


def proposal_text(finalist: Finalist) -> str:
    method = finalist.methodology
    lines = [finalist.title, "Equations:", *bullets(method.equations), "Steps:"]
    lines += [*bullets(method.steps), "Components, each built and measured in turn:"]
    return "\n".join([*lines, *map(plan_text, method.components)])


def plan_text(plan: Component | Proposal) -> str:
    lines = [plan.title, f"Hypothesis: {plan.hypothesis}", f"Plan: {plan.plan}", "Checks:"]
    return "\n".join([*lines, *bullets(plan.rubric)])


def bullets(texts: Iterable[str]) -> list[str]:
    return [f"- {text}" for text in texts]


def plans_of(record: Record, winner: str) -> Documents:
    """The ideas that are in the winner. If none is, the first that were tried."""
    ideas = Ideas(record)
    chosen = ideas.ancestry(winner) or [idea for idea in ideas.ended if idea.title]
    pairs = list(dict.fromkeys(texts_of(ideas, idea) for idea in chosen))[:MOST_IDEAS]
    found = {IDEA: [idea for idea, _ in pairs], PROPOSAL: [plan for _, plan in pairs if plan]}
    return {heading: "\n\n".join(texts) for heading, texts in found.items() if texts}


def texts_of(ideas: Ideas, idea: Idea) -> tuple[str, str]:
    """A pool's component stands for its whole idea."""
    pool, number = pool_in(ideas.record, idea.seed), ideas.cycles[idea.cycle].finalist
    for finalist in pool.finalists if pool else []:
        if finalist.number == number:
            return idea_text(finalist), proposal_text(finalist)
    answers = (t.answer for t in reversed(ideas.record.all(Turn)) if t.role == "idea" and t.answer)
    own = (
        a for a in answers if (a.get("title"), a.get("hypothesis")) == (idea.title, idea.hypothesis)
    )
    plan = next((plan_text(Proposal(**answer)) for answer in own), "")
    return f"{idea.title}\nHypothesis: {idea.hypothesis}", plan


def experiment_of(record: Record) -> Documents:
    summary = Summary(record.until(record.output(Manuscript).head))
    values = dossier_values(summary, compute_facts(summary))
    lacks = record.spec.lacking.values()
    return {
        "The study and its outcome": "\n".join([record.spec.question, summary.headline, *lacks]),
        FACTS: values["facts"],
        "The winner's code": values["source"],
        "The baseline, or how the winner differs from it": values["diff"],
        "The evaluator": values["evaluator"],
    }


def paper_of(record: Record) -> Documents:
    source = record.source_of(record.versions[record.output(Manuscript).folder])
    return {PAPER: as_printed(source).partition("\\begin{document}")[2]}


def blinded(text: str, settings: Settings) -> str:
    """The paper discloses its models, and a model may favour its own name."""
    models = {seat.model for seat in all_seats(settings) if seat.model}
    for model in sorted(models, key=len, reverse=True):
        # TeX's escapes and break points may stand between its characters.
        spelt = r"(?:\\allowbreak\s*|[\\{}])*".join(map(re.escape, model))
        text = re.sub(spelt, "a model", text)
    return text
