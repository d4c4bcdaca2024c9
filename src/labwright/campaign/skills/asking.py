"""What the four skills share: how they ask, and what they give back."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from labwright.agents.answers import A
from labwright.agents.seats import seat_for
from labwright.campaign.referee.comments import Comment, Dropped
from labwright.campaign.referee.submission import Submission
from labwright.campaign.team.panel import Answered, Panel
from labwright.campaign.team.turn import Question
from labwright.hashing import hash_values
from labwright.study.tree import Tree


class Findings(BaseModel):
    comments: list[Comment] = []
    """Each is grounded."""
    dropped: list[Dropped] = []
    unfinished: list[str] = []
    """Each turn that gave no usable answer, with the cause."""


def ask(
    panel: Panel,
    submission: Submission,
    template: str,
    kind: type[A],
    check: Callable[[A], object] = lambda answer: None,
    **values: Any,
) -> Answered[A]:
    """`values` are plain data. Other values, or another model, make another turn."""
    seat = seat_for(panel.settings, "referee")
    key = f"{template}-{submission.key}-{hash_values(seat.agent, seat.model, values)[:6]}"
    question = Question(
        "referee",
        key,
        kind,
        Tree({}),
        submission.files.files,
        validate=lambda answer, _: check(answer),
        template=template,
    )
    return panel.ask(question, submission=submission, **values)


def failure(what: str, result: Answered[A]) -> list[str]:
    return [] if result.answer else [f"No usable answer on {what}: {result.error[:300]}"]


def check_numbers(numbers: list[int], known: range) -> None:
    if len(set(numbers)) < len(numbers) or not all(number in known for number in numbers):
        raise ValueError(
            f"use only the numbers {known.start} to {known.stop - 1}, each once at most"
        )
