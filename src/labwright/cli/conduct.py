"""Runs the flow on an open campaign, and says how it ended."""

import json
import shlex
import signal
from collections.abc import Callable
from pathlib import Path

from labwright.blocks.prefect_client import check_server, flush
from labwright.campaign.campaign import Campaign
from labwright.campaign.gates import open_wait
from labwright.campaign.lifecycle import preflight
from labwright.campaign.progress import outcome
from labwright.cli.audits import show_findings
from labwright.cli.progress import showing_progress
from labwright.cli.reviews import show_outcome
from labwright.cli.terminal import MACHINE_FAULTS, Terminal, explained
from labwright.errors import AuditError, InputError
from labwright.facts.gaps import not_established
from labwright.facts.result import progress_result
from labwright.facts.summary import Summary, cost_usd, program_names
from labwright.facts.writing import delivered_review
from labwright.flows.terminal import ServerError, run_here
from labwright.ledger.entries.campaign import End
from labwright.ledger.entries.trials import ARTEFACTS
from labwright.ledger.outputs import Audit, Manuscript
from labwright.report.review import FOLDER, PAGE
from labwright.tasks.step import STARTED


def conduct(
    terminal: Terminal, campaign: Campaign, folder: Path, wait_for_server: Callable[[], None]
) -> None:
    try:
        run_flow(terminal, campaign, wait_for_server)
    except AuditError:
        pass
    except InputError as error:
        if campaign.record.step("drafting"):
            raise InputError(f"{error}\n{how_to_resume(folder)}") from None
        raise
    except (KeyboardInterrupt, *MACHINE_FAULTS) as error:
        interrupted = isinstance(error, KeyboardInterrupt)
        message = "Stopped." if interrupted else f"Error: {explained(error, folder)}"
        terminal.err.print(message, style="red")
        terminal.err.print(how_to_resume(folder))
        status = "interrupted" if interrupted else "failed"
        terminal.answer(progress_result(campaign.record, status, str(error) or None), yes=False)
        return
    show_ending(terminal, campaign, folder)


def how_to_resume(folder: Path) -> str:
    return f"All finished work is kept. To go on: labwright resume {shlex.quote(str(folder))}"


def run_flow(terminal: Terminal, campaign: Campaign, wait_for_server: Callable[[], None]) -> None:
    terminal.err.print(campaign.record.spec.title, style="bold")
    with showing_progress(terminal, campaign):
        preflight(campaign)
        wait_for_server()
        check_server()
        since = len(campaign.record.entries)
        try:
            run_here(campaign.folder)
        except ServerError as error:
            if not has_concluded(campaign, since):
                raise
            terminal.err.print(f"The campaign has ended, but {error}", style="yellow")
        finally:
            # What is left takes a moment, and cutting it short would leave states unsent.
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            flush(STARTED)
            signal.signal(signal.SIGINT, handler)


def has_concluded(campaign: Campaign, since: int) -> bool:
    """Whether all that a lost server missed is the news of the end."""
    ends = [end for end in campaign.record.all(End) if end.seq > since]
    return any(end.status in ("completed", "screened") for end in ends)


def show_ending(terminal: Terminal, campaign: Campaign, folder: Path) -> None:
    result = json.loads((campaign.folder / "result.json").read_bytes())
    run, wait = shlex.quote(str(folder)), open_wait(campaign.record)
    if result["audit"]:
        show_result(terminal, campaign, folder)
    if not result["audit"] or wait:
        terminal.say(f"\n{outcome(campaign.record)}", "bold")
    if not result["audit"]:
        show_lacks(terminal, campaign)
    if result["status"] == "screened":
        sealed = "The final split is sealed. " * ("sealed_split" not in campaign.record.spec.lacks)
        terminal.say(f"{sealed}To test it in full: labwright promote {run}")
    elif wait and result["status"] == "waiting":
        terminal.say(wait.question)
        options = " [--choose N]" * bool(wait.options) + " [--reject] [--note TEXT]"
        terminal.say(f"\nTo answer: labwright approve {run}{options}")
    terminal.answer(result, result["status"] in ("completed", "screened"))


def show_result(terminal: Terminal, campaign: Campaign, folder: Path) -> None:
    record = campaign.record
    summary, audit = Summary(record), record.output(Audit)
    terminal.say()
    if audit.passed:
        verdict = summary.final.verdicts["baseline"]
        terminal.say(f"Verdict: {verdict}", "bold green" if verdict == "better" else "bold")
        terminal.say(summary.headline)
        if summary.has_winner and "control" in summary.distinct_arms:
            terminal.say(summary.sentence("control"))
        show_details(terminal, summary)
    else:
        terminal.say("The audit failed, so the campaign has no verdict.", "bold red")
    show_lacks(terminal, campaign)
    show_findings(terminal, audit.findings)
    if review := delivered_review(record):
        show_outcome(terminal, review, folder)
    if cost := cost_usd(record):
        terminal.say(f"Models cost ${cost:.2f}.")
    written = record.output(Manuscript)
    paper = folder / written.folder / ("paper.pdf" if written.pdf else "paper.tex")
    terminal.say(f"\nPaper:  {paper}\nReport: {folder / 'report.html'}")
    if review:
        terminal.say(f"Review: {folder / FOLDER / PAGE}")
    if summary.has_winner:
        terminal.say(f"Winner: {folder / 'winner'}")
    if (folder / ARTEFACTS).exists():
        terminal.say(f"Saved:  {folder / ARTEFACTS} (the winner is {summary.final.winner[:8]})")


def show_lacks(terminal: Terminal, campaign: Campaign) -> None:
    for sentence in campaign.record.spec.lacking.values():
        terminal.say(f"Missing guarantee: {sentence}", "yellow")


def show_details(terminal: Terminal, summary: Summary) -> None:
    for name, each in summary.final.conditions.items() if summary.has_winner else ():
        gain = each.comparison.gain
        size = f", with a gain of {summary.numbers.signed(gain.mean)}" if gain else ""
        terminal.say(
            f"  {name}{' (final only)' * each.final_only}: {each.comparison.verdict}{size}"
        )
    for trial in [each for each in summary.failures if each.purpose == "final"][:1]:
        who = program_names(summary.opening)[trial.program]
        terminal.say(f"The first final trial to fail ({who}): {trial.reason}", "red")
    for gap in not_established(summary):
        terminal.say(f"Not established: {gap}.")
