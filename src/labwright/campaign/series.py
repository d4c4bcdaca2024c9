"""A series: campaigns of one study that build on each other, and so share what they spend."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from labwright.errors import InputError
from labwright.facts.people import guidance
from labwright.facts.search import SearchResult
from labwright.facts.summary import cost_usd, count_openings, count_trials
from labwright.hashing import hash_bytes
from labwright.home import home
from labwright.ledger import glance
from labwright.ledger.entries.campaign import Setup
from labwright.ledger.entries.search import Arm
from labwright.ledger.entries.series import Heritage, Series
from labwright.ledger.outputs import FinalEvaluation, Selection
from labwright.ledger.record import Record
from labwright.ledger.registry import known_folders
from labwright.ledger.store import Ledger
from labwright.search.notebook import bequest
from labwright.settings import Settings
from labwright.study.hashes import hash_data
from labwright.study.load import Study
from labwright.study.spec import Params
from labwright.study.tree import Tree

KEPT_POINTS = 100
UNENDED = {
    "running": "wait for its end",
    "waiting": "answer it with `labwright approve`",
    "answered": "let a worker or `labwright resume` take it on",
}


class BusyError(InputError):
    """Another campaign of the study has not ended."""


@dataclass(frozen=True)
class Legacy:
    series: Series
    programs: list[Tree] = field(default_factory=list)


@contextmanager
def study_lock(study: Path, seconds: float = 0) -> Iterator[None]:
    """A suspended flow run gives up its Prefect concurrency slot, so a series has its own lock."""
    lock = FileLock(home("locks") / hash_bytes(bytes(study.resolve())), is_singleton=True)
    try:
        lock.acquire(seconds)
    except Timeout:
        raise BusyError.at(study, "", "a campaign of it is running", "wait for its end") from None
    try:
        yield
    finally:
        lock.release()


def stays_sealed(record: Record, winner: str) -> bool:
    """In a series only a new winner is worth a look at the final split."""
    return bool(record.series and winner in (record.start.baseline, *record.series.tested))


def spent_by_others(series: Series, folder: Path) -> float:
    """The other folders know of later spending, and its own entry of those that are gone."""
    beside = glance.run_folders(folder.parent) if series.previous else []
    folders = {each.resolve() for each in (*beside, *known_folders(series.id))}
    others = glance.glances(folders - {folder.resolve()})
    return max(series.usd, sum(each.cost_usd for each in others if each.series == series.id))


def latest_in(runs: Path) -> Path | None:
    """A ledger that cannot be read stops the series, whose counts would otherwise be lost."""
    found = glance.glances(folders := glance.run_folders(runs))
    for damaged in set(folders) - {Path(each.run) for each in found}:
        raise InputError.at(damaged, "", "its ledger cannot be read", "restore or remove it")
    begun = [each for each in found if each.series]
    return Path(max(begun, key=lambda each: (each.position, each.started)).run) if begun else None


def inherit(previous: Path, study: Study, settings: Settings, folder: Path) -> Legacy:
    """What the campaign in `folder` takes over from the one in `previous`."""
    glance.require_ledger(previous)
    if (state := glance.glance(previous)).status in UNENDED:
        problem = f"the last campaign is {state.status}, and has not ended"
        raise BusyError.at(previous, "", problem, UNENDED[state.status])
    with closing(Ledger(previous)) as ledger:
        record, name = ledger.record, previous.resolve().name
        check_kinship(record, study, previous)
        changes = {"previous": name, **findings(record), **costs(record, study, name)}
        series = (record.series or Series(id=record.start.id)).model_copy(update=changes)
        legacy = fitted(series, record, study)
    check_means(legacy.series, settings, folder)
    return legacy


def check_kinship(record: Record, study: Study, previous: Path) -> None:
    """A study may be edited or moved, but not in every way at once."""
    start = record.start
    before = start.folder, start.baseline, start.spec.title
    now = str(study.folder), study.baseline.hash, study.spec.title
    if start.spec.metric.name != study.spec.metric.name or not any(map(str.__eq__, before, now)):
        problem = (
            f"it is a campaign of another study: {start.spec.title}, by {start.spec.metric.name}"
        )
        raise InputError.at(previous, "", problem, "start a new series")


def costs(record: Record, study: Study, name: str) -> dict[str, Any]:
    """The count of openings never starts again, since changed files may hold the same items."""
    old = record.series or Series(id="")
    cap = next((each.settings.budget.series_usd for each in record.all(Setup)[-1:]), None)
    opened = record.step(FinalEvaluation.step) and record.opening.seeds
    tested = old.tested | ({record.opening.arms["winner"]: name} if opened else {})
    same_test = hash_data(study.data).get("final") == record.start.data.get("final")
    return {
        "position": old.position + 1,
        "usd": old.usd + cost_usd(record),
        "usd_cap": old.usd_cap if cap is None else cap,
        "openings": count_openings(record),
        "tested": tested if same_test and is_same_study(record, study) else {},
    }


def is_same_study(record: Record, study: Study) -> bool:
    """Whether old scores still mean what they did. The salt ignores the evaluator's comments."""
    before = record.start.baseline, record.start.salt, record.spec.measures
    return before == (study.baseline.hash, study.salt, study.spec.measures)


def findings(record: Record) -> dict[str, Any]:
    """A campaign that stopped before it had a winner passes on what it got."""
    if not record.step(Selection.step):
        return {}
    search, selection = SearchResult(record), record.output(Selection)
    ideas, winner = search.ideas, selection.winner
    return {
        "search": heritage(search, "search", winner),
        "control": heritage(search, "control", selection.control),
        "lineage": ideas.inherited(winner) + [idea.title for idea in ideas.ancestry(winner)],
        "rules": [*record.spec.rules, *guidance(record, "rule")],
        "notebook": bequest(ideas),
    }


def heritage(search: SearchResult, arm: Arm, best: str) -> Heritage:
    record = search.record
    old = record.series.arm(arm) if record.series else Heritage()
    tuned = {each.program: each.params for each in search.candidates if not each.cycle}
    tried = old.tried + [
        (tuned[trial.program], search.first_gain(trial))
        for trial in search.first_trials(arm)
        if trial.program in tuned
    ]
    older = sorted((p for p in tried[:-KEPT_POINTS] if p[1] is not None), key=lambda p: p[1] or 0)
    return Heritage(
        incumbent=best if best != record.start.baseline else None,
        trials=old.trials + count_trials(record)[arm],
        tried=older[-KEPT_POINTS:] + tried[-KEPT_POINTS:],
    )


def fitted(series: Series, record: Record, study: Study) -> Legacy:
    """The study may have been edited since. The tuner's values go onto today's baseline."""
    knobs, arms, programs = study.spec.knobs, {}, []
    comparable = is_same_study(record, study) and knobs.keys() == record.spec.knobs.keys()
    for arm in ("search", "control"):
        old = series.arm(arm)
        program = record.tree(old.incumbent) if old.incumbent else study.baseline
        if arm == "control" or not series.lineage:
            program = study.baseline.with_params(moved_knobs(program.params, study))
        programs.append(program)
        incumbent = program.hash if program != study.baseline else None
        tried = old.tried if comparable else []
        arms[arm] = Heritage(incumbent=incumbent, trials=old.trials, tried=tried)
    lineage = series.lineage if arms["search"].incumbent else []
    return Legacy(series.model_copy(update={**arms, "lineage": lineage}), programs)


def moved_knobs(params: Params, study: Study) -> Params:
    knobs = study.spec.knobs
    return {name: v for name, v in params.items() if name in knobs and knobs[name].allows(v)}


def check_means(series: Series, settings: Settings, folder: Path) -> None:
    if series.lineage and settings.agent == "tuner":
        problem = "agents wrote the series' best program, and the tuner cannot go on from it"
        raise InputError.at("settings", "agent", problem, "set an agent, or start a new series")
    spent, own = spent_by_others(series, folder), settings.budget.series_usd
    if spent and spent >= (cap := series.usd_cap if own is None else own) and settings.active_roles:
        problem = f"the series has spent ${spent:.2f}, and may spend ${cap:g}"
        raise InputError.at(
            "settings", "budget.series_usd", problem, "raise it for the next campaign"
        )
