"""What the referees, the sceptic, the editor and the revising writer must answer."""

from typing import Annotated, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from labwright.agents.answers import Answer, Prose, Request, Sentence, Written
from labwright.campaign.referee.comments import Comment, Quoting, Text
from labwright.ledger.reviews import (
    Action,
    Confidence,
    Doubt,
    Recommendation,
    Risk,
    Standing,
    Verdict,
)
from labwright.trials.outcome import printable


class Refereed(Answer):
    summary: Text
    significance: Text
    comments: list[Comment] = Field(max_length=30)
    weakest_assumption: Text
    falsifier: Text
    recommendation: Recommendation


class Inquired(Answer):
    standing: Standing
    answer: Text


class Doubted(Quoting):
    questions: dict[Doubt, Inquired]
    headline: Sentence
    load_bearing_attack: Text
    concrete_test: Text
    experiment: Request | None = None

    @model_validator(mode="after")
    def all_asked(self) -> Self:
        if missing := [doubt for doubt in get_args(Doubt) if doubt not in self.questions]:
            raise ValueError(f"questions lacks {', '.join(missing)}")
        return self


class Decided(Answer):
    same: list[list[int]] = Field(default=[], max_length=100)
    minor: list[int] = Field(default=[], max_length=200)
    disagreement: Prose = ""
    one_line_summary: Sentence
    headline: Sentence
    letter: Annotated[str, Field(min_length=1, max_length=8000), AfterValidator(printable)]
    correctness_risk: Risk
    verdict: Verdict
    confidence: Confidence


class Replied(Answer):
    to: Annotated[str, BeforeValidator(str), Field(max_length=20)]
    action: Action
    reply: Text
    quote: Prose = ""


class Revised(Written):
    replies: list[Replied] = Field(max_length=300)
