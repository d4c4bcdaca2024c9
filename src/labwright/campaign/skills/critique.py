"""Critiques a review: which of its segments are deficient, and why."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from labwright.agents.answers import Answer, Sentence
from labwright.audit.document import sentence_spans
from labwright.campaign.referee.comments import Dropped, Quote, Quoting, drop, located
from labwright.campaign.referee.submission import Submission
from labwright.campaign.skills.asking import ask, check_numbers, failure
from labwright.campaign.team.panel import Panel

MAX_SEGMENTS, MAX_CHARACTERS = 300, 100_000
# These say that the paper is otherwise, so they must show where.
NEED_A_QUOTE = ("misreads", "overlooks")
BREAK = re.compile(r"\n\s*?\n|\n(?=[ \t]*(?:[-*+•#]|\(?\d{1,2}[.)] ))")

Fault = Literal[
    "misreads", "overlooks", "mistaken", "vague", "out_of_scope", "contradictory", "discourteous"
]


class Charge(Quoting):
    number: int
    """The segment's, from 1."""
    fault: Fault
    comment: Sentence
    quote: Quote = ""


class Charges(Answer):
    deficient: list[Charge] = Field(max_length=MAX_SEGMENTS)


class Deficiency(Charge):
    segment: str


class Critique(BaseModel):
    segments: int
    deficient: list[Deficiency] = []
    dropped: list[Dropped] = []
    unfinished: list[str] = []


def segments_of(review: str) -> list[str]:
    """Its sentences. A heading or an item of a list ends one too."""
    blocks = (
        " ".join(block.split()) for block in BREAK.split(re.sub(r"(?m)^#.*", r"\g<0>\n", review))
    )
    unlisted = (re.sub(r"^(?:[-*+•]|#+|\(?\d{1,2}[.)]) ", "", block) for block in blocks)
    sentences = (block[start:end] for block in unlisted for start, end in sentence_spans(block))
    return [each for each in sentences if re.search(r"\w", each)]


def critique_review(panel: Panel, submission: Submission, segments: Sequence[str]) -> Critique:
    """A segment is a sentence of a person's review, or a whole comment of an agent's."""
    critique = Critique(segments=len(segments))
    if not segments:
        return critique
    known = range(1, len(segments) + 1)
    result = ask(
        panel,
        submission,
        "critique",
        Charges,
        lambda answer: check_numbers([each.number for each in answer.deficient], known),
        segments=list(segments),
    )
    critique.unfinished = failure("the review", result)
    for each in sorted(result.answer.deficient if result.answer else [], key=lambda c: c.number):
        shown = located(each, submission)
        if shown or each.fault not in NEED_A_QUOTE:
            fields = shown.model_dump() if shown else each.model_dump(exclude=set(each.where))
            critique.deficient.append(Deficiency(**fields, segment=segments[each.number - 1]))
        else:
            critique.dropped.append(drop(each, "the submission does not have these words"))
    return critique
