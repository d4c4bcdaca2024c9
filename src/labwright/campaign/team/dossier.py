"""What the writer and the audit agent may read: programs, evaluator, search logs and facts."""

import re
from typing import Any

from labwright.campaign.team.workspace import listing, under
from labwright.facts.fact import Facts
from labwright.facts.summary import Summary, program_names
from labwright.ledger.entries.search import Candidate
from labwright.ledger.entries.trials import Trial
from labwright.ledger.outputs import Library
from labwright.ledger.record import Record
from labwright.search.suspicions import without_addresses
from labwright.study.tree import Files

# The harness prints these itself, and the writer has no use for them.
ROUTINE = re.compile(
    r"(?:cost|finding|hash|people|revisions)\.|.*\.meaning$|(?:findings|ledger\.head|revisions)$"
)
MAX_LISTED = 400


def dossier_files(summary: Summary, facts: Facts) -> Files:
    record, files = summary.record, Files()
    names = program_names(summary.opening)
    for program, name in names.items():
        folder = re.sub("[^A-Za-z0-9]+", "-", name).strip("-") or program[:8]
        files |= under(f"programs/{folder}", record.tree(program))
    log = search_log(record, names)
    texts = {".labwright/search-log.txt": log, ".labwright/facts.txt": fact_lines(facts, None)}
    files |= under("evaluator", record.tree(record.start.evaluator))
    return files | {name: text.encode() for name, text in texts.items()}


def search_log(record: Record, names: dict[str, str]) -> str:
    """The compared programs first. Not the final trials, whose logs may show the sealed data."""
    others = {
        each.program: f"{each.arm} candidate {each.number}"
        + (f" of idea {each.cycle}" if each.cycle else "")
        + f" with {each.params!s:.300}"
        for each in record.all(Candidate)
    }
    labels = others | names
    trials = [t for t in record.all(Trial) if t.split == "search" and not t.twist]
    shown = sorted((t for t in trials if t.program in labels), key=lambda t: t.program not in names)
    lines = [describe_trial(trial, labels[trial.program]) for trial in shown[:MAX_LISTED]]
    more = len(shown) - len(lines)
    return "\n".join(lines + [f"And {more} more trials, which are left out."] * bool(more))


def describe_trial(trial: Trial, name: str) -> str:
    output = without_addresses(trial.logs.get("program", ""))[-500:]
    result = f"{trial.status} {trial.metrics or trial.reason}"
    return f"{name}, seed {trial.seed}: {result}\n{output}".strip()


def fact_lines(facts: Facts, most: int | None) -> str:
    """The ideas come last, since there may be many."""
    names = sorted(
        (n for n, fact in facts.items() if fact.text and not ROUTINE.match(n)),
        key=lambda n: n.startswith("idea."),
    )
    return "\n".join(f"{n} | {facts[n].text} | {facts[n].meaning}" for n in names[:most])


def dossier_values(summary: Summary, facts: Facts) -> dict[str, Any]:
    record, arms = summary.record, summary.opening.arms
    winner, baseline = (record.tree(arms[arm]) for arm in ("winner", "baseline"))
    sources = {key: each for key, each in record.output(Library).sources.items() if each.citable}
    return {
        "facts": fact_lines(facts, MAX_LISTED),
        "headline": summary.headline,
        "source": listing(winner),
        "diff": min(
            winner.patch_from(baseline).decode(errors="replace"), listing(baseline), key=len
        ),
        "evaluator": listing(record.tree(record.start.evaluator)),
        "records": "\n".join(
            f"{key} | {each.authors}. {each.title}. {each.venue} | {each.abstract or 'none'}"
            for key, each in sources.items()
        ),
    }
