"""A stage's figures over the tasks."""

from pydantic import BaseModel

from labwright.agents.seats import seat_for
from labwright.bench.figures import Figure, mean_of, percent_of
from labwright.campaign.scoring.rubrics import RUBRICS
from labwright.campaign.scoring.scorer import scorer_of
from labwright.ledger.opinions import OPINION, StageName, StageScore
from labwright.settings import Role, Settings

AUTHORS: dict[StageName, Role] = {
    "idea": "idea",
    "proposal": "idea",
    "experiment": "execution",
    "writeup": "writing",
    "overall": "writing",
}


class Scored(BaseModel):
    opinion: StageScore
    measured: dict[str, bool]
    """What the harness found, which is no opinion."""
    folder: str


def figures_of(stage: StageName, scored: list[Scored]) -> dict[str, Figure]:
    opinions = [each.opinion for each in scored]
    figures = {
        name: mean_of([each.marks[name].score for each in opinions], 1, 10)
        for name in RUBRICS[stage]
    }
    if stage == "experiment":
        figures["hallucinated, %"] = percent_of([bool(each.hallucinated) for each in opinions])
    for name in scored[0].measured if scored else []:
        figures[f"measured: {name}, %"] = percent_of([each.measured[name] for each in scored])
    return figures


def note_on(stage: StageName, settings: Settings) -> str:
    scorer, author = seat_for(settings, "scorer"), seat_for(settings, AUTHORS[stage])
    same = scorer.calls_model and scorer.model == author.model
    warning = " It scored its own work: set roles.scorer.model." if same else ""
    return f"{OPINION} The scorer is {scorer_of(settings)}.{warning}"
