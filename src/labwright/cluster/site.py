"""A Dask worker's side: the study, sandbox and files that it keeps for a campaign between tasks."""

import os
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, wait
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from distributed import get_worker
from distributed.utils import thread_state  # type: ignore[attr-defined]

from labwright import __version__
from labwright.cluster.parcel import Missing, Parcel
from labwright.errors import InputError, MachineError
from labwright.sandbox.choose import trial_sandbox
from labwright.study.data import find_data
from labwright.study.hashes import DataWatch
from labwright.study.load import Study
from labwright.study.tree import Tree
from labwright.trials.executor import LocalExecutor
from labwright.trials.outcome import Outcome, Request

T = TypeVar("T")
STUDIES = "LABWRIGHT_STUDIES"
# A controller that was killed never says that it is done.
IDLE_SECONDS = 300
POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Kit:
    version: str
    study: Study
    data: dict[str, str]
    """Each split's frozen hash."""
    sandbox: str
    image: str


class Site:
    def __init__(self, kit: Kit):
        check_version(kit.version)
        copies = os.environ.get(STUDIES)
        folder = Path(copies, kit.study.folder.name).resolve() if copies else kit.study.folder
        data = find_data(folder, kit.study.spec.mounts) if kit.data else {}
        if kit.data and not data:
            remedy = f"share or copy it to this path, or set {STUDIES} on the worker"
            raise InputError.at(folder / "data", "", "the study's data is not here", remedy)
        self.study = replace(kit.study, folder=folder, data=data)
        self.data = DataWatch(folder, kit.study.spec.mounts, kit.data)
        self.data.check(now=True)
        self.sandbox = trial_sandbox(kit.sandbox, kit.image, kit.study.spec.image)
        self._lock = threading.Lock()

    @property
    def executor(self) -> LocalExecutor:
        with self._lock:
            return self._executor

    @cached_property
    def _executor(self) -> LocalExecutor:
        return LocalExecutor(self.study, self.sandbox, get_worker().state.nthreads)

    def close(self) -> None:
        """Stops its trials. A later one would start afresh."""
        with self._lock:
            executor = vars(self).pop("_executor", None)
        if executor:
            executor.close()


class Tenancy:
    """One controller's share of this worker."""

    def __init__(self, name: str):
        self.name = name
        self.blobs: dict[str, bytes] = {}
        self._site: Site | None = None
        self._tasks = 0
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()

    def enter(self, kit: str) -> Site:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._site = self._site or Site(pickle.loads(self.blobs[kit]))
            self._tasks += 1
            return self._site

    def leave(self) -> None:
        with self._lock:
            self._tasks -= 1
            if not self._tasks:
                self._timer = threading.Timer(IDLE_SECONDS, evict, [self.name])
                self._timer.daemon = True
                self._timer.start()

    def close(self) -> None:
        if self._site:
            self._site.close()
        self.blobs.clear()


TENANCIES: dict[str, Tenancy] = {}


def evict(name: str) -> None:
    if tenancy := TENANCIES.pop(name, None):
        threading.Thread(target=tenancy.close).start()  # We may be on the worker's event loop.


def visit(parcel: Parcel, work: Callable[..., T], *arguments: Any) -> T | Missing:
    """The task that Dask runs: `work(site, tree, *arguments)`."""
    tenancy = TENANCIES.setdefault(parcel.site, Tenancy(parcel.site))
    tenancy.blobs |= parcel.blobs
    if missing := {parcel.kit, *parcel.files.values()} - tenancy.blobs.keys():
        return Missing(get_worker().address, frozenset(missing))
    tree = Tree({name: tenancy.blobs[digest] for name, digest in parcel.files.items()})
    try:
        site = tenancy.enter(parcel.kit)
        try:
            return work(site, tree, *arguments)
        finally:
            tenancy.leave()
    except InputError as error:
        raise InputError(f"on the Dask worker {get_worker().name}: {error}") from None


def run_trial(site: Site, program: Tree, request: Request) -> Outcome:
    future = site.executor.submit(replace(request, program=program))
    while not wait([future], POLL_SECONDS).done:
        if is_abandoned():
            site.close()
    site.data.check()
    try:
        return future.result().model_copy(update={"machine": str(get_worker().name)})
    except CancelledError:
        raise MachineError("a trial on a Dask worker was stopped") from None


def is_abandoned() -> bool:
    """Dask cannot stop a thread. It only marks a task whose client has cancelled it or died."""
    task = get_worker().state.tasks.get(thread_state.key)
    return not task or task.state == "cancelled"


def check_version(controller: str) -> None:
    if controller != __version__:
        problem = f"it has version {__version__}, and the controller {controller}"
        raise InputError.at("labwright", "", problem, "install the same on both")
