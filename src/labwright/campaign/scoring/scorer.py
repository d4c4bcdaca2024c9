"""One turn of the scorer."""

from collections.abc import Sequence

from pydantic import Field

from labwright.agents.answers import Answer, Sentence
from labwright.agents.pitches import Score
from labwright.agents.seats import seat_for
from labwright.campaign.scoring.documents import LONGEST, Documents, blinded
from labwright.campaign.scoring.rubrics import RUBRICS, SUBJECTS
from labwright.campaign.team.panel import Panel, UnansweredError
from labwright.campaign.team.turn import Question
from labwright.hashing import hash_values
from labwright.ledger.opinions import Mark, StageName, StageScore
from labwright.settings import Settings
from labwright.study.tree import Tree


class Marked(Answer):
    reason: Sentence
    score: Score


class Suspicion(Answer):
    reason: Sentence
    found: bool


class Marks(Answer):
    stages: dict[StageName, dict[str, Marked]] = Field(min_length=1)
    hallucination: Suspicion | None = None


def scorer_of(settings: Settings) -> str:
    seat = seat_for(settings, "scorer")
    return str(seat.model if seat.calls_model else seat.agent)


def score(
    panel: Panel, task: str, documents: Documents, stages: Sequence[StageName]
) -> dict[StageName, StageScore]:
    """Raises UnansweredError, or SpentError. The same texts are scored once by one scorer."""
    shown = {heading: blinded(text, panel.settings) for heading, text in documents.items()}
    digest = hash_values(task, shown, scorer_of(panel.settings))[:6]
    question = Question(
        "scorer",
        f"score-{'-'.join(stages)}-{digest}",
        Marks,
        Tree({}),
        validate=lambda marks, _: check(panel, marks, stages),
    )
    rubrics = {stage: RUBRICS[stage] for stage in stages}
    result = panel.ask(
        question, task=task, documents=shown, rubrics=rubrics, subjects=SUBJECTS, longest=LONGEST
    )
    if not result.answer:
        raise UnansweredError(f"the scorer gave no usable answer: {result.error[:500]}")
    return {stage: stage_score(result.answer, stage) for stage in stages}


def check(panel: Panel, marks: Marks, stages: Sequence[StageName]) -> None:
    for stage in stages:
        given = marks.stages.get(stage, {})
        if lacking := [name for name in RUBRICS[stage] if name not in given]:
            raise ValueError(f"stages.{stage} lacks {', '.join(lacking)}")
        if any(panel.prompts.has_example("scorer", each.reason) for each in given.values()):
            raise ValueError("the answer repeats the prompt's example: give your own reasons")
    if "experiment" in stages and not marks.hallucination:
        raise ValueError("the answer lacks `hallucination`")


def stage_score(marks: Marks, stage: StageName) -> StageScore:
    suspicion = marks.hallucination if stage == "experiment" else None
    return StageScore(
        marks={name: Mark(**marks.stages[stage][name].model_dump()) for name in RUBRICS[stage]},
        hallucinated=suspicion.found if suspicion else None,
        hallucination=suspicion.reason if suspicion else None,
    )
