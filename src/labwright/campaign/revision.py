"""The rounds of writing, audit and review. The ledger says which is due, so a resume finds it."""

from collections.abc import Iterator

from labwright.campaign.campaign import Campaign
from labwright.errors import AuditError
from labwright.facts.writing import current_draft, standing_errors
from labwright.hashing import hash_values
from labwright.ledger.entries.campaign import Rerun
from labwright.ledger.entries.writing import Critique, Draft, Refereeing
from labwright.ledger.outputs import Audit, Finding, Manuscript, Review
from labwright.ledger.record import Record

# To mark a paper as failed or to clear the mark, and once more for what that moved.
MARKINGS = 2
WITHDRAWALS = 1


def edition(campaign: Campaign) -> str:
    """What a draft rests on. When it changes, the writer starts again."""
    record, settings = campaign.record, campaign.settings
    evidence = [step.key for name in ("analysis", "literature") if (step := record.step(name))]
    rewrites = sum(rerun.step == "writing" for rerun in record.all(Rerun))
    return hash_values(evidence, rewrites, settings.has_writer, settings.paper.pages)[:12]


def critiques(campaign: Campaign) -> list[Critique]:
    """Those that asked for another draft of this edition."""
    current = edition(campaign)
    return [c for c in campaign.record.all(Critique) if c.edition == current and not c.final]


def current_review(campaign: Campaign) -> Refereeing | None:
    """An edition is reviewed once, unless a person asks again."""
    record, name = campaign.record, edition(campaign)
    since = max((each.seq for each in record.all(Rerun) if each.step == Review.step), default=0)
    return next(
        (r for r in record.all(Refereeing)[-1:] if r.edition == name and r.seq > since), None
    )


def reviewed_draft(record: Record, review: Refereeing) -> Draft | None:
    return current_draft(record.until(review.head))


def revision_due(campaign: Campaign) -> Refereeing | None:
    wanted = campaign.settings.has_referees and campaign.settings.review.revise
    review = current_review(campaign) if wanted else None
    begun = {each.review for each in critiques(campaign)}
    return review if review and not review.unrevised and review.seq not in begun else None


def revisions(campaign: Campaign) -> Iterator[None]:
    """Yields for the paper's rounds and its review, and again if the writer is to answer that."""
    yield
    if review := revision_due(campaign):
        campaign.ledger.append(
            Critique(edition=review.edition, findings=[], final=False, review=review.seq)
        )
        yield


def rounds(campaign: Campaign) -> Iterator[None]:
    """Yields for each writing and audit that is due. Raises AuditError if the last one failed."""
    for _ in range(1 + campaign.settings.paper.rounds + WITHDRAWALS + MARKINGS):
        yield
        if not (critique := next_critique(campaign)):
            break
        campaign.ledger.append(critique)
    if not (audit := campaign.record.output(Audit)).passed:
        raise AuditError(f"the audit failed: {audit.findings[0].message}")


def next_critique(campaign: Campaign) -> Critique | None:
    record, name = campaign.record, edition(campaign)
    audit, manuscript = record.output(Audit), record.output(Manuscript)
    errors = [finding for finding in audit.findings if finding.severity == "error"]
    in_text = [each for each in audit.findings if each.file == f"{manuscript.folder}/paper.tex"]
    mendable, asked = [each for each in in_text if each.kind != "unread"], critiques(campaign)
    may_revise = manuscript.by_agent and len(asked) < campaign.settings.paper.rounds
    if asked and asked[-1].review:
        if critique := against_revision(campaign, asked[-1], in_text):
            return critique
    elif may_revise and (mendable or audit.experiments):
        return Critique(edition=name, findings=mendable, experiments=audit.experiments, final=False)
    if gist(errors) != gist(standing_errors(record)):
        return Critique(edition=name, findings=errors, final=True)
    return None


def against_revision(campaign: Campaign, last: Critique, found: list[Finding]) -> Critique | None:
    """A revision stays only if it passes the whole audit. Else the reviewed draft comes back."""
    draft, errors = current_draft(campaign.record), [f for f in found if f.severity == "error"]
    unread = [each for each in found if each.kind == "unread"]
    if not draft or draft.review != last.review or not (errors or unread):
        return None
    tries = sum(each.review == last.review for each in critiques(campaign))
    withdraw = bool(unread) or tries > campaign.settings.paper.rounds
    findings = errors + unread if withdraw else found
    return Critique(
        edition=last.edition, findings=findings, final=False, review=last.review, withdraw=withdraw
    )


def gist(findings: list[Finding]) -> set[tuple[str, str]]:
    """Without lines, which the mark itself moves."""
    return {(finding.kind, finding.message) for finding in findings}
