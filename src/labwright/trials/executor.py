"""Where trials run. An executor measures; it never writes to the ledger."""

import itertools
import logging
import threading
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol
from weakref import WeakSet

from tenacity import Retrying, retry_if_exception, wait_exponential

from labwright.errors import InputError, MachineError
from labwright.home import home
from labwright.sandbox.base import Job, Launcher, Limits, Sandbox
from labwright.sandbox.gpus import Gpu
from labwright.sandbox.process import OutageError, Process
from labwright.study.data import mounted
from labwright.study.load import Study
from labwright.study.spec import Side
from labwright.trials.conditions import run_conditions
from labwright.trials.outcome import Outcome, Request, Split
from labwright.trials.packages import added_requirements, packages_of, program_packages
from labwright.trials.preload import libraries_of
from labwright.trials.relay import LOOK_TIMES, MOST_LOOKS, SUMMARY_SECONDS, Relay
from labwright.trials.share import Shares

log = logging.getLogger(__name__)

ATTEMPTS = 3


class Executor(Protocol):
    @property
    def slots(self) -> int:
        """How many trials it can run at once."""

    def submit(self, request: Request) -> Future[Outcome]: ...

    def close(self) -> None:
        """Stops every trial that is still running."""


class Setting(NamedTuple):
    """What tells one kind of sandbox from another."""

    side: Side
    split: Split
    added: tuple[str, ...]
    gpus: tuple[Gpu, ...]


class LocalExecutor:
    def __init__(self, study: Study, sandbox: Sandbox, workers: int):
        if (study.spec.imported_from or study.spec.drafted) and sandbox.name == "none":
            problem = "an imported or drafted study is not your code, and runs only in a sandbox"
            remedy = "install bubblewrap, or start Docker and run `make image`"
            raise InputError.at("settings", "sandbox", problem, remedy)
        for path in (
            study.folder,
            *(study.data[s] for s in ("search", "final") if s in study.data),
        ):
            check_hidden(sandbox, path)
        self._study = study
        self._sandbox = sandbox
        self._packages = packages_of(study, sandbox)
        self._shares = Shares(study.spec.limits, study.folder)
        self.slots = self._shares.at_once(workers)
        self._pool = ThreadPoolExecutor(self.slots, thread_name_prefix="trial")
        self._lock = threading.Lock()
        self._launchers: dict[Setting, Launcher] = {}
        self._running: WeakSet[Process] = WeakSet()
        self._closed = False

    def submit(self, request: Request) -> Future[Outcome]:
        faults = itertools.count(1)

        def is_worth_repeating(error: BaseException) -> bool:
            if self._closed or not isinstance(error, MachineError):
                return False
            if isinstance(error, OutageError):
                return error.is_short
            if again := next(faults) < ATTEMPTS:
                log.warning("A sandbox failed. Its trial will run again.")
            return again

        retrying = Retrying(
            retry=retry_if_exception(is_worth_repeating), wait=wait_exponential(0.2, max=2)
        )
        return self._pool.submit(retrying, self._run, request)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._running:
                process.hang_up()
        self._pool.shutdown(cancel_futures=True)
        for launcher in self._launchers.values():
            launcher.close()

    def _run(self, request: Request) -> Outcome:
        def run(condition: str | None) -> Outcome:
            start = partial(self._start, request, share.gpus)
            return Relay(self._study, request, condition, start, share.cores).run()

        spec = self._study.spec
        with self._shares.taken(lambda: self._closed) as share:
            outcome = run_conditions(spec, request.split, run) if spec.conditions else run(None)
        if self._closed:  # We ended it, so its status says nothing of the program.
            raise CancelledError
        return outcome

    def _start(self, request: Request, gpus: tuple[Gpu, ...], side: Side) -> Process:
        if side == "program":
            # The same for both splits, so that the program cannot tell them apart.
            setting = Setting(
                side, "search", added_requirements(self._study, request.program), gpus
            )
        else:
            setting = Setting(side, request.split, (), gpus)
        process = self._launcher(setting).start()
        with self._lock:
            self._running.add(process)
            if self._closed:
                process.hang_up()
        return process

    def _launcher(self, setting: Setting) -> Launcher:
        packages = self._packages[setting.side]
        if setting.added:
            packages = program_packages(self._study, self._sandbox, setting.added)
        with self._lock:
            if setting not in self._launchers:
                self._launchers[setting] = self._sandbox.launcher(self._job(setting, packages))
            return self._launchers[setting]

    def _job(self, setting: Setting, packages: Path) -> Job:
        study, side, limits = self._study, setting.side, self._study.spec.limits
        visible = ["public"] if side == "program" else ["public", "search", setting.split]
        code = study.baseline if side == "program" else study.evaluator
        # The controller keeps the trial's clock. The sandbox's own deadline is the backstop.
        seconds = LOOK_TIMES * limits.seconds + 1
        seconds += 0 if side == "program" else MOST_LOOKS * seconds + 2 * SUMMARY_SECONDS
        return Job(
            entry=f".{side}",
            mounts={"packages": packages, **mounted(study.data)}
            | {name: study.data.get(name) or home("empty") for name in visible},
            imports=("packages",),
            preload=(*libraries_of(code), f".{side}"),
            limits=Limits(seconds, **limits.model_dump(exclude={"seconds", "gpus", "exclusive"})),
            # A sandbox that starts ahead of need would disturb the trial that is being timed.
            repeated=not limits.exclusive,
            env=study.spec.env,
            gpus=setting.gpus,
        )


def check_hidden(sandbox: Sandbox, path: Path) -> None:
    if sandbox.exposes(path):
        problem = "it lies in a system folder, which every program can read"
        raise InputError.at(path, "", problem, "move it elsewhere, such as your home folder")
