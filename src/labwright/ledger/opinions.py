"""A model's scores of a campaign's stages, as the ledger holds them. They measure nothing."""

from typing import Literal, get_args

from pydantic import BaseModel

StageName = Literal["idea", "proposal", "experiment", "writeup", "overall"]
STAGES: tuple[StageName, ...] = get_args(StageName)
WHOLE = "assessment"
"""The dimension that every stage has: the stage as a whole, which is no mean of the others."""
OPINION = "A model's opinion on MLR-Bench's rubrics, from 1 to 10, and no measurement."
PREFIX = "model_opinion"


class Mark(BaseModel):
    score: int
    reason: str


class StageScore(BaseModel):
    marks: dict[str, Mark]
    """By dimension."""
    hallucinated: bool | None = None
    """Whether the scorer takes anything for made up. Asked only of the experiment."""
    hallucination: str | None = None
    """Its reason."""

    @property
    def whole(self) -> int:
        return self.marks[WHOLE].score


class StageScores(BaseModel):
    note: str = OPINION
    by: str
    """The model, or the agent if it calls none."""
    stages: dict[StageName, StageScore]
    unscored: dict[StageName, str]
    """The other stages, each with the reason."""

    @property
    def metrics(self) -> dict[str, float]:
        """For MLflow, where only a name can say that a number is an opinion."""
        found: dict[str, float] = {}
        for stage, each in self.stages.items():
            found |= {f"{PREFIX}/{stage}/{name}": mark.score for name, mark in each.marks.items()}
            if each.hallucinated is not None:
                found[f"{PREFIX}/{stage}/hallucinated"] = int(each.hallucinated)
        return found
