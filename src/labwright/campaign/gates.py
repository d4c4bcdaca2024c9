"""The three points at which a supervised campaign waits for a person."""

from collections.abc import Callable, Sequence

from labwright.campaign import questions
from labwright.campaign.campaign import Campaign
from labwright.campaign.revision import edition
from labwright.campaign.series import stays_sealed
from labwright.errors import InputError
from labwright.facts.people import REFUSED, decision_on
from labwright.hashing import hash_values
from labwright.ledger import inbox
from labwright.ledger.entries.campaign import Step
from labwright.ledger.entries.people import Decision, Gate, Wait
from labwright.ledger.entries.writing import Draft
from labwright.ledger.outputs import Exploration
from labwright.ledger.record import Record
from labwright.trials.outcome import printable

AWAITED = {
    "study": "Waiting for a person to approve the study.",
    "direction": "Waiting for a person to choose a direction.",
    "audit": "Waiting for a person to sign off the paper.",
}
MAX_WORDS = 2000


class GateError(Exception):
    """The campaign may not go on: a person has yet to answer, or has said no."""

    def __init__(self, wait: Wait, refusal: Decision | None):
        super().__init__(f"{refusal.by} {REFUSED[wait.gate]}." if refusal else AWAITED[wait.gate])
        self.wait = wait
        self.status = "rejected" if refusal else "waiting"


def approve_study(campaign: Campaign) -> None:
    if not campaign.record.openings:
        pass_gate(campaign, "study", campaign.record.start.id, questions.about_study)


def choose_direction(campaign: Campaign) -> None:
    record = campaign.record
    options = record.output(Exploration).directions
    may_open = not record.openings or campaign.reopen
    if may_open and any(not stays_sealed(record, program) for program in options):
        pass_gate(campaign, "direction", hash_values(options), questions.about_directions, options)


def sign_off(campaign: Campaign) -> None:
    """The answer is itself added to the paper, so it is bound to all else that the paper says."""
    replays, paper = campaign.record.step("replay"), campaign.settings.paper
    revised = [draft.text for draft in campaign.record.all(Draft)[-1:] if draft.review]
    subject = hash_values(edition(campaign), replays and replays.key, paper.model_dump(), *revised)
    pass_gate(campaign, "audit", subject, questions.about_paper)


def pass_gate(
    campaign: Campaign,
    gate: Gate,
    subject: str,
    question: Callable[[Campaign], str],
    options: Sequence[str] = (),
) -> None:
    """A refusal holds even if the campaign is no longer supervised."""
    decision = decision_on(campaign.record, subject)
    if decision.approved if decision else campaign.settings.autonomy != "supervised":
        return
    campaign.stop_trials()
    wait = Wait(
        gate=gate,
        subject=subject,
        question=question(campaign),
        options=list(options),
        flow_run=campaign.flow_run,
    )
    raise GateError(campaign.ledger.append(wait), decision)


def open_wait(record: Record) -> Wait | None:
    """The latest question, unless it has been answered or the campaign has moved on."""
    for entry in reversed(record.entries):
        if isinstance(entry, Wait | Decision | Step):
            return entry if isinstance(entry, Wait) else None
    return None


def chosen_direction(record: Record) -> str | None:
    decision = decision_on(record, hash_values(record.output(Exploration).directions))
    return decision.choice if decision else None


def answer_to(wait: Wait, by: str, approved: bool, choice: int | None, note: str) -> Decision:
    if choice is not None and not 1 <= choice <= len(wait.options):
        remedy = f"give 1 to {len(wait.options)}" if wait.options else "leave it out"
        raise InputError.at("--choose", str(choice), "there is no such direction", remedy)
    return Decision(
        id=inbox.new_id(),
        by=plain_words(by, "--by") or "A person",
        gate=wait.gate,
        subject=wait.subject,
        approved=approved,
        choice=wait.options[(choice or 1) - 1] if approved and wait.options else None,
        note=plain_words(note, "--note"),
    )


def plain_words(text: str, source: str) -> str:
    if len(text) > MAX_WORDS:
        raise InputError.at(source, "", f"it has over {MAX_WORDS} characters", "shorten it")
    return " ".join(printable(text).split())
