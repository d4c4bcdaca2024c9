"""What became of a campaign's review, from the ledger."""

from labwright.facts.fact import Facts
from labwright.facts.summary import Summary
from labwright.facts.writing import add_follow_up, current_draft
from labwright.ledger.entries.writing import Critique, FollowUp, Refereeing
from labwright.ledger.record import Record
from labwright.ledger.reviews import Rebuttal, Report

STANDS = "The paper is the one that was reviewed"


def answered(record: Record, review: Refereeing) -> Report:
    return review.report.model_copy(update={"author_rebuttal": rebuttal(record, review)})


def rebuttal(record: Record, review: Refereeing) -> Rebuttal:
    asked = [each for each in record.all(Critique) if each.review == review.seq]
    draft, test = current_draft(record), follow_up(record, review, bool(asked))
    if draft and draft.review == review.seq:
        status = (
            "The writer has answered, and the revised paper passed its audit. "
            "The review is of the draft before, and nobody has reviewed the revision."
        )
        return Rebuttal(revised=True, status=status, replies=draft.replies, follow_up=test)
    if not asked:
        why = review.unrevised or "the writer has yet to answer"
    elif asked[-1].withdraw:
        why = f"its revision did not pass the audit ({asked[-1].findings[0].message})"
    else:
        why = "the writer gave no revision that could be used"
    return Rebuttal(revised=False, status=f"{STANDS}: {why}.", follow_up=test)


def follow_up(record: Record, review: Refereeing, due: bool) -> str | None:
    if not (sceptic := review.report.skeptic_critique):
        return None
    if not (test := sceptic.experiment):
        return "Not run: the harness can only change values in params.json."
    ran = [f for f in record.all(FollowUp) if f.question == test.question and f.trials]
    if not ran:
        limits = "it changes no value of params.json, or paper.followups or the budget left no room"
        return f"Not run: {limits}." if due else "Not run."
    add_follow_up(facts := Facts(), Summary(record), "test", ran[0])
    gain = facts.get("test.gain")
    result = (
        f"had a gain of {gain.text} over the same program unchanged" if gain else "gave no score"
    )
    change, seeds = facts["test.change"].text, facts["test.seeds"].text
    return f"Exploratory, on search data: on {seeds}, {change} {result}."
