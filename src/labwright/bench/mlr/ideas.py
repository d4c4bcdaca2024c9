"""A task's idea and proposal: the first finalist of a pool, made as `labwright ideas` makes it."""

from contextlib import closing
from pathlib import Path

from labwright.bench.mlr.accounts import Branch
from labwright.bench.mlr.tasks import Task
from labwright.bench.runner import Contest
from labwright.campaign.ideation.asking import Asker
from labwright.campaign.ideation.evolution import sketches_in
from labwright.campaign.ideation.gate import Gate
from labwright.campaign.ideation.page import write_files
from labwright.campaign.ideation.pool import develop
from labwright.campaign.ideation.saved import as_saved
from labwright.campaign.ideation.seminar import USUAL_POOL, Seminar, Start
from labwright.campaign.ideation.topic import Topic
from labwright.campaign.team.panel import Panel, SpentError, StoppedError, UnansweredError
from labwright.facts.exploring import generations_in
from labwright.ledger.outputs import Finalist, Sketch
from labwright.ledger.store import Ledger
from labwright.settings import Settings


class UnwrittenError(UnansweredError):
    """An idea was chosen, but no methodology came of it."""

    def __init__(self, error: UnansweredError, idea: Sketch):
        super().__init__(str(error))
        self.idea = idea


class Guest(Seminar):
    """On the benchmark's money and time. What must stop one of them stops both."""

    def __init__(self, host: Contest, ledger: Ledger, settings: Settings, topic: Topic):
        purse = Branch(ledger, host.purse)
        super().__init__(Panel(purse, settings, host.sandbox, host.prompts), Start(topic))
        self.host = host

    def seconds_left(self) -> float:
        return self.host.seconds_left()

    def halt(self, error: BaseException) -> None:
        super().halt(error)
        self.host.halt(error)


def pool_settings(settings: Settings) -> Settings:
    """The seed only draws the tasks, so that another seed repeats none."""
    return settings.changed({"seed": 0, "ideas.pool": settings.ideas.pool or USUAL_POOL}, "--set")


def best_idea(host: Contest, task: Task, folder: Path) -> Finalist:
    """Raises SpentError or UnansweredError."""
    folder.mkdir(parents=True, exist_ok=True)
    topic = Topic(task.title, task.text)
    with closing(Ledger(folder, write=True)) as ledger:
        host.guests.add(guest := Guest(host, ledger, pool_settings(host.settings), topic))
        try:
            if host.failure:
                raise StoppedError
            return first_finalist(guest, Gate(ledger, guest.settings, topic))
        finally:
            host.guests.remove(guest)


def first_finalist(guest: Guest, gate: Gate) -> Finalist:
    try:
        pool = develop(Asker(guest, gate, 1))
    except UnansweredError as error:
        if not (generations := generations_in(guest.ledger.record, guest.settings.seed)):
            raise
        raise UnwrittenError(error, sketches_in(generations)[generations[-1].chosen[0]]) from None
    if (pool.cut_short or "").startswith("budget."):
        raise SpentError(pool.cut_short)
    write_files(guest.ledger.folder, as_saved(pool, gate))
    return pool.finalists[0]
