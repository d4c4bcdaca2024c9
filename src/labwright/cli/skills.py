"""`review --only`: one of a referee's skills, alone."""

import json
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from labwright.agents.prompts import line
from labwright.campaign.referee.board import SKILLS
from labwright.campaign.referee.comments import Quoting
from labwright.campaign.referee.submission import Submission
from labwright.campaign.skills.asking import Findings
from labwright.campaign.skills.critique import (
    MAX_CHARACTERS,
    MAX_SEGMENTS,
    Critique,
    critique_review,
    segments_of,
)
from labwright.campaign.skills.equations import Equations
from labwright.campaign.skills.experiments import Experiments
from labwright.campaign.team.panel import Panel
from labwright.cli.terminal import Terminal
from labwright.errors import InputError
from labwright.facts.text import counted
from labwright.inputs import read_small
from labwright.ledger.entries.turns import Call
from labwright.outside.files import decode
from labwright.outside.fulltext import is_pdf, paper_text

Skill = Callable[[Panel, Submission], Findings | Critique]
COLOURS = {"wrong": "red", "missing": "red", "major": "red", "correct": "green", "done": "green"}
WIDEST = 4000


def skill_named(name: str, review: Path | None) -> Skill:
    """Call it before any agent is started, since it refuses bad input."""
    if name not in (*SKILLS, "critique"):
        remedy = f"use {', '.join(SKILLS)} or critique"
        raise InputError.at("--only", line(name), "there is no such skill", remedy)
    if (name == "critique") != bool(review):
        remedy = "give both --only critique and --review FILE, or neither"
        raise InputError.at("--review", "", "it names the review that is critiqued", remedy)
    return partial(critique_review, segments=read_review(review)) if review else SKILLS[name]


def read_review(path: Path) -> list[str]:
    text = paper_text(path) if is_pdf(path) else decode(read_small(path))
    if len(text) > MAX_CHARACTERS and path.suffix.lower() != ".json":
        raise too_long(path)
    segments = own_comments(path, text) if path.suffix.lower() == ".json" else segments_of(text)
    if not segments or "\0" in text:
        raise InputError.at(path, "", "it holds no review", "give one as text, Markdown or PDF")
    if len(segments) > MAX_SEGMENTS or sum(map(len, segments)) > MAX_CHARACTERS:
        raise too_long(path)
    return segments


def too_long(path: Path) -> InputError:
    problem = f"a review may have {MAX_SEGMENTS} sentences and {MAX_CHARACTERS:,} characters"
    return InputError.at(path, "", problem, "give one referee's report at a time")


def own_comments(path: Path, text: str) -> list[str]:
    try:
        report = json.loads(text)["referee_report"]
        comments = report["major_comments"] + report["minor_comments"]
        return [f"{each['comment']} {each['remedy']}" for each in comments]
    except (ValueError, LookupError, TypeError, RecursionError):
        remedy = "give a review.json that has a referee's report, or a review as text"
        raise InputError.at(path, "", "it is not a review that Labwright wrote", remedy) from None


def use_skill(terminal: Terminal, panel: Panel, submission: Submission, skill: Skill) -> None:
    (result,) = panel.together([partial(skill, panel, submission)])
    terminal.say(line(submission.title), "bold")
    SHOWN[type(result)](terminal, result)
    for each in result.dropped:
        terminal.say(f"Dropped, since {line(each.why)}: {line(each.comment, 100)}", "dim")
    for cause in result.unfinished:
        terminal.say(line(cause, 500), "yellow")
    for note in submission.left_out:
        terminal.say(f"Not seen: {line(note, 500)}", "dim")
    prices = [call.cost_usd for call in panel.ledger.record.all(Call)]
    cost = None if None in prices else panel.purse.usd
    if prices and cost is not None:
        terminal.say(f"All the turns in {panel.ledger.folder} have cost ${cost:.2f}.", "dim")
    about = {"title": submission.title, "not_seen": submission.left_out, "cost_usd": cost}
    terminal.answer(about | result.model_dump(mode="json"), not result.unfinished)


def entry(terminal: Terminal, state: str, heading: str, **details: object) -> None:
    terminal.say(line(f"{state}: {heading}", WIDEST), COLOURS.get(state.split(",")[0], "yellow"))
    for label, text in details.items():
        if text:
            terminal.say(f"  {label.replace('_', ' ')}: {line(str(text), WIDEST)}")
    terminal.say()


def place(each: Quoting) -> str:
    return ", ".join(filter(None, [each.section, each.place]))


def cited(each: Quoting | None) -> str:
    return f"“{each.quote}” ({place(each)})" if each and each.quote else ""


def tally(noun: str, states: list[str]) -> str:
    counts = ", ".join(f"{count} {state}" for state, count in Counter(states).most_common())
    return f"{counted(len(states), noun)}{': ' * bool(states)}{counts}."


def show_equations(terminal: Terminal, result: Equations) -> None:
    grounds = {"code": ", by code", "model": ", in a model's opinion", None: ""}
    states = [each.verdict + grounds[each.decided_by] for each in result.equations]
    remedies = {(each.line, each.quote): each.remedy for each in result.comments}
    for state, each in zip(states, result.equations, strict=True):
        overruled = each.opinion not in (each.verdict, None)
        entry(
            terminal,
            state,
            place(each),
            equation=line(each.quote, 300),
            model=f"(overruled) {each.reason}" if overruled else each.reason,
            test=each.test,
            result=each.outcome,
            remedy=remedies.get((each.line, each.quote)),
        )
    terminal.say(tally("equation", [state.replace(",", "") for state in states]))


def show_experiments(terminal: Terminal, result: Experiments) -> None:
    claim = None
    for each in result.experiments:
        if each.claim != claim:
            terminal.say(f"Claim ({place(each.claim_at)}): {line(each.claim, WIDEST)}", "bold")
        claim = each.claim
        entry(terminal, each.status, each.experiment, why=each.reason, see=cited(each.evidence))
    terminal.say(tally("experiment", [each.status for each in result.experiments]))


def show_weaknesses(terminal: Terminal, result: Findings) -> None:
    for each in result.comments:
        entry(terminal, each.severity, cited(each), comment=each.comment, remedy=each.remedy)
    terminal.say(tally("comment", [each.severity for each in result.comments]))


def show_critique(terminal: Terminal, result: Critique) -> None:
    for each in result.deficient:
        heading = f"segment {each.number}, “{each.segment}”"
        entry(terminal, each.fault.replace("_", " "), heading, why=each.comment, see=cited(each))
    if not result.unfinished:
        counts = f"{len(result.deficient)} of {counted(result.segments, 'segment')}"
        terminal.say(f"Deficient, in a model's opinion: {counts}.")


SHOWN: dict[type, Callable[[Terminal, Any], None]] = {
    Equations: show_equations,
    Experiments: show_experiments,
    Findings: show_weaknesses,
    Critique: show_critique,
}
