"""Checks each equation against its context. Where it can be put as a test, code decides."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from pydantic import Field

from labwright.agents.answers import Answer, Prose
from labwright.campaign.referee.comments import Comment, Quote, Quoting, Text, grounded
from labwright.campaign.referee.submission import Submission
from labwright.campaign.skills.asking import Findings, ask, failure
from labwright.campaign.skills.calculator import FUNCTIONS
from labwright.campaign.skills.displays import Display, displays_in
from labwright.campaign.skills.identities import Identity, Outcome, decide
from labwright.campaign.team.panel import Answered, Panel

BATCH, MAX_TURNS, MAX_OTHERS = 15, 4, 10

Opinion = Literal["correct", "wrong", "unclear"]


class Reading(Quoting):
    number: int | None = None
    """In the prompt's list. Another equation is known by its quote."""
    quote: Quote = ""
    comment: Text
    opinion: Opinion
    remedy: Prose = ""
    severity: Literal["major", "minor"] = "minor"
    test: Identity | None = None


class Readings(Answer):
    equations: list[Reading] = Field(max_length=BATCH + MAX_OTHERS)


class Equation(Quoting):
    verdict: Opinion | Literal["unchecked"]
    decided_by: Literal["code", "model"] | None = None
    opinion: Opinion | None = None
    """The model's, which code may have overruled."""
    reason: str = ""
    test: Identity | None = None
    outcome: str = ""
    """What came of the test."""


class Equations(Findings):
    equations: list[Equation] = Field(default=[])


def check_equations(
    panel: Panel, submission: Submission, only: Sequence[Display] | None = None
) -> Equations:
    """Those that code finds displayed, and others that the model picks, unless `only` is given."""
    displays = displays_in(submission) if only is None else only
    starts = range(0, min(max(len(displays), 1), BATCH * MAX_TURNS), BATCH)
    results = panel.together(
        [
            partial(read, panel, submission, displays, start, only is None and not start)
            for start in starts
        ]
    )
    readings = [each for result in results if result.answer for each in result.answer.equations]
    others = grounded([each for each in readings if each.number is None], submission)
    found = Equations(dropped=others.dropped)
    found.unfinished = [cause for result in results for cause in failure("equations", result)]
    by_number = {each.number: each for each in readings}
    for number, (line, text) in enumerate(displays, 1):
        place = {"quote": text, "file": None, "line": line, "place": submission.origin(line)}
        place["section"] = submission.section_at(line)
        if number in by_number:
            add(found, by_number[number].model_copy(update=place))
        else:
            found.equations.append(Equation.model_validate(place | {"verdict": "unchecked"}))
    for each in others.kept:
        add(found, each)
    found.equations.sort(key=lambda each: (each.file or "", each.line))
    return found


def read(
    panel: Panel, submission: Submission, displays: Sequence[Display], start: int, others: bool
) -> Answered[Readings]:
    batch = list(enumerate(displays[start : start + BATCH], start + 1))

    def each_once(answer: Readings) -> None:
        given = sorted(each.number for each in answer.equations if each.number is not None)
        if given != (wanted := [number for number, _ in batch]):
            raise ValueError(f"give each of the numbers {wanted} once, and no other number")

    return ask(
        panel,
        submission,
        "equations",
        Readings,
        each_once,
        displays=[(number, line, text) for number, (line, text) in batch],
        most_others=MAX_OTHERS * others,
        functions=list(FUNCTIONS),
    )


def add(found: Equations, reading: Reading) -> None:
    outcome = decide(reading.test) if reading.test else Outcome(None, "")
    verdicts: dict[bool | None, Opinion] = {True: "correct", False: "wrong"}
    equation = Equation(
        **reading.where,
        verdict=verdicts.get(outcome.holds, reading.opinion),
        decided_by="model" if outcome.holds is None else "code",
        opinion=reading.opinion,
        reason=reading.comment,
        test=reading.test,
        outcome=outcome.detail,
    )
    found.equations.append(equation)
    if equation.verdict == "wrong":
        found.comments.append(
            Comment(
                **reading.where,
                comment=objection(equation),
                remedy=reading.remedy or "Correct the equation, or state what it assumes.",
                severity="major" if equation.decided_by == "code" else reading.severity,
            )
        )


def objection(equation: Equation) -> str:
    reason = f"{equation.reason[:2000]} " if equation.opinion == "wrong" else ""
    if equation.decided_by == "model":
        return f"{reason}This is a model's opinion, which code has not checked."
    test = str(equation.test)[:1000]
    return f"{reason}Code found it false as a model transcribed it, `{test}`: {equation.outcome}."
