"""`approve` and `steer`."""

import shlex
from pathlib import Path
from typing import Literal

from labwright.blocks.prefect_server import connect_to_server
from labwright.campaign.gates import answer_to, open_wait, plain_words
from labwright.cli.terminal import Terminal
from labwright.errors import InputError
from labwright.ledger import inbox
from labwright.ledger.entries.campaign import Rerun, Setup
from labwright.ledger.entries.people import Decision, Guidance, Wait
from labwright.ledger.glance import glance, require_ledger
from labwright.ledger.record import Record
from labwright.ledger.store import read_record


def approve(
    terminal: Terminal, folder: Path, approved: bool, choice: int | None, note: str, by: str
) -> None:
    require_ledger(folder)
    wait = open_wait(read_record(folder))
    if not wait:
        problem = f"it has no question for you: it is {glance(folder).status}"
        raise InputError.at(folder, "", problem, "see `labwright status`")
    decision = post_once(folder, answer_to(wait, by, approved, choice, note), bool(choice or note))
    terminal.say(wait.question, "dim")
    chosen = f" direction {wait.options.index(decision.choice) + 1}" if decision.choice else ""
    terminal.say(f"{decision.by} {'approved' if approved else 'rejected it'}{chosen}.", "bold")
    resumed = hand_to_worker(wait, approved)
    go_on = f"To go on: labwright resume {shlex.quote(str(folder))}"
    terminal.say("A worker takes it from here." if resumed else go_on)
    terminal.answer({"gate": wait.gate, "approved": approved, "resumed": resumed})


def post_once(folder: Path, decision: Decision, explicit: bool) -> Decision:
    """An answer that has not been acted on stands, unless the new one says something else."""
    for path in inbox.letters(folder, Decision):
        pending = Decision.model_validate_json(path.read_bytes())
        if pending.subject == decision.subject:
            if pending.approved == decision.approved and not explicit:
                return pending
            path.unlink(missing_ok=True)
    inbox.post(folder, decision)
    return decision


def hand_to_worker(wait: Wait, approved: bool) -> bool:
    """Only a scheduled campaign. One from a terminal goes on there, where its keys are."""
    if not wait.flow_run or not connect_to_server():
        return False
    from labwright.blocks.prefect_client import resume_scheduled

    return resume_scheduled(wait.flow_run, {"decision": "approve" if approved else "reject"})


def steer(terminal: Terminal, folder: Path, text: str, rule: bool, test: bool, by: str) -> None:
    if rule and test:
        raise InputError.at("--test", "", "it is given with --rule", "steer twice, once with each")
    if not (words := plain_words(text, "TEXT")):
        raise InputError.at("TEXT", "", "it is empty", "say what the agents should do")
    require_ledger(folder)
    record, running = read_record(folder), glance(folder).status == "running"
    check_steerable(folder, record, running)
    form: Literal["hint", "rule", "test"] = "rule" if rule else "test" if test else "hint"
    inbox.post(
        folder, Guidance(id=inbox.new_id(), by=plain_words(by, "--by"), form=form, text=words)
    )
    when = "at their next turn" if running else "when the campaign goes on"
    terminal.say(f"The agents get the {form} {when}.")
    if rule:
        terminal.say("Programs that were accepted before will be checked against it too.")
        terminal.say("To keep it for later campaigns, add it to study.yaml.")
    terminal.answer({"form": form, "text": words})


def check_steerable(folder: Path, record: Record, running: bool) -> None:
    if record.all(Setup) and record.setup.settings.agent == "tuner":
        problem, remedy = "its tuner reads no words", "change the knobs, and start a new campaign"
    elif record.openings or (running and has_searched(record)):
        problem, remedy = "its search has ended", "use `run --from` with --set direction=TEXT"
    else:
        return
    raise InputError.at(folder, "", problem, remedy)


def has_searched(record: Record) -> bool:
    search = record.step("exploration")
    restarts = (entry for kind in (Setup, Rerun, Guidance) for entry in record.all(kind))
    return bool(search and all(entry.seq < search.seq for entry in restarts))
