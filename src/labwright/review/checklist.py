"""What a referee would ask of the methods, answered from the ledger."""

from labwright.facts.gaps import FAIR_SHARE
from labwright.facts.summary import Summary, count_openings
from labwright.facts.text import counted, percent, times
from labwright.ledger.outputs import Audit, Check, Library, Qualification
from labwright.stats.power import POWER

TOLERABLE_FAILURES = 0.1

Answer = tuple[bool, str] | None


def checklist(summary: Summary, audit: Audit) -> list[Check]:
    """Checks that do not apply to this campaign are left out."""
    answers = {
        "Power": power(summary),
        "Control": control(summary),
        "Failures": failures(summary),
        "Openings": openings(summary),
        "Test items": items(summary),
        "Guards": guards(summary),
        "Ablations": ablations(summary),
        "Ranges": ranges(summary),
        "Isolation": isolation(summary),
        **{label(name): (False, sentence) for name, sentence in summary.spec.lacking.items()},
        "References": references(summary),
        "Audit": (audit.passed, f"The audit made {counted(len(audit.findings), 'finding')}."),
    }
    return [Check(name=name, passed=a[0], detail=a[1]) for name, a in answers.items() if a]


def label(guarantee: str) -> str:
    return guarantee.replace("_", " ").capitalize()


def power(summary: Summary) -> Answer:
    comparison, lead = summary.final.comparisons["baseline"], summary.search.gain
    if not comparison.detectable or not lead:
        warning = summary.record.output(Qualification).warning
        return (False, warning) if warning else None
    show = summary.numbers.plain
    return comparison.detectable <= lead, (
        f"The final comparison has {percent(POWER)} power for a gain of "
        f"{show(comparison.detectable)}. The search showed {show(lead)}."
    )


def control(summary: Summary) -> Answer:
    search, control = summary.trials["search"], summary.trials["control"]
    if not search:
        return False, "There was no search, so the control is the baseline."
    if not summary.spec.knobs:
        return False, "The study has no knobs, so nothing shows that tuning would not do as well."
    return (
        control >= FAIR_SHARE * search,
        f"The control had {control} trials, and the search {search}.",
    )


def failures(summary: Summary) -> Answer:
    final = sum(trial.purpose == "final" for trial in summary.failures)
    total = sum(summary.trials[purpose] for purpose in ("search", "control", "ablation", "final"))
    few = len(summary.failures) <= TOLERABLE_FAILURES * total
    detail = (
        f"{len(summary.failures)} of {total} trials failed, {final} of them on the final split."
    )
    return few and not final, detail


def openings(summary: Summary) -> Answer:
    if "sealed_split" in summary.spec.lacks and summary.openings <= 1:
        return None  # Opening it once is no merit, where the search saw the same data.
    earlier = summary.opening.earlier
    detail = f"This campaign opened the final split {times(summary.openings)}."
    if earlier:
        detail += f" Other campaigns had opened it {times(earlier)}, uncorrected."
    if others := count_openings(summary.record) - summary.openings:
        detail += f" Its series had opened it {times(others)}, which is corrected for."
    return summary.openings <= 1 and not earlier, detail


def items(summary: Summary) -> Answer:
    sample = summary.final.sample
    if summary.sealed:
        return None
    if reused := summary.final.reused_items:
        return False, f"{counted(reused, 'final item')} also appeared in the search."
    if sample.basis == "scalar":
        detail = "The evaluator gives one number, so the claim is about this test set only."
        return None if summary.spec.deterministic else (False, detail)
    return True, f"The intervals cover seeds and {counted(sample.items, summary.final.unit)}."


def guards(summary: Summary) -> Answer:
    results = summary.final.guards
    states = [f"{each.guard.name} {'broken' if each.broken else 'kept'}" for each in results]
    return (not any(each.broken for each in results), f"{', '.join(states)}.") if results else None


def ablations(summary: Summary) -> Answer:
    done, skipped = len(summary.ablations.variants), len(summary.ablations.skipped)
    left_out = f", with {counted(skipped, 'planned comparison')} left out" * bool(skipped)
    detail = f"{counted(done, 'ablation')} ran{left_out}."
    return (done > 0 and not skipped, detail) if summary.has_winner else None


def ranges(summary: Summary) -> Answer:
    if edges := summary.at_edge:
        return False, f"The winner lies at an end of the range of {', '.join(edges)}."
    return (True, "The winner lies inside every knob's range.") if summary.changes else None


def references(summary: Summary) -> Answer:
    sources = [s for s in summary.record.output(Library).sources.values() if s.origin != "methods"]
    if not sources or not summary.record.setup.settings.literature.sources:
        return None
    doubts = [f"{s.title} is {s.status}. {s.detail}" for s in sources if s.status != "verified"]
    return not doubts, " ".join(doubts[:10]) or f"{counted(len(sources), 'reference')} verified."


def isolation(summary: Summary) -> Answer:
    if summary.isolated:
        return True, "Every trial ran in sandboxes."
    return False, "Trials ran with no sandbox, so a program could have read the final data."
