"""`audit`."""

import re
from contextlib import closing
from pathlib import Path

from labwright.audit.protocol import check_replay
from labwright.audit.run import audit_run, verdict
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.facts.text import counted
from labwright.ledger.files import read_plain
from labwright.ledger.glance import NAME
from labwright.ledger.outputs import Audit, Finding
from labwright.ledger.store import Ledger
from labwright.settings import Settings
from labwright.trials.outcome import printable


def audit(
    terminal: Terminal, path: Path, expect: str | None, study: Path | None, assignments: list[str]
) -> None:
    settings = load_settings(None, assignments)
    if run := run_folder_of(path):
        result = audit_run(run, parse_head(expect))
        result = with_replay(terminal, result, run, study) if study and result.passed else result
    elif expect is not None or study:
        problem = "it is not a run folder, so there is no ledger to hold against anything"
        raise InputError.at(path, "", problem, "leave out --expect and --replay")
    else:
        from labwright.outside.run import audit_folder

        result = audit_folder(path)
        terminal.say(
            f"With no ledger, {', '.join(result.audited) or path} is held against the files."
        )
    if assignments:
        result = with_agent(terminal, result, run or path, settings)
    show_findings(terminal, result.findings)
    for each in result.edits:
        shares = f"{each.added:.1%} of its words are new, and {each.removed:.1%} were removed"
        terminal.say(f"{each.file} has been edited: {shares}.")
    if result.passed:
        terminal.say("The audit passed.", "green")
    else:
        terminal.say(f"The audit failed, with {counted(len(result.findings), 'finding')}.", "red")
    terminal.answer(result.model_dump(), result.passed)


def run_folder_of(path: Path) -> Path | None:
    """Also by its paper's path. One that has lost its ledger is still ours, and fails."""
    for folder in (path, *path.resolve().parents[:2]):
        evidence = read_plain(folder / "paper" / "evidence.json") or b""
        inside = folder is path or path.resolve().relative_to(folder).parts[0].startswith("paper")
        if inside and ((folder / NAME).exists() or b'"ledger_head"' in evidence[:200]):
            return folder
    return None


def parse_head(text: str | None) -> str | None:
    if text is not None and not re.fullmatch("[0-9a-f]{12,64}", text := text.strip().lower()):
        remedy = "give at least 12 digits of the head that the paper prints"
        raise InputError.at("--expect", "", "it is not a hash", remedy)
    return text


def with_findings(result: Audit, more: list[Finding]) -> Audit:
    merged = verdict(result.findings + more, result.audited)
    return merged.model_copy(update={"edits": result.edits})


def with_agent(terminal: Terminal, result: Audit, path: Path, settings: Settings) -> Audit:
    from labwright.campaign.second_opinion import second_opinion

    findings, cost = second_opinion(path, result.findings, settings)
    terminal.say(f"The audit agent made {counted(len(findings), 'finding')}, for ${cost:.2f}.")
    return with_findings(result, findings)


def with_replay(terminal: Terminal, result: Audit, folder: Path, study: Path) -> Audit:
    from labwright.campaign.replay import replay_elsewhere

    with closing(Ledger(folder)) as ledger:
        pairs = replay_elsewhere(ledger.record, study)
        findings = [finding for pair in pairs for finding in check_replay(ledger.record, *pair)]
    terminal.say(f"Ran {counted(len(pairs), 'search trial')} again.")
    return with_findings(result, findings)


def show_findings(terminal: Terminal, findings: list[Finding]) -> None:
    for finding in findings:
        terminal.say(printable(f"{finding.in_brief} [{finding.kind}]"))
