"""What agents answer while a pool of ideas is made."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from labwright.agents.answers import Answer, Label, Proposal, Sentence, Title
from labwright.trials.outcome import printable

Score = Annotated[int, Field(ge=1, le=10)]
Remark = Annotated[str, Field(min_length=1, max_length=600), AfterValidator(printable)]
# With a component's plan, a methodology must fit whole into the execution agent's prompt.
METHOD_CHARACTERS = 2400


class Queries(Answer):
    queries: list[Label] = Field(min_length=1, max_length=4)


class Pitch(Answer):
    title: Title
    hypothesis: Remark
    approach: Sentence
    keywords: Label
    parent: int | None = None


class Pitches(Answer):
    ideas: list[Pitch] = Field(min_length=1, max_length=30)


class About(Answer):
    idea: int


class Rating(About):
    critique: Remark
    coherence: Score
    credibility: Score
    verifiability: Score
    novelty: Score
    alignment: Score
    same_as: int | None = None


class Ratings(Answer):
    ideas: list[Rating] = Field(max_length=30)


class Likeness(About):
    work: int
    overlap: Literal["same", "adapted", "different"]
    difference: Remark


class Likenesses(Answer):
    ideas: list[Likeness] = Field(max_length=30)


class Specification(Answer):
    equations: list[Remark] = Field(min_length=1, max_length=8)
    steps: list[Remark] = Field(min_length=1, max_length=10)
    components: list[Proposal] = Field(min_length=1, max_length=6)

    @model_validator(mode="after")
    def check_length(self) -> Self:
        if (length := sum(map(len, self.equations + self.steps))) > METHOD_CHARACTERS:
            raise ValueError(
                f"equations and steps have {length} characters, over {METHOD_CHARACTERS}"
            )
        return self


class Specified(Specification, About):
    pass


class Specifications(Answer):
    ideas: list[Specified] = Field(max_length=30)
