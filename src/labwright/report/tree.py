"""The tree of ideas, as rows in reading order. A tuner's ideas are its candidates."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean

from labwright.facts.exploring import REACHES, nearest_work
from labwright.facts.ideas import OUTCOMES, is_untested
from labwright.facts.scores import broken_guards, by_program, values
from labwright.facts.summary import Summary
from labwright.facts.text import counted
from labwright.ledger.entries.search import Arm, Candidate, Idea
from labwright.ledger.entries.trials import Trial
from labwright.report.trials import knob_values

LEADERS, FAILURES = 5, 3
MAX_DEPTH = 8


@dataclass
class Branch:
    depth: int
    title: str
    trials: list[Trial]
    score: float | None = None
    outcome: str = ""
    tone: str = ""
    notes: dict[str, str] = field(default_factory=dict)
    reach: str = ""


def branches(summary: Summary) -> list[Branch]:
    ideas = summary.ideas
    rows = [Branch(0, "Baseline", summary.record.baseline_trials)]
    rows[0].score = ideas.score(ideas.baseline.program)
    if ideas.ended:
        rows += idea_branches(summary)
    else:
        rows += arm_branches(summary, "search", "The tuner's search")
    how = "the tuner" if summary.by_agents else "random values"
    return [*rows, *arm_branches(summary, "control", f"The control: {how}")]


def idea_branches(summary: Summary) -> Iterator[Branch]:
    ideas, tried = summary.ideas, by_program(summary.search.arm("search"))
    trials: dict[int | None, list[Trial]] = defaultdict(list)
    for candidate in summary.search.candidates:
        trials[candidate.cycle] += tried[candidate.program].values()
    cycle_of = {each.program: each.cycle for each in summary.search.candidates}
    cycle_of |= {program: idea.cycle for program, idea in ideas.made_by.items()}
    ended = {idea.cycle for idea in ideas.ended}
    children: dict[int | None, list[Idea]] = defaultdict(list)
    for idea in sorted(ideas.ended, key=lambda idea: -idea.cycle):
        parent = cycle_of.get(ideas.cycles[idea.cycle].parent)
        children[parent if parent in ended and parent < idea.cycle else None].append(idea)
    winning = {idea.cycle for idea in ideas.ancestry(summary.final.winner)}
    pending = [(1, idea) for idea in children[None]]
    while pending:
        depth, idea = pending.pop()
        pending += [(min(depth + 1, MAX_DEPTH), child) for child in children[idea.cycle]]
        row = idea_branch(summary, idea, depth, trials[idea.cycle])
        if idea.cycle in winning:
            row.outcome, row.tone = "in the winner", "better"
        yield row


def idea_branch(summary: Summary, idea: Idea, depth: int, trials: list[Trial]) -> Branch:
    ideas, cycle = summary.ideas, summary.ideas.cycles[idea.cycle]
    row = Branch(depth, f"{idea.cycle}. {idea.title or 'No title'}", trials)
    row.outcome, row.tone = OUTCOMES[idea.outcome], "" if idea.programs else "error"
    if idea.programs:
        row.score = ideas.score(best := ideas.best(idea.programs))
        if ideas.broken_guards(best):
            row.outcome, row.tone = "breaks a guard", "warning"
        elif idea.kept is False:
            row.outcome = "not kept"
    elif is_untested(idea):
        row.outcome, row.tone = f"{row.outcome}, so untested", "warning"
    if idea.reach.label != "unmeasured":
        row.reach = REACHES[idea.reach.label]
    parents = " and ".join(ideas.name_of(p) for p in (cycle.parent, cycle.other) if p)
    notes = {"Hypothesis": idea.hypothesis, "Notes": idea.notes, "Outcome": idea.reason}
    notes |= {"Built on": parents, "Nearest work": nearest_work(idea.reach)}
    row.notes = {name: text for name, text in notes.items() if text}
    return row


def arm_branches(summary: Summary, arm: Arm, title: str) -> list[Branch]:
    """The chosen one, the leaders and some failures. One last row stands for the rest."""
    trials = summary.search.arm(arm)
    tried = by_program(trials)
    rows = [
        candidate_branch(summary, each, list(tried[each.program].values()))
        for each in summary.search.candidates
        if each.arm == arm and tried[each.program]
    ]
    sign = summary.spec.metric.sign
    rows.sort(key=lambda row: (row.tone != "better", -len(row.trials), -sign * (row.score or 0)))
    sound, failed = ([r for r in rows if (r.tone == "error") == bad] for bad in (False, True))
    shown = sound[:LEADERS] + failed[:FAILURES]
    for rest, word, tone in (sound[LEADERS:], "", ""), (failed[FAILURES:], "failed", "error"):
        if rest:
            behind = [trial for row in rest for trial in row.trials]
            shown.append(Branch(2, counted(len(rest), "more candidate"), behind, None, word, tone))
    return [Branch(1, title, trials, outcome=counted(len(rows), "candidate")), *shown] * bool(rows)


def candidate_branch(summary: Summary, candidate: Candidate, trials: list[Trial]) -> Branch:
    row = Branch(2, f"{candidate.number}. {knob_values(candidate)}", trials)
    if failure := next((trial for trial in trials if not trial.ok), None):
        row.outcome, row.tone = failure.status.replace("_", " "), "error"
        row.notes = {"Reason": failure.reason or ""}
        return row
    row.score = fmean(values(trials, summary.spec.metric.name))
    role = "winner" if candidate.arm == "search" else "control"
    if candidate.program == summary.opening.arms[role]:
        row.outcome, row.tone = f"the {role}", "better"
    elif broken_guards(summary.spec, {t.seed: t for t in trials}, summary.search.baseline):
        row.outcome, row.tone = "breaks a guard", "warning"
    return row
