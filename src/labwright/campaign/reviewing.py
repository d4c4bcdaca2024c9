"""Review: a methods checklist, computed from the ledger."""

from labwright.campaign.campaign import Campaign
from labwright.campaign.stage import Done, Stage
from labwright.facts.summary import Summary
from labwright.ledger.outputs import Audit, Review
from labwright.review.checklist import checklist


def review(campaign: Campaign, audit: Audit) -> Done[Review]:
    checks = checklist(Summary(campaign.record), audit)
    weak = [check.name.lower() for check in checks if not check.passed]
    passed = len(checks) - len(weak)
    summary = f"{passed} of {len(checks)} checks passed" + (
        f"; see {', '.join(weak)}" if weak else ""
    )
    return Done(Review(checks=checks), summary, {"checks_passed": passed, "checks": len(checks)})


REVIEW = Stage(Review, review)
