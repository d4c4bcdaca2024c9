"""One trial. The controller starts both sandboxes and carries the messages between them."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from labwright.guest.wire import Kind
from labwright.hashing import derive_seed
from labwright.sandbox.process import Process
from labwright.study.load import Study
from labwright.study.spec import Side, StudySpec
from labwright.trials.outcome import Curves, Outcome, Request, printable
from labwright.trials.party import (
    EndedError,
    Failure,
    Party,
    as_outcome,
    overrun,
    timed_out,
    vanished,
)

SUMMARY_SECONDS = 600
MAX_RESULT_BYTES = 256 << 20


class Relay:
    def __init__(self, study: Study, request: Request, start: Callable[[Side], Process]):
        self.study = study
        self.request = request
        self.limits = study.spec.limits
        self.start = start
        self.parties: dict[Side, Party] = {}
        self.curves: dict[Side, Curves] = {"program": {}, "evaluator": {}}
        self.logs: dict[Side, str] = defaultdict(str)
        self.overrun: Failure | None = None

    def run(self) -> Outcome:
        try:
            self.launch("evaluator", "program")
            began = time.monotonic()
            outcome = self.conclude()
            seconds = time.monotonic() - began
        finally:
            for party in self.parties.values():
                party.process.discard()
        return outcome.model_copy(
            update={
                "curves": self.curves["evaluator"],
                "self_reported": self.curves["program"],
                "logs": {side: text for side, text in self.logs.items() if text},
                "seconds": round(seconds, 4),
            }
        )

    def launch(self, *sides: Side) -> None:
        for side in sides:
            self.parties[side] = Party(side, self.start(side), self.curves[side])
        for side in sides:
            self.parties[side].process.begin()

    def conclude(self) -> Outcome:
        try:
            outcome = scored(self.study.spec, self.converse())
        except TimeoutError:
            outcome = as_outcome(timed_out(self.limits))
        except EndedError as end:
            outcome = as_outcome(end.failure or vanished(end.party.side, end.party.process.stop()))
        self.stop("program", "evaluator")
        # A limit that was passed explains whatever followed, and voids a score.
        return as_outcome(self.overrun) if self.overrun else outcome

    def converse(self) -> Any:
        evaluator = self.parties["evaluator"]
        self.allow(self.limits.seconds)
        evaluator.send(Kind.START, evaluator_start(self.study, self.request))
        self.start_program()
        while True:
            kind, size = evaluator.expect(Kind.CALL, Kind.RESET, Kind.SCORED)
            if kind == Kind.CALL:
                self.call(size)
                continue
            evaluator.value(size)
            if kind == Kind.SCORED:
                break
            self.reset()
        self.stop("program")
        self.allow(SUMMARY_SECONDS)
        return evaluator.value(evaluator.expect(Kind.RESULT)[1], MAX_RESULT_BYTES)

    def call(self, size: int) -> None:
        evaluator, program = self.parties["evaluator"], self.parties["program"]
        evaluator.pass_to(program, Kind.CALL, size)
        _, size = program.expect(Kind.ANSWER)
        if size > (self.limits.memory_mb << 20) // 2:
            raise program.invalid("gave an answer larger than half of limits.memory_mb")
        program.pass_to(evaluator, Kind.ANSWER, size)

    def reset(self) -> None:
        left = self.parties["evaluator"].process.deadline - time.monotonic()
        self.stop("program")
        self.launch("program")
        self.allow(left)  # Starting a sandbox is not the program's time.
        self.start_program()

    def start_program(self) -> None:
        seed = derive_seed(self.study.salt, "program", self.request.seed)
        self.parties["program"].send(
            Kind.START, {"files": self.request.program.files, "seed": seed}
        )

    def allow(self, seconds: float) -> None:
        for party in self.parties.values():
            party.process.deadline = time.monotonic() + seconds

    def stop(self, *sides: Side) -> None:
        for side in sides:
            if side in self.parties:
                report = self.parties.pop(side).process.stop()
                self.logs[side] = (self.logs[side] + printable(report.output))[-20_000:]
                self.overrun = self.overrun or overrun(side, report, self.limits)


def evaluator_start(study: Study, request: Request) -> dict[str, Any]:
    return {
        "files": study.evaluator.files,
        "seed": request.seed,
        "split": request.split,
        "metrics": [measure.name for measure in study.spec.measures],
        "detailed": request.detailed,
    }


def scored(spec: StudySpec, result: dict[str, Any]) -> Outcome:
    name, bounds = spec.metric.name, spec.metric.bounds
    value = result["metrics"][name]
    rounding = 1e-9 * abs(value)
    if bounds and not bounds[0] - rounding <= value <= bounds[1] + rounding:
        return Outcome(status="invalid", reason=f"{name} is {value:g}, outside metric.bounds")
    return Outcome(status="ok", **result)
