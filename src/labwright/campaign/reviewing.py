"""Review: a methods checklist from the ledger, and the agents' review of the audited paper."""

import logging
from collections import Counter
from functools import partial

from labwright.campaign.campaign import Campaign
from labwright.campaign.referee.board import Board
from labwright.campaign.referee.case import recorded_case
from labwright.campaign.referee.letter import points_of
from labwright.campaign.referee.rebuttal import answered
from labwright.campaign.referee.setbacks import surviving
from labwright.campaign.revision import (
    critiques,
    current_review,
    edition,
    reviewed_draft,
    revision_due,
)
from labwright.campaign.scoring.stages import score_campaign
from labwright.campaign.skills.weaknesses import MAX_PARTS
from labwright.campaign.stage import Done, Stage
from labwright.campaign.team.crew import Crew
from labwright.facts.summary import Summary
from labwright.facts.text import counted
from labwright.facts.writing import current_draft
from labwright.ledger.entries.writing import Refereeing
from labwright.ledger.opinions import StageScores
from labwright.ledger.outputs import Audit, Review
from labwright.ledger.reviews import Report
from labwright.report.review import FOLDER, review_files
from labwright.review.checklist import checklist
from labwright.settings import Settings

log = logging.getLogger(__name__)


def review(campaign: Campaign, audit: Audit) -> Done[Review]:
    checks = checklist(Summary(campaign.record), audit)
    weak = [check.name.lower() for check in checks if not check.passed]
    passed = len(checks) - len(weak)
    summary = f"{passed} of {len(checks)} checks passed"
    summary += f"; not met, as the report explains: {', '.join(weak)}" * bool(weak)
    metrics: dict[str, float | None] = {"checks_passed": passed, "checks": len(checks)}
    if not (held := convene(campaign) if is_due(campaign) else current_review(campaign)):
        return Done(Review(checks=checks), summary, metrics)
    scores = stage_scores(campaign, held)
    report = answered(campaign.record, held).model_copy(update={"stage_scores": scores})
    return Done(
        Review(checks=checks, refereeing=held.seq, scores=scores),
        f"{describe(report)}; {summary}",
        metrics | measures(report) | (scores.metrics if scores else {}),
        {f"{FOLDER}/{name}": content for name, content in review_files(report).items()},
    )


def is_due(campaign: Campaign) -> bool:
    """A campaign that left the final split sealed has no result to review."""
    wanted = campaign.settings.has_referees and campaign.record.opening.seeds
    return bool(wanted) and not current_review(campaign)


def has_turns_left(campaign: Campaign) -> bool:
    """Of the review, the revision or the scores."""
    held, step = current_review(campaign), campaign.record.step(Review.step)
    if not held or not campaign.settings.has_referees:
        return is_due(campaign)
    begun = max(each.seq for each in [held, *critiques(campaign)])
    return not step or begun > step.seq or bool(revision_due(campaign))


def stage_scores(campaign: Campaign, held: Refereeing) -> StageScores | None:
    """Once a review, and last of all: they are of the delivered paper, and decide nothing."""
    record = campaign.record
    if revision_due(campaign) or not (campaign.settings.review.scores and held.report.referees):
        return None
    if not has_turns_left(campaign):
        last = record.step(Review.step) and record.output(Review)
        return last.scores if last and last.refereeing == held.seq else None
    with surviving(partial(log.warning, "The stages were not scored: %s")):
        return score_campaign(Crew(campaign), record)
    return None


def convene(campaign: Campaign) -> Refereeing:
    record, crew, head = campaign.record, Crew(campaign), head_to_review(campaign)
    report = Board(crew, recorded_case(record.until(head))).review()
    for sentence in report.unfinished:
        log.warning("%s", sentence)
    why = unrevised(crew, report)
    return campaign.ledger.append(
        Refereeing(edition=edition(campaign), head=head, report=report, unrevised=why)
    )


def head_to_review(campaign: Campaign) -> str:
    """An unchanged draft is shown as it was before, so that its finished turns are reused."""
    record, draft = campaign.record, current_draft(campaign.record)
    for earlier in record.all(Refereeing)[-1:]:
        texts = {each and each.text for each in (draft, reviewed_draft(record, earlier))}
        if earlier.edition == edition(campaign) and len(texts) == 1:
            return earlier.head
    audit = record.step(Audit.step)
    assert audit
    return record.hashes[audit.seq - 1]


def unrevised(crew: Crew, report: Report) -> str | None:
    """No verdict, recommendation or score has a part in this."""
    spent = crew.spent("writing", None, 1)
    reasons = {
        "review.revise is off": not crew.settings.review.revise,
        "the template wrote it, and cannot revise": not current_draft(crew.campaign.record),
        f"{spent} left nothing for a revision": spent,
        "the review was cut short": crew.failure,
        "there is no comment to answer": not points_of(report),
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def review_turns(settings: Settings) -> int:
    """If each answer is sound at once, and the revision passes its audit."""
    options = settings.review
    skills = len(set(options.skills)) + MAX_PARTS * ("weaknesses" in options.skills)
    afterwards = 2 * options.revise + 2 * options.scores
    return len(settings.referees) + len(["sceptic", "editor"]) + skills + afterwards


def describe(report: Report) -> str:
    parts = [counted(len(report.remarks), "comment") + ", unfinished" * bool(report.unfinished)]
    if report.author_rebuttal and report.author_rebuttal.revised:
        parts.append("answered and revised")
    return ", ".join(parts)


def measures(report: Report) -> dict[str, float]:
    replies = report.author_rebuttal.replies if report.author_rebuttal else []
    counts = Counter(f"comments/{each.severity}" for each in report.remarks)
    counts.update(f"replies/{each.action}" for each in replies)
    return {**counts, **{f"dropped/{kind}": count for kind, count in report.dropped.items()}}


REVIEW = Stage(Review, review)
