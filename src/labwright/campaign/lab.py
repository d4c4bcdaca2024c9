"""Runs trials and records them. A trial that is in the ledger is never run again."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import Protocol, get_args

from labwright.errors import InputError
from labwright.hashing import hash_bytes
from labwright.ledger.entries.trials import ARTEFACTS, Opening, Purpose, Trial
from labwright.ledger.record import Record
from labwright.ledger.store import Ledger
from labwright.study.hashes import DataWatch
from labwright.study.tree import Tree
from labwright.trials.executor import Executor
from labwright.trials.outcome import Outcome, Request, Split, Twist


@dataclass(frozen=True)
class Order:
    purpose: Purpose
    program: Tree
    seed: int
    repeat: int = 0
    twist: Twist | None = None

    @classmethod
    def probe(cls, program: Tree, seed: int, twist: Twist) -> "Order":
        return cls("probe", program, seed, get_args(Twist).index(twist), twist)

    @property
    def split(self) -> Split:
        return "final" if self.purpose == "final" else "search"

    def request(self, record: Record) -> Request:
        detailed = self.purpose in ("drafting", "screening", "final", "probe")
        again = self.is_in_doubt(record)
        return Request(self.program, self.split, self.seed, detailed, self.twist, again)

    def is_in_doubt(self, record: Record) -> bool:
        """An agent's code, when it is first scored and when it is the winner."""
        settings = record.setup.settings
        if settings.agent == "tuner" or self.program.hash == record.start.baseline:
            return False
        if self.purpose == "final":
            opening, every = record.all(Opening)[-1], settings.probes == "all"
            return self.program.hash == opening.arms["winner"] and (
                every or self.seed == opening.seeds[0]
            )
        first = self.purpose == "search" and self.seed == record.baseline_trials[0].seed
        return first and settings.probes == "all"


class Source(Protocol):
    def next_order(self) -> Order | None:
        """None when there is nothing to run until a trial finishes."""

    def finished(self, trial: Trial) -> None: ...


class Lab:
    def __init__(
        self,
        ledger: Ledger,
        executor: Callable[[], Executor],
        width: Callable[[], int],
        data: DataWatch,
        allowed: float,
    ):
        self.allowed = allowed
        """Trials in all. The steps plan to stay within it, and this is the backstop."""
        self._begun = len(ledger.record.all(Trial))
        self._width = width
        self.ledger = ledger
        self.record = ledger.record
        self._executor = executor
        self._data = data
        self._lock = threading.Lock()

    def run(self, orders: Iterable[Order]) -> list[Trial]:
        """The orders' trials, in the same order."""
        orders = list(orders)
        self.drive(Queue(orders))
        return [trial for order in orders if (trial := self.recorded(order))]

    def run_one(self, order: Order, executor: Executor) -> Trial:
        """For workers that are threads."""
        if trial := self.recorded(order):
            return trial
        outcome = self._submit(order, executor).result()
        with self._lock:
            return self.recorded(order) or self._write(order, outcome)

    def drive(self, source: Source) -> None:
        """Keeps every worker busy until the source has no more to give."""
        try:
            self._drive(source)
        finally:
            self.ledger.save()

    def _drive(self, source: Source) -> None:
        running: dict[Future[Outcome], Order] = {}
        while True:
            while (not running or len(running) < self._width()) and (order := source.next_order()):
                if trial := self.recorded(order):
                    source.finished(trial)
                else:
                    running[self._submit(order, self._executor())] = order
            if not running:
                return
            self.ledger.save()  # The workers have their next trials, so none waits for the disk.
            done, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in [future for future in running if future in done]:
                source.finished(self._write(running.pop(future), future.result(), later=True))

    def recorded(self, order: Order) -> Trial | None:
        return self.record.trial(order.purpose, order.program.hash, order.seed, order.repeat)

    def left(self) -> float:
        return self.allowed - self._begun

    def _submit(self, order: Order, executor: Executor) -> Future[Outcome]:
        with self._lock:
            if self.left() < 1:
                problem = f"the campaign has used its {self.allowed:g} trials"
                raise InputError.at("settings", "budget.total", problem, "raise it with --set")
            self._begun += 1
        future = executor.submit(order.request(self.record))
        future.add_done_callback(self._refund)
        return future

    def _refund(self, future: Future[Outcome]) -> None:
        if future.cancelled() or future.exception():
            with self._lock:
                self._begun -= 1

    def _write(self, order: Order, outcome: Outcome, later: bool = False) -> Trial:
        self._data.check()
        self.ledger.add_tree(order.program, later=True)
        # Beside the ledger and not in it, since weights would soon outgrow it.
        artefacts(order, outcome).write(self.ledger.folder)
        blobs = [blob for sample in outcome.samples.values() for blob in sample.values()]
        return self.ledger.append(as_trial(self.ledger.record, order, outcome), *blobs, later=later)


def artefacts(order: Order, outcome: Outcome) -> Tree:
    name = f"{order.program.hash[:8]}-{order.seed}" + (f"-{order.repeat}" if order.repeat else "")
    return Tree({f"{ARTEFACTS}/{order.purpose}/{name}/{f}": b for f, b in outcome.saved.items()})


def as_trial(record: Record, order: Order, outcome: Outcome) -> Trial:
    return Trial(
        **outcome.model_dump(exclude={"samples", "saved"}),
        saved=artefacts(order, outcome).hashes,
        samples={
            metric: {part: hash_bytes(blob) for part, blob in sample.items()}
            for metric, sample in outcome.samples.items()
        },
        purpose=order.purpose,
        program=order.program.hash,
        evaluator=record.start.evaluator,
        split=order.split,
        seed=order.seed,
        repeat=order.repeat,
        twist=order.twist,
        again=order.is_in_doubt(record),
        sandbox=record.setup.sandbox,
    )


class Queue:
    def __init__(self, orders: list[Order]):
        distinct = {(o.purpose, o.program.hash, o.seed, o.repeat): o for o in orders}
        self._orders = iter(distinct.values())

    def next_order(self) -> Order | None:
        return next(self._orders, None)

    def finished(self, trial: Trial) -> None:
        """The order of a queue does not depend on results."""
