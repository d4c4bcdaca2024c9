"""Asks agents for answers, records every turn, and never pays for one twice."""

import logging
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from labwright.agents.answers import A
from labwright.agents.base import Assignment, Reply
from labwright.agents.job import Needs, bare_job
from labwright.agents.prompts import Prompts
from labwright.agents.seats import seat_for
from labwright.campaign.team.turn import Question, Sitting
from labwright.errors import InputError, MachineError
from labwright.gateway.purse import Purse
from labwright.ledger.entries.campaign import Rerun
from labwright.ledger.entries.turns import Turn
from labwright.sandbox.base import Job, Sandbox
from labwright.settings import PAPER_ROLES, Role, Settings
from labwright.study.tree import Tree

log = logging.getLogger(__name__)

T = TypeVar("T")
FAULTS = 3


class SpentError(Exception):
    """A budget has run out. The step ends with what it has."""


class UnansweredError(MachineError):
    """An agent's answers were all malformed."""


class StoppedError(Exception):
    """Another worker, or the user, has stopped the campaign."""


@dataclass(frozen=True)
class Answered(Generic[A]):
    answer: A | None
    workspace: Tree
    error: str


class Panel:
    """Its turns have a bare sandbox and no deadline. A campaign's `Crew` gives them more."""

    def __init__(self, purse: Purse, settings: Settings, sandbox: Sandbox, prompts: Prompts):
        self.purse = purse
        self.ledger = purse.ledger
        self.settings = settings
        self.sandbox = sandbox
        self.prompts = prompts
        self.failure: BaseException | None = None
        self.asked: set[str] = set()
        self._done = {t.key: t for t in self.ledger.record.all(Turn) if t.status != "unfinished"}
        self._sittings: set[Sitting] = set()
        self._lock = threading.Lock()

    def values(self) -> dict[str, Any]:
        """What every prompt is given."""
        return {}

    def reruns(self) -> int:
        return len(self.ledger.record.all(Rerun))

    def seconds_left(self) -> float:
        return math.inf

    def needs(self, question: Question[A], tree: Tree) -> Needs:
        return Needs(self.settings.agents.minutes, instead=question.packages)

    def job(self, needs: Needs) -> Job:
        return bare_job(self.sandbox, needs)

    def hand_over(self, sitting: Sitting, assignment: Assignment, needs: Needs) -> Reply:
        return sitting.agent.take_turn(assignment)

    def stop_work(self) -> None:
        """Ends whatever else the tasks may be waiting for."""

    def ask(self, question: Question[A], **values: Any) -> Answered[A]:
        """A malformed answer is sent back with its error, a bounded number of times."""
        self.asked.add(self.key_of(question.key))
        values = self.values() | values
        first = prompt = self.prompts.render(question.template or question.role, **values)
        tree, error = question.workspace, ""
        for key in self._keys(question.key):
            turn = self._done[key] = self._done.get(key) or self._take(question, key, prompt, tree)
            tree, error = self.ledger.record.tree(turn.workspace), turn.error or ""
            if turn.status == "answered":
                return Answered(question.kind.model_validate(turn.answer), tree, "")
            reply = self.ledger.blob(turn.texts["reply"]).decode()
            prompt = self.prompts.render("retry", prompt=first, error=error, reply=reply)
        if question.role in ("drafting", "ablation", "analysis", *PAPER_ROLES):
            log.warning("The %s agent gave no usable answer: %.300s", question.role, error)
        return Answered(None, tree, error)

    def key_of(self, question: str) -> str:
        return (f"seed{self.settings.seed}-" if self.settings.seed else "") + question

    def has_taken(self, key: str) -> bool:
        return self._keys(key)[0] in self._done

    def spent(self, role: Role, worker: int | None, share: float) -> str | None:
        """The budget that leaves no room for a turn in this role."""
        seat = seat_for(self.settings, role, worker)
        if self.seconds_left() <= 0:
            return "budget.hours"
        return self.purse.empty(share, seat.price.free) if seat.calls_model else None

    def together(self, tasks: Sequence[Callable[[], T]]) -> list[T]:
        """Runs tasks side by side. The first error, or Ctrl-C, stops them all."""

        def guarded(task: Callable[[], T]) -> T:
            try:
                return task()
            except BaseException as error:
                self.halt(error)
                raise

        with ThreadPoolExecutor(self.settings.worker_count, thread_name_prefix="worker") as pool:
            futures = [pool.submit(guarded, task) for task in tasks]
            try:
                while wait(futures, 0.1).not_done and not self.failure:
                    pass
            except BaseException as error:
                self.halt(error)
            if self.failure:
                self.stop_work()
                raise self.failure
        return [future.result() for future in futures]

    def halt(self, error: BaseException) -> None:
        with self._lock:
            self.failure = self.failure or error
            sittings = list(self._sittings)
        for sitting in sittings:
            sitting.stop()

    def _keys(self, question: str) -> list[str]:
        """A key for each attempt. A rerun asks again what was never answered."""
        for rerun in range(self.reruns() + 1):
            first = self.key_of(question) + (f"-rerun{rerun}" if rerun else "")
            keys = [first, *(f"{first}-again{n + 1}" for n in range(self.settings.agents.retries))]
            if not all(key in self._done and self._done[key].error for key in keys):
                break
        return keys

    def _take(self, question: Question[A], key: str, prompt: str, tree: Tree) -> Turn:
        """A turn that the agent had a fair chance to finish."""
        seat = seat_for(self.settings, question.role, question.worker)
        for _ in range(FAULTS):
            if spent := self.spent(question.role, question.worker, question.share):
                raise SpentError(spent)
            sitting = Sitting(self, seat, key, question.share)
            with self._seated(sitting):
                turn = sitting.take(question, prompt, tree)
            if turn.status != "unfinished":
                return turn
            if self.failure:
                raise StoppedError
            if sitting.line and (rejection := sitting.line.rejection):
                problem = f"{seat.model} took no call of a turn, and answered {rejection}"
                raise InputError.at("settings", "model", problem, "mend what the provider names")
        cause = (sitting.line and sitting.line.broken) or turn.error
        raise MachineError(f"{seat.agent} failed {FAULTS} times: {cause}")

    @contextmanager
    def _seated(self, sitting: Sitting) -> Iterator[None]:
        with self._lock:
            if self.failure:
                raise StoppedError
            self._sittings.add(sitting)
        try:
            yield
        finally:
            with self._lock:
                self._sittings.remove(sitting)
