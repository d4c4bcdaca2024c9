"""Lists the experiments that each claim needs, with reasons, and says which are missing."""

from typing import Literal

from pydantic import BaseModel, Field

from labwright.agents.answers import Answer, Sentence
from labwright.agents.prompts import line
from labwright.campaign.referee.comments import Comment, Quoting, distinct, grounded, located
from labwright.campaign.referee.submission import Submission
from labwright.campaign.skills.asking import Findings, ask, failure
from labwright.campaign.team.panel import Panel


class Need(Answer):
    """An experiment that a claim needs. The ablation agent lists these too."""

    experiment: Sentence
    reason: Sentence
    status: Literal["done", "partial", "missing"] = "missing"


class Wanted(Need):
    essential: bool = False
    evidence: Quoting | None = None


class Claim(Quoting):
    claim: Sentence
    experiments: list[Wanted] = Field(min_length=1, max_length=8)


class Claims(Answer):
    claims: list[Claim] = Field(max_length=8)


class Experiment(BaseModel):
    claim: str
    claim_at: Quoting
    experiment: str
    reason: str
    status: Literal["done", "partial", "missing", "unverified"]
    """`unverified` is said to be done, by words that code did not find."""
    evidence: Quoting | None


class Experiments(Findings):
    experiments: list[Experiment] = Field(default=[])


def list_experiments(panel: Panel, submission: Submission) -> Experiments:
    result = ask(panel, submission, "experiments", Claims)
    claims = grounded(result.answer.claims if result.answer else [], submission)
    needs = [(claim, need) for claim in claims.kept for need in claim.experiments]
    evidence = [need.evidence and located(need.evidence, submission) for _, need in needs]
    gaps = distinct(filter(None, map(gap, claims.kept)))
    return Experiments(
        experiments=[
            Experiment(
                claim=claim.claim,
                claim_at=Quoting(**claim.where),
                experiment=need.experiment,
                reason=need.reason,
                status="unverified" if need.status == "done" and not shown else need.status,
                evidence=shown,
            )
            for (claim, need), shown in zip(needs, evidence, strict=True)
        ],
        comments=gaps.kept,
        dropped=claims.dropped + gaps.dropped,
        unfinished=failure("experiments", result),
    )


def gap(claim: Claim) -> Comment | None:
    """One comment a claim, since two ablations read so alike that one would pass for a repeat."""
    lacking = [need for need in claim.experiments if need.status != "done"]
    lacking.sort(key=lambda need: not need.essential)
    if not lacking:
        return None
    states = {"missing": "Missing", "partial": "Done only in part"}
    said = (f"{states[need.status]}: {need.experiment} {need.reason}" for need in lacking)
    return Comment(
        **claim.where,
        comment=line(" ".join(said), 4000),
        remedy=f"Run what is lacking, or narrow this claim: “{claim.claim}”",
        severity="major" if lacking[0].essential else "minor",
    )
