"""What the drafter and the judge must answer."""

import math
import re
from typing import Annotated, Literal

from pydantic import Field

from labwright.agents.answers import Answer, Prose, Sentence
from labwright.audit.quotes import line_of
from labwright.study.spec import Published

# Of the reported score. Papers round, and few give their own noise.
TOLERANCE = 0.02


class Reading(Answer):
    title: Annotated[Sentence, Field(max_length=300)]
    score: float | None
    quote: Sentence | None = None
    differences: list[Sentence] = Field(default=[], max_length=20)
    limitations: list[Sentence] = Field(min_length=1, max_length=20)

    def check(self, paper: str) -> None:
        if self.score is None:
            return
        if not line_of(self.quote or "", paper):
            raise ValueError("paper.quote must be a passage of the paper, word for word")
        quoted = numbers_in(self.quote or "") & numbers_in(paper)
        if not any(math.isclose(abs(self.score) * k, n) for n in quoted for k in (1, 100)):
            raise ValueError("paper.score must stand in paper.quote, as it is or as a percentage")

    def published(self) -> Published:
        tolerance = float(f"{TOLERANCE * abs(self.score or 0):.2g}")
        return Published(**self.model_dump(), tolerance=tolerance)


def numbers_in(text: str) -> set[float]:
    return {
        float(each) for each in re.findall(r"\d*\.?\d+", re.sub(r"(?<=\d),(?=\d{3})", "", text))
    }


class Sketch(Answer):
    notes: Prose
    missing: Sentence | None = None
    """What only the user can supply."""
    paper: Reading | None = None
    gap: Sentence | None = None
    """Why the paper's score cannot be reached honestly."""


class Objection(Answer):
    kind: Literal["off_question", "made_up_data", "leak", "weak_baseline", "unfaithful", "gameable"]
    problem: Sentence
    remedy: Sentence


class Opinion(Answer):
    tests: Sentence
    objections: list[Objection] = Field(max_length=10)
    caveats: list[Sentence] = Field(default=[], max_length=3)
