"""`ideas.json`: what `labwright ideas` leaves, and what a campaign can take from it."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from labwright.agents.pitches import Pitch, Rating, Specification
from labwright.campaign.ideation.gate import Gate
from labwright.errors import InputError
from labwright.facts.exploring import generations_in
from labwright.facts.people import guidance
from labwright.facts.summary import cost_usd
from labwright.inputs import read_text
from labwright.ledger.entries.pools import Pool
from labwright.ledger.outputs import Finalist

NAME = "ideas.json"
OPINION = "Assessments and comparisons with prior work are a model's opinion. Nothing was run."


class Saved(BaseModel):
    ideas: list[Finalist] = Field(min_length=1, max_length=10)


def as_saved(pool: Pool, gate: Gate) -> dict[str, Any]:
    record, survey = gate.shelf.ledger.record, gate.survey()
    generations = generations_in(record, pool.seed)
    return {
        "format": 1,
        "title": gate.topic.title,
        "note": OPINION,
        "ideas": [each.model_dump(mode="json") for each in pool.finalists],
        **pool.model_dump(mode="json", include={"profile", "unmeasured", "cut_short"}),
        "feedback": guidance(record, "hint"),
        "generations": [g.model_dump(mode="json", exclude={"seq", "time"}) for g in generations],
        "queries": survey.queries if survey else [],
        "papers": [
            work.model_dump(include={"title", "year", "doi", "arxiv", "source"})
            for work in gate.papers()
        ],
        "cost_usd": cost_usd(record),
    }


def read_finalists(source: str) -> list[Finalist]:
    """A person may have edited the file, so its texts are checked as an agent's are."""
    path = Path(source, NAME) if Path(source).is_dir() else Path(source)
    remedy = "give the ideas.json that `labwright ideas` wrote, or mend your edit"
    if not path.is_file():
        raise InputError.at("settings", "ideas.source", f"there is no file {path}", remedy)
    try:
        ideas = Saved.model_validate(json.loads(read_text(path))).ideas
        return [checked(each, number) for number, each in enumerate(ideas, 1)]
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise InputError.at(path, field, first["msg"], remedy) from None
    except (ValueError, RecursionError) as error:
        raise InputError.at(path, "", f"it is not JSON: {error}", remedy) from None


def checked(idea: Finalist, number: int) -> Finalist:
    return Finalist.model_validate(
        {
            **Pitch(**idea.model_dump()).model_dump(exclude={"parent"}),
            "number": number,
            "assessment": Rating(idea=number, **idea.assessment.model_dump()).model_dump(),
            "methodology": Specification(**idea.methodology.model_dump()).model_dump(),
        }
    )
