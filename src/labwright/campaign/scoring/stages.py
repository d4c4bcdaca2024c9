"""A campaign's stage scores, in two turns. Nothing in the campaign depends on them."""

from functools import partial

from labwright.campaign.scoring.documents import (
    IDEA,
    PROPOSAL,
    Documents,
    experiment_of,
    paper_of,
    plans_of,
)
from labwright.campaign.scoring.scorer import score, scorer_of
from labwright.campaign.team.panel import Panel, SpentError, UnansweredError
from labwright.ledger.opinions import STAGES, StageName, StageScore, StageScores
from labwright.ledger.record import Record

PLANNING: dict[StageName, str] = {"idea": IDEA, "proposal": PROPOSAL}
LATER: list[StageName] = ["experiment", "writeup", "overall"]
LACKING = "the campaign has no such stage"


def score_campaign(panel: Panel, record: Record) -> StageScores:
    """For a campaign that has its paper. Want of money or of an answer leaves stages unscored."""
    task = f"{record.spec.title}\n{record.spec.question}"
    plans = plans_of(record, record.opening.arms["winner"])
    scored: dict[StageName, StageScore] = {}
    reasons: dict[StageName, str] = {}

    def take(documents: Documents, stages: list[StageName]) -> None:
        try:
            scored.update(score(panel, task, documents, stages))
        except SpentError as budget:
            reasons.update(dict.fromkeys(stages, f"{budget} ran out"))
        except UnansweredError as error:
            reasons.update(dict.fromkeys(stages, str(error)))

    # Apart, since whoever knows how an idea fared scores it by that.
    early = [stage for stage, heading in PLANNING.items() if heading in plans]
    turns = [(plans | experiment_of(record) | paper_of(record), LATER), (plans, early)]
    panel.together([partial(take, documents, stages) for documents, stages in turns if stages])
    return StageScores(
        by=scorer_of(panel.settings),
        stages={stage: scored[stage] for stage in STAGES if stage in scored},
        unscored={stage: reasons.get(stage, LACKING) for stage in STAGES if stage not in scored},
    )
