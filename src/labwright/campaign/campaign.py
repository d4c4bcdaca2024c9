"""An open campaign: its run folder, ledger, frozen study and tools."""

import math
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path

from labwright import __version__
from labwright.campaign.freezing import UNBORN, locked, thaw
from labwright.campaign.lab import Lab
from labwright.campaign.series import spent_by_others
from labwright.errors import InputError, require_extra
from labwright.gateway.purse import charge_abandoned
from labwright.hashing import derive_seed
from labwright.ledger import glance, registry
from labwright.ledger.entries.campaign import End, Packages, Rerun, Setup, Step
from labwright.ledger.entries.series import SERIES_USD, Series
from labwright.ledger.record import Record
from labwright.ledger.store import Ledger
from labwright.paper.compile import has_tex
from labwright.sandbox.base import Sandbox
from labwright.sandbox.choose import choose_sandbox, trial_sandbox
from labwright.sandbox.packages import installed_versions
from labwright.sandbox.warm import Warm
from labwright.settings import Settings, usable_cores
from labwright.study.hashes import DataWatch
from labwright.study.load import Study
from labwright.trials.executor import Executor, LocalExecutor, check_hidden
from labwright.trials.packages import packages_of

OPEN: ContextVar["Campaign | None"] = ContextVar("campaign", default=None)

MakeExecutor = Callable[["Campaign"], Executor]


class Campaign:
    def __init__(
        self,
        folder: Path,
        ledger: Ledger,
        settings: Settings,
        executor: MakeExecutor,
        sandbox: Sandbox | None = None,
    ):
        self.folder = folder
        self.ledger = ledger
        self.record = ledger.record
        self.settings = settings
        start = self.record.start
        self.sandbox = sandbox or sandbox_for(self.record, settings)
        check_hidden(self.sandbox, folder)
        self.turns = Warm(self.sandbox, ".turn")
        """The sandbox, for agents."""
        self.baseline = self.record.tree(start.baseline)
        self.data = DataWatch(Path(start.folder), start.spec.mounts, start.data)
        allowed = settings.budget.total or math.inf
        self.lab = Lab(ledger, self.executor, self.width, self.data, allowed)
        self.flow_run: str | None = None
        """The flow run that works on it, if that can be suspended."""
        self.checked = False
        self.step: str | None = None
        self.step_began = time.monotonic()
        self.listeners: list[Callable[[Step], None]] = []
        """Told of each step as it finishes."""
        self._make_executor = executor
        self._executor: Executor | None = None
        self._making = threading.Lock()
        self._note_setup()

    @cached_property
    def tools(self) -> Sandbox:
        """Where TeX and the audit run. A study's own image is the last resort."""
        if self.record.spec.image:
            for name in ("bubblewrap", "docker"):
                with suppress(InputError):
                    return choose_sandbox(name, self.settings.image)
        return self.sandbox

    @cached_property
    def has_tex(self) -> bool:
        return has_tex(self.tools)

    @cached_property
    def study(self) -> Study:
        return thaw(self.record, Path(self.record.start.folder))

    @property
    def has_agents(self) -> bool:
        return self.settings.agent != "tuner"

    @cached_property
    def spent_elsewhere(self) -> float:
        series = self.record.series or Series(id=self.record.start.id)
        return spent_by_others(series, self.folder)

    @property
    def series_cap(self) -> float:
        """A campaign on its own has none, unless one is set or others have gone on from it."""
        series, own = self.record.series, self.settings.budget.series_usd
        usual = series.usd_cap if series else SERIES_USD if self.spent_elsewhere else math.inf
        return usual if own is None else own

    @property
    def usd_cap(self) -> float:
        return min(self.settings.budget.usd, max(0, self.series_cap - self.spent_elsewhere))

    @property
    def study_name(self) -> str:
        return Path(self.record.start.folder).name

    @property
    def reopen(self) -> bool:
        """Whether the user has allowed an opening that is yet to be made."""
        record = self.record
        finished = [end for end in record.all(End) if end.status == "completed"]
        since = max((entry.seq for entry in (*record.openings, *finished)), default=0)
        return any(rerun.reopen and rerun.seq > since for rerun in record.all(Rerun))

    def width(self) -> int:
        """How many trials can be under way."""
        executor = self._executor
        return executor.slots if executor else self.settings.worker_count

    def executor(self) -> Executor:
        """Made at the first trial, so that steps which run none need neither data nor packages."""
        with self._making:
            if not self._executor:
                self.data.check(now=True)
                self._note_packages()
                self._executor = self._make_executor(self)
            return self._executor

    def stop_trials(self) -> None:
        with self._making:
            executor, self._executor = self._executor, None
        if executor:
            executor.close()

    def seed(self, *purpose: object) -> int:
        """Each campaign of a series has seeds of its own."""
        place = [self.record.series.position] if self.record.series else []
        return derive_seed(self.record.start.salt, self.settings.seed, *place, *purpose)

    def search_seed(self, index: int) -> int:
        return self.seed("search", index)

    def _note_packages(self) -> None:
        folders = packages_of(self.study, self.sandbox)
        own = dict(self.sandbox.python.packages)
        versions = {side: own | installed_versions(folder) for side, folder in folders.items()}
        if versions not in [entry.versions for entry in self.record.all(Packages)[-1:]]:
            self.ledger.append(Packages(versions=versions))

    def _note_setup(self) -> None:
        setup = setup_of(self.settings, self.sandbox)
        last = [entry.model_copy(update={"seq": 0, "time": 0}) for entry in self.record.all(Setup)]
        if setup not in last[-1:]:
            self.ledger.append(setup)


def setup_of(settings: Settings, sandbox: Sandbox) -> Setup:
    python = sandbox.python.version
    return Setup(settings=settings, sandbox=sandbox.name, python=python, version=__version__)


def sandbox_for(record: Record, settings: Settings) -> Sandbox:
    """An engine that is down must not leave a campaign to go on with no sandbox."""
    sandbox = trial_sandbox(settings.sandbox, settings.image, record.spec.image)
    before = record.setup.sandbox if record.all(Setup) else "none"
    if sandbox.name == "none" and "none" not in (settings.sandbox, before):
        problem = f"the campaign ran in {before}, which is not available now"
        raise InputError.at("settings", "sandbox", problem, f"start or install {before}")
    return sandbox


def make_executor(campaign: Campaign) -> Executor:
    settings, study, sandbox = campaign.settings, campaign.study, campaign.sandbox
    if settings.dask:
        require_extra("distributed", "dask")
        from labwright.cluster.executor import DaskExecutor

        return DaskExecutor(study, sandbox, settings, campaign.record.start.data)
    # Agents mostly wait, so there may be more of them than can run a trial at once.
    most = usable_cores() if campaign.has_agents else settings.worker_count
    return LocalExecutor(study, sandbox, min(settings.worker_count, most))


@contextmanager
def open_campaign(
    folder: Path,
    settings: Callable[[Record], Settings] = lambda record: record.setup.settings,
    executor: MakeExecutor = make_executor,
    sandbox: Sandbox | None = None,
) -> Iterator[Campaign]:
    """Takes the run folder's lock. Inside the block, opening it again gives the same campaign."""
    folder = folder.resolve()
    if (current := OPEN.get()) and current.folder == folder:
        yield current
        return
    glance.require_ledger(folder)
    with locked(folder), ExitStack() as stack:
        shutil.rmtree(folder / UNBORN, ignore_errors=True)
        ledger = stack.enter_context(closing(Ledger(folder, write=True)))
        campaign = Campaign(folder, ledger, settings(ledger.record), executor, sandbox)
        charge_abandoned(ledger)
        registry.remember(ledger.record.series_id, folder)
        stack.callback(campaign.turns.close)
        stack.callback(campaign.stop_trials)
        stack.callback(OPEN.reset, OPEN.set(campaign))
        yield campaign
