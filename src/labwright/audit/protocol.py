"""Checks that the ledger tells of a campaign that kept the rules."""

from collections.abc import Iterator, Sequence

import numpy as np

from labwright.facts.replay import is_borne_out
from labwright.facts.scores import sample_of, values
from labwright.facts.summary import Summary
from labwright.hashing import hash_values
from labwright.ledger import glance
from labwright.ledger.entries.people import Decision
from labwright.ledger.entries.search import Cycle, Idea
from labwright.ledger.entries.trials import Opening, Trial
from labwright.ledger.outputs import Exploration, Finding, Replays
from labwright.ledger.record import Record
from labwright.stats.verdict import opening_alpha


def in_ledger(kind: str, message: str, seq: int | None = None) -> Finding:
    return Finding(kind=kind, file=glance.NAME, line=seq, message=message)


def check_protocol(summary: Summary) -> Iterator[Finding]:
    record = summary.record
    for digest, files in record.trees.items():
        if hash_values(files) != digest:
            yield in_ledger("protocol", f"the files of program {digest[:12]} do not have its hash")
    yield from check_trials(record)
    yield from check_openings(record)
    yield from check_parents(record)
    yield from check_final(summary)
    for seq, repeats in record.output(Replays).repeats.items():
        yield from check_replay(record, record.at(Trial, [seq])[0], record.at(Trial, repeats))


def check_trials(record: Record) -> Iterator[Finding]:
    for trial in record.all(Trial):
        problems = {
            "had another evaluator": trial.evaluator != record.start.evaluator,
            "has no recorded program": trial.program not in record.trees,
            "used the wrong split": (trial.split == "final") != (trial.purpose == "final"),
            "was spoilt, and counted": bool(trial.twist) != (trial.purpose == "probe"),
            "failed and has a score": not trial.ok and bool(trial.metrics),
            "was run again, and one result chosen": trial
            is not record.trial(trial.purpose, trial.program, trial.seed, trial.repeat),
        }
        for problem in filter(problems.get, problems):
            yield in_ledger("protocol", f"trial {trial.seq} {problem}", trial.seq)


def check_openings(record: Record) -> Iterator[Finding]:
    """Every final trial must have been planned, on a seed that nothing had used."""
    planned: set[tuple[str, int]] = set()
    used: set[int] = set()
    number = record.series.openings if record.series else 0
    for entry in record.entries:
        if isinstance(entry, Opening) and entry.seeds:
            number += 1
            planned |= {(program, seed) for program in entry.programs for seed in entry.seeds}
            if used.intersection(entry.seeds) or entry.alpha > opening_alpha(number):
                yield in_ledger("protocol", "an opening reuses seeds or error rate", entry.seq)
        elif isinstance(entry, Trial):
            used.add(entry.seed)
            if entry.split == "final" and (entry.program, entry.seed) not in planned:
                yield in_ledger("protocol", f"final trial {entry.seq} was not planned", entry.seq)


def check_parents(record: Record) -> Iterator[Finding]:
    checked = {None, record.start.baseline, record.series and record.series.search.incumbent}
    for entry in record.entries:
        if isinstance(entry, Idea):
            checked.update(entry.programs)
        elif isinstance(entry, Cycle) and not checked.issuperset([entry.parent, entry.other]):
            message = f"cycle {entry.number} built on a program that had not passed its check"
            yield in_ledger("protocol", message, entry.seq)


def check_final(summary: Summary) -> Iterator[Finding]:
    record, opening, name = summary.record, summary.opening, summary.spec.metric.name
    winner, search = opening.arms["winner"], record.output(Exploration)
    chosen = {each.choice for each in record.all(Decision) if each.seq < opening.seq}
    if winner != search.winner and winner not in chosen.intersection(search.directions):
        yield in_ledger("protocol", "the final winner is not the search's", opening.seq)
    checked = {summary.ideas.origin.program, *summary.ideas.made_by}
    if summary.by_agents and summary.has_winner and winner not in checked:
        yield in_ledger("protocol", "the winner never passed its check", opening.seq)
    account = summary.ideas.account(winner)
    if winner in summary.ideas.made_by and (not account or account["fault"]):
        yield in_ledger("protocol", "the winner never passed its inspection", opening.seq)
    for program in opening.programs:
        if len(summary.final.trials(program)) < len(opening.seeds):
            yield in_ledger("protocol", f"final trials of {program[:12]} are missing", opening.seq)
        for trial in summary.final.scored(program):
            sample = sample_of(record, [trial], name, opening.layout)
            if sample.basis == "items" and not np.isclose(sample.rows[0].mean(), sample.means[0]):
                message = f"trial {trial.seq}'s score is not the mean of its items"
                yield in_ledger("protocol", message, trial.seq)


def check_replay(record: Record, trial: Trial, repeats: Sequence[Trial]) -> Iterator[Finding]:
    name = record.spec.metric.name
    if (agrees := is_borne_out(record, trial, repeats)) is None:
        message = f"trial {trial.seq} has a score, but its replays failed: {repeats[0].reason}"
        yield in_ledger("replay", message, trial.seq)
    elif not agrees:
        again = ", ".join(f"{score:.6g}" for score in values(repeats, name))
        message = f"trial {trial.seq} recorded {trial.metrics[name]:.6g}, but replays gave {again}"
        yield in_ledger("replay", message, trial.seq)
