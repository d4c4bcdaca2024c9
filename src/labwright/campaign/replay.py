"""Replay: a few search trials run again, for the audit to compare, since it executes nothing."""

import itertools
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from labwright.campaign.campaign import Campaign
from labwright.campaign.lab import Order, as_trial
from labwright.campaign.stage import Done, Stage
from labwright.errors import InputError
from labwright.facts.replay import is_borne_out, repeats_exactly
from labwright.facts.search import SearchResult
from labwright.ledger.entries.trials import Trial
from labwright.ledger.outputs import Replays, Selection
from labwright.ledger.record import Record
from labwright.sandbox.choose import trial_sandbox
from labwright.study.hashes import DataWatch
from labwright.study.load import load_study
from labwright.trials.executor import LocalExecutor

RunTrials = Callable[[list[Order]], list[Trial]]


def replay(campaign: Campaign, selection: Selection) -> Done[Replays]:
    pairs = repeat_trials(campaign.record, selection, campaign.lab.run)
    agreed = sum(bool(is_borne_out(campaign.record, *pair)) for pair in pairs)
    output = Replays(repeats={trial.seq: [each.seq for each in again] for trial, again in pairs})
    summary = f"{agreed} of {len(pairs)} replayed trials agree"
    return Done(output, summary, {"replayed": len(pairs), "agreed": agreed})


def repeat_trials(
    record: Record, selection: Selection, run: RunTrials
) -> list[tuple[Trial, list[Trial]]]:
    """Each chosen trial with its repeats: one, or several to measure the noise if that differs."""
    name, most, pairs = record.spec.metric.name, record.setup.settings.replay.repeats, []
    for trial in choose(record, selection):
        tree = record.tree(trial.program)
        orders = [Order("replay", tree, trial.seed, repeat) for repeat in range(most)]
        (first,) = run(orders[:1])
        exact = first.ok and repeats_exactly(trial.metrics[name], first.metrics[name])
        pairs.append((trial, [first] if exact else [first, *run(orders[1:])]))
    return pairs


def choose(record: Record, selection: Selection) -> list[Trial]:
    """The winner's, the baseline's and the control's trials in turn."""
    search = SearchResult(record)
    control = [t for t in search.arm("control") if t.program == selection.control]
    turns = itertools.zip_longest(search.winner.values(), search.baseline.values(), control)
    distinct = {(t.program, t.seed): t for turn in turns for t in turn if t}
    return list(distinct.values())[: record.setup.settings.replay.trials]


def replay_elsewhere(record: Record, folder: Path) -> list[tuple[Trial, list[Trial]]]:
    """Replays against a copy of the study, for a reader. It writes nothing to the ledger."""
    study = load_study(folder)
    if study.evaluator.hash != record.start.evaluator:
        problem = "it is not the evaluator that this campaign froze"
        raise InputError.at(folder / "evaluate.py", "", problem, "give the study as it was then")
    DataWatch(study.folder, study.spec.mounts, record.start.data).check()
    sandbox = trial_sandbox("auto", record.setup.settings.image, study.spec.image)
    if sandbox.name == "none":
        problem = "a run folder's programs may be a stranger's, and there is no sandbox"
        raise InputError.at("--replay", "", problem, "install bubblewrap, or start Docker")
    with closing(LocalExecutor(study, sandbox, 1)) as executor:

        def run(orders: list[Order]) -> list[Trial]:
            return [
                as_trial(record, o, executor.submit(o.request(record)).result()) for o in orders
            ]

        return repeat_trials(record, record.output(Selection), run)


REPLAY = Stage(Replays, replay, lambda campaign: campaign.settings.replay)
