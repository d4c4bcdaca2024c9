"""What people decided and asked for, in the sentences that disclose it."""

from labwright.facts.fact import Facts
from labwright.ledger.entries.campaign import Setup
from labwright.ledger.entries.people import Decision, Guidance, Wait
from labwright.ledger.entries.search import Cycle
from labwright.ledger.record import Record

APPROVED = {
    "study": "approved the study",
    "promotion": "promoted the campaign from a screen",
    "audit": "signed off the audited paper",
}
REFUSED = {
    "study": "rejected the study",
    "direction": "rejected every direction",
    "audit": "declined to sign off the paper",
}
SAID = {"hint": "gave the agents a hint", "rule": "added a rule", "test": "asked for a test"}


def guidance(record: Record, form: str) -> list[str]:
    return [each.text for each in record.all(Guidance) if each.form == form]


def decision_on(record: Record, subject: str) -> Decision | None:
    """The latest, since a person may change their mind."""
    return next((d for d in reversed(record.all(Decision)) if d.subject == subject), None)


def disclosures(record: Record) -> list[str]:
    directions = dict.fromkeys(setup.settings.direction for setup in record.all(Setup))
    sentences = [f"The agents were given a direction: “{text}”" for text in directions if text]
    entries: list[Decision | Guidance] = [*record.all(Decision), *record.all(Guidance)]
    for each in sorted(entries, key=lambda entry: entry.seq):
        told = decided(record, each) if isinstance(each, Decision) else said(record, each)
        sentences.append(f"{each.by} {told}")
    return sentences


def decided(record: Record, decision: Decision) -> str:
    if not decision.approved:
        what = REFUSED[decision.gate]
    elif decision.choice:
        options = next(w.options for w in record.all(Wait) if w.subject == decision.subject)
        rank = options.index(decision.choice) + 1
        what = f"chose direction {rank} of {len(options)}, as the search had ranked them"
    else:
        what = APPROVED[decision.gate]
    return f"{what}, noting: “{decision.note}”" if decision.note else f"{what}."


def said(record: Record, words: Guidance) -> str:
    what = SAID[words.form]
    if words.form == "test":
        cycles = [cycle.number for cycle in record.all(Cycle) if cycle.request == words.seq]
        what += f", which became idea {cycles[-1]}" if cycles else ", for which no budget was left"
    return f"{what}: “{words.text}”"


def add_people_facts(facts: Facts, record: Record) -> None:
    for number, sentence in enumerate(disclosures(record), 1):
        facts.add(f"people.{number}", sentence, "From a person's entry in the ledger")
