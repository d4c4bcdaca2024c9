"""`review`."""

import shlex
from pathlib import Path

from labwright.agents.prompts import line
from labwright.campaign.consult import consulting, require_agent
from labwright.campaign.referee.case import Case, outside_case, run_case
from labwright.campaign.referee.standalone import claim, has_reviewers, review_into, usual_folder
from labwright.cli.audits import run_folder_of, show_findings
from labwright.cli.skills import skill_named, use_skill
from labwright.cli.terminal import Terminal
from labwright.errors import InputError
from labwright.facts.text import counted
from labwright.ledger.reviews import Report
from labwright.report.review import PAGE
from labwright.settings import Settings

NO_MODEL = (
    "No model has read this paper, so there is no verdict: these are only the checks by code.\n"
    "For referees, add --set agent=NAME --set model=PROVIDER:NAME, or --set agent=manual."
)
GO_ON = "Mend that, and give the command again: no finished turn is paid for twice."


def review(
    terminal: Terminal, path: Path, code: Path | None, out: Path | None, settings: Settings
) -> None:
    by_models = has_reviewers(settings)
    case, folder = prepare(terminal, path, code, out, by_models)
    terminal.err.print(line(case.submission.title), style="bold")
    report = review_into(folder, case, settings)
    (show_review if by_models else show_checks)(terminal, report)
    terminal.say(f"\nReview: {folder / PAGE}")
    terminal.answer({"out": str(folder), **report.model_dump(mode="json")}, not report.unfinished)


def one_skill(
    terminal: Terminal,
    path: Path,
    code: Path | None,
    out: Path | None,
    settings: Settings,
    name: str,
    critiqued: Path | None,
) -> None:
    skill = skill_named(name, critiqued)
    require_agent(settings)
    case, folder = prepare(terminal, path, code, out, by_models=True, audited=False)
    with consulting(folder, settings) as panel:
        use_skill(terminal, panel, case.submission, skill)


def prepare(
    terminal: Terminal,
    path: Path,
    code: Path | None,
    out: Path | None,
    by_models: bool,
    audited: bool = True,
) -> tuple[Case, Path]:
    """What is reviewed, and the folder for its review."""
    if (run := run_folder_of(path)) and code:
        raise InputError.at("--code", str(code), "a run folder has its own code", "leave it out")
    case = run_case(run, path) if run else outside_case(path, code, audited)
    folder = out or usual_folder(case, [run or path, *filter(None, [code])], by_models)
    claim(folder, by_models)
    terminal.folders.append(folder)
    if not case.submission.listing:
        terminal.err.print("The paper comes alone. --code DIR adds code and logs.", style="yellow")
    if by_models:
        terminal.err.print(f"Turns are kept in {folder}. After a stop, repeat this.", style="dim")
    return case, folder


def show_checks(terminal: Terminal, report: Report) -> None:
    terminal.say(f"\nThe audit made {counted(len(report.audit_findings), 'finding')}.", "bold")
    show_findings(terminal, report.audit_findings)
    for check in [*report.ledger_answers.values(), *(c for c in report.checks if not c.passed)]:
        name = check.name if check.name.endswith("?") else f"{check.name}:"
        terminal.say(f"{name} {line(check.detail, 1000)}", None if check.passed else "yellow")
    terminal.say(f"\n{NO_MODEL}", "bold")


def show_review(terminal: Terminal, report: Report) -> None:
    show_verdict(terminal, report)
    if sceptic := report.skeptic_critique:
        terminal.say(f"\nThe sceptic: {line(sceptic.headline, 1000)}")
        terminal.say(f"  Test: {line(sceptic.concrete_test, 500)}", "dim")
    major = [each for each in report.remarks if each.severity == "major"]
    for each in major:
        terminal.say(f"\n{each.number}. {line(each.comment, 500)}")
        terminal.say(f"  {line(each.place)}: “{line(each.quote, 120)}”", "dim")
    terminal.say()
    for sentence in report.disagreement:
        terminal.say(sentence)
    if report.referees:
        dropped = " and ".join(f"{count} {kind}" for kind, count in report.dropped.items())
        minor = counted(len(report.remarks) - len(major), "minor comment")
        terminal.say(f"The page also has {minor}. Dropped: {dropped}.")
    cost = "no known price" if report.cost_usd is None else f"${report.cost_usd:.2f}"
    tokens = counted(report.tokens_in + report.tokens_out, "token")
    terminal.say(
        counted(report.turns, "turn") + f", {tokens}, {cost}" * bool(report.tokens_in) + "."
    )
    if report.unfinished:
        terminal.err.print("\n".join([*report.unfinished, GO_ON]), style="yellow")


def show_outcome(terminal: Terminal, report: Report, run: Path) -> None:
    """At the end of a campaign."""
    show_verdict(terminal, report)
    rebuttal = report.author_rebuttal
    if rebuttal:
        terminal.say(line(rebuttal.status, 1000))
    if report.stage_scores and (stages := report.stage_scores.stages):
        scores = ", ".join(f"{stage} {each.whole}" for stage, each in stages.items())
        terminal.say(f"A model's opinion, of 10: {scores}")
    if report.unfinished:
        again = f"labwright rerun {shlex.quote(str(run))} review"
        terminal.say(f"{report.unfinished[0]}\nMend that, and to finish it: {again}", "yellow")


def show_verdict(terminal: Terminal, report: Report) -> None:
    if editor := report.desk_editor:
        opinion = f"{report.verdict}, with {str(report.confidence).lower()} confidence"
        terminal.say(f"\nThe editor's opinion ({editor.model}): {opinion}", "bold")
        terminal.say(line(editor.headline, 1000))
    else:
        terminal.say("\nThe review is unfinished, and has no verdict.", "bold")
