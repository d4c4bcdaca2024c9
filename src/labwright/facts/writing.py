"""The facts of how the paper was made: its writer, its audits, its sources and its cost."""

from collections import Counter, defaultdict

from labwright.facts.fact import Facts
from labwright.facts.scores import by_program, mean_gain
from labwright.facts.summary import Summary
from labwright.facts.text import counted, duration, literal
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Call, Turn
from labwright.ledger.entries.writing import Critique, Draft, FollowUp
from labwright.ledger.outputs import Audit, Finding, Library, Review
from labwright.ledger.record import Record
from labwright.ledger.reviews import Report

SHOWN_FINDINGS = 12
REVIEW_FILE = "review/review.json"
ASKERS = {"audit": "the audit agent", "sceptic": "the review's sceptic"}


def current_draft(record: Record) -> Draft | None:
    """None if the template writes the paper."""
    return next((draft for draft in record.all(Draft)[-1:] if draft.text), None)


def standing_errors(record: Record) -> list[Finding]:
    """Those with which the latest draft is delivered, marked as failed."""
    since = max((draft.seq for draft in record.all(Draft)[-1:]), default=0)
    return next((c.findings for c in record.all(Critique)[-1:] if c.final and c.seq > since), [])


def delivered_review(record: Record) -> Report | None:
    """The agents' review of a finished campaign, with the writer's answer."""
    step = record.step(Review.step) if record.output(Audit).passed else None
    digest = step and step.files.get(REVIEW_FILE)
    return Report.model_validate_json(record.blob(digest)) if digest else None


def add_writing_facts(facts: Facts, summary: Summary) -> None:
    record = summary.record
    if draft := current_draft(record):
        facts.add("winner.name", draft.name, "The writer's name for the winner")
        rounds = counted(draft.round, "round") if draft.round else ""
        facts.add("revisions", rounds, "Rounds of audit and revision")
        if draft.review:
            facts.add("revisions.review", "a review by models", "What else the writer answered")
    errors = standing_errors(record)
    facts.add("findings", counted(len(errors), "error"), "The audit's errors", len(errors))
    for number, finding in enumerate(errors[:SHOWN_FINDINGS], 1):
        facts.add(f"finding.{number}", finding.message[:400], "An error that the audit found")
    for number, each in enumerate(record.all(FollowUp), 1):
        add_follow_up(facts, summary, f"followup.{number}", each)
    library = record.output(Library)
    statuses = Counter(source.status for source in library.sources.values())
    listed = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    facts.add("sources", listed, "How the references on offer fared when looked up")
    facts.add("sources.searched", ", ".join(library.searched), "The services that answered")
    add_costs(facts, record)


def add_follow_up(facts: Facts, summary: Summary, name: str, follow_up: FollowUp) -> None:
    asked = f"What {ASKERS[follow_up.by]} asked for"
    facts.add(f"{name}.question", follow_up.question.rstrip("."), asked)
    if not follow_up.trials:
        return
    changes = ", ".join(f"{key}={literal(value)}" for key, value in follow_up.changes.items())
    facts.add(f"{name}.change", f"the {follow_up.arm} with {changes}", "What was run for it")
    changed, unchanged = by_program(summary.record.at(Trial, follow_up.trials)).values()
    facts.add(f"{name}.seeds", counted(len(changed), "search seed"), "Its seeds")
    if (gain := mean_gain(summary.spec.metric, changed, unchanged)) is not None:
        meaning = f"Exploratory: its gain over the unchanged {follow_up.arm}"
        facts.add(f"{name}.gain", summary.numbers.signed(gain), meaning, gain, follow_up.trials)


def cost_rows(record: Record) -> dict[str, tuple[str, str, str, str]]:
    """For each purpose of trials and each role of agents: count, time, tokens and money."""
    trials: dict[str, list[float]] = defaultdict(list)
    turns: dict[str, list[float]] = defaultdict(list)
    calls: dict[str, list[Call]] = defaultdict(list)
    roles = {turn.key: turn.role for turn in record.all(Turn)}
    for trial in record.all(Trial):
        trials[trial.purpose].append(trial.seconds)
    for turn in record.all(Turn):
        turns[turn.role].append(turn.seconds)
    for call in record.all(Call):
        calls[roles.get(call.turn, "interrupted")].append(call)
    rows = {f"{p} trials": (f"{len(s):,}", duration(sum(s)), "", "") for p, s in trials.items()}
    for role in dict.fromkeys([*turns, *calls]):
        own, seconds = calls[role], turns[role]
        tokens = f"{sum(call.tokens for call in own):,}" * bool(own)
        priced = own and all(call.cost_usd is not None for call in own)
        money = f"${sum(call.cost_usd or 0 for call in own):.2f}" if priced else ""
        rows[f"{role} turns"] = (f"{len(seconds):,}", duration(sum(seconds)), tokens, money)
    return rows


def add_costs(facts: Facts, record: Record) -> None:
    for number, (name, cells) in enumerate(cost_rows(record).items(), 1):
        facts.add(f"cost.{number}.name", name, "A part of the campaign's cost")
        for part, text in zip(("count", "time", "tokens", "money"), cells, strict=True):
            facts.add(f"cost.{number}.{part}", text, f"The {part} of the {name}")
