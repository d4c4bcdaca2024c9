"""The four things that the sceptic always asks, and the ledger's answer to each."""

from labwright.facts.summary import Summary
from labwright.facts.text import counted
from labwright.ledger.outputs import Check
from labwright.ledger.reviews import Doubt
from labwright.review import checklist
from labwright.review.checklist import Answer

QUESTIONS: dict[Doubt, str] = {
    "best_of_n": "Is a reported result the best of several runs, seeds, ideas or checkpoints?",
    "censored_averages": "Does an average leave out runs that failed or did badly?",
    "unequal_budgets": "Did the method get more tuning, tries or compute than its rivals?",
    "error_bars": "Does a comparison lack error bars that cover seeds and test items?",
}


def ledger_answers(summary: Summary) -> dict[Doubt, Check]:
    parts: dict[Doubt, list[Answer]] = {
        "best_of_n": [selection(summary), optimism(summary), checklist.openings(summary)],
        "censored_averages": [checklist.failures(summary), scored(summary)],
        "unequal_budgets": [checklist.control(summary), untuned(summary)],
        "error_bars": [intervals(summary), checklist.items(summary)],
    }
    given = {doubt: list(filter(None, answers)) for doubt, answers in parts.items()}
    return {
        doubt: Check(
            name=QUESTIONS[doubt],
            passed=all(passed for passed, _ in answers),
            detail=" ".join(detail for _, detail in answers),
        )
        for doubt, answers in given.items()
    }


def selection(summary: Summary) -> Answer:
    if not summary.has_winner:
        return True, "There is no new winner, so nothing was selected."
    count = sum(each.arm == "search" for each in summary.search.candidates)
    chosen = f"The winner is the best of {counted(count, 'candidate')} in the search."
    if lacking := [s for n, s in summary.spec.lacking.items() if n in ("sealed_split", "seed")]:
        return False, " ".join([chosen, *lacking])
    seeds = counted(len(summary.opening.seeds), "fresh seed")
    return not summary.final.reused_items, (
        f"{chosen} It was fixed before the final split opened, and its final score is over {seeds}."
    )


def optimism(summary: Summary) -> Answer:
    if not (size := summary.analysis.optimism):
        return None
    side = "over" if size > 0 else "under"
    return True, f"The search {side}stated its gain by {summary.numbers.plain(abs(size))}."


def scored(summary: Summary) -> Answer:
    if summary.sealed:
        return None
    seeds, arms = len(summary.opening.seeds), summary.final.arms
    counts = {arm: each.n if (each := arms[arm]) else 0 for arm in summary.distinct_arms}
    listed = ", ".join(f"{arm} {count} of {seeds}" for arm, count in counts.items())
    return min(counts.values()) == seeds, f"The final means are over these trials: {listed}."


def untuned(summary: Summary) -> Answer:
    if not summary.opening.rivals:
        return None
    rivals = ", ".join(summary.opening.rivals)
    return False, f"No search was spent on a competing baseline ({rivals})."


def intervals(summary: Summary) -> Answer:
    if not summary.has_winner:
        return True, "No gain is claimed."
    if summary.spec.deterministic:
        return True, f"The study is declared deterministic. {summary.sentence('baseline')}"
    return bool(summary.final.comparisons["baseline"].gain), summary.sentence("baseline")
