"""An open campaign: its run folder, ledger, frozen study and tools."""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from labwright import __version__
from labwright.campaign.lab import Lab
from labwright.errors import InputError
from labwright.hashing import derive_seed
from labwright.ledger import glance, registry
from labwright.ledger.entries import Packages, Setup, Start, Step
from labwright.ledger.record import Record
from labwright.ledger.store import Ledger
from labwright.paper.compile import has_tex
from labwright.sandbox.base import Sandbox
from labwright.sandbox.choose import choose_sandbox
from labwright.sandbox.packages import installed_versions
from labwright.settings import Settings, usable_cores
from labwright.study.data import DataWatch, find_data, hash_data
from labwright.study.load import Study
from labwright.trials.executor import Executor, LocalExecutor, check_hidden
from labwright.trials.packages import packages_of

OPEN: ContextVar["Campaign | None"] = ContextVar("campaign", default=None)

MakeExecutor = Callable[[Study, Sandbox, int], Executor]


class Campaign:
    def __init__(self, folder: Path, ledger: Ledger, settings: Settings, executor: MakeExecutor):
        self.folder = folder
        self.ledger = ledger
        self.record = ledger.record
        self.settings = settings
        self.sandbox = choose_sandbox(settings.sandbox, settings.image)
        check_hidden(self.sandbox, folder)
        self.baseline = self.record.tree(self.record.start.baseline)
        self.data = DataWatch(Path(self.record.start.folder), self.record.start.data)
        self.lab = Lab(ledger, self.executor, self.data)
        self.reopen = False
        """Whether the user allows another opening of the final split."""
        self.step: str | None = None
        self.step_began = time.monotonic()
        self.listeners: list[Callable[[Step], None]] = []
        """Told of each step as it finishes."""
        self._make_executor = executor
        self._executor: Executor | None = None
        self._note_setup()

    @cached_property
    def has_tex(self) -> bool:
        return has_tex(self.sandbox)

    @cached_property
    def study(self) -> Study:
        return thaw(self.record, Path(self.record.start.folder))

    @property
    def has_agents(self) -> bool:
        return self.settings.agent != "tuner"

    def executor(self) -> Executor:
        """Made at the first trial, so that steps which run none need neither data nor packages."""
        if not self._executor:
            self.data.check(now=True)
            folders = packages_of(self.study, self.sandbox)
            versions = {side: installed_versions(folder) for side, folder in folders.items()}
            if versions not in [entry.versions for entry in self.record.all(Packages)[-1:]]:
                self.ledger.append(Packages(versions=versions))
            # Agents mostly wait, so there may be more of them than can run a trial at once.
            workers = self.settings.workers
            at_once = min(workers, usable_cores()) if self.has_agents else workers
            self._executor = self._make_executor(self.study, self.sandbox, at_once)
        return self._executor

    def stop_trials(self) -> None:
        if self._executor:
            self._executor.close()
            self._executor = None

    def seed(self, *purpose: object) -> int:
        return derive_seed(self.record.start.salt, self.settings.seed, *purpose)

    def search_seed(self, index: int) -> int:
        return self.seed("search", index)

    def _note_setup(self) -> None:
        setup = Setup(
            settings=self.settings,
            sandbox=self.sandbox.name,
            python=self.sandbox.python.version,
            version=__version__,
        )
        last = [entry.model_copy(update={"seq": 0, "time": 0}) for entry in self.record.all(Setup)]
        if setup not in last[-1:]:
            self.ledger.append(setup)


def freeze(study: Study, folder: Path) -> None:
    """Makes a run folder whose ledger holds the study as it is now."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        again = ", or use `labwright resume`" if (folder / glance.NAME).exists() else ""
        raise InputError.at(folder, "", "it exists and is not empty", f"name a new folder{again}")
    for part in (study.folder / "program", study.folder / "data", *study.data.values()):
        if folder.resolve().is_relative_to(part):
            raise InputError.at(folder, "", f"it lies inside {part}", "name a folder elsewhere")
    start = Start(
        id=uuid.uuid4().hex[:12],
        version=__version__,
        folder=str(study.folder),
        spec=study.spec,
        baseline=study.baseline.hash,
        evaluator=study.evaluator.hash,
        data=hash_data(study.data),
        requirements=study.requirements,
        references=study.references,
        salt=study.salt,
        rivals={name: tree.hash for name, tree in study.rivals.items()},
        prompts=study.prompts,
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / glance.NAME).touch(exist_ok=False)
    except OSError as error:
        raise InputError.at(folder, "", str(error.strerror), "name another folder") from None
    with closing(Ledger(folder, write=True)) as ledger:
        ledger.append(start)
        for tree in (study.baseline, study.evaluator, *study.rivals.values()):
            ledger.add_tree(tree)


def thaw(record: Record, folder: Path) -> Study:
    """The frozen study. Only its data comes from the folder."""
    start = record.start
    return Study(
        folder=folder,
        spec=start.spec,
        baseline=record.tree(start.baseline),
        evaluator=record.tree(start.evaluator),
        requirements=start.requirements,
        data=find_data(folder) if start.data else {},
        references=start.references,
        salt=start.salt,
        rivals={name: record.tree(program) for name, program in start.rivals.items()},
        prompts=start.prompts,
    )


@contextmanager
def open_campaign(
    folder: Path,
    settings: Callable[[Record], Settings] = lambda record: record.setup.settings,
    executor: MakeExecutor = LocalExecutor,
) -> Iterator[Campaign]:
    """Takes the run folder's lock. Inside the block, opening it again gives the same campaign."""
    folder = folder.resolve()
    if (current := OPEN.get()) and current.folder == folder:
        yield current
        return
    glance.require_ledger(folder)
    with ExitStack() as stack:
        try:
            # `status` holds it for an instant when it looks.
            stack.enter_context(FileLock(folder / glance.LOCK, timeout=0.5))
        except Timeout:
            remedy = "wait for it to end, or stop it"
            raise InputError.at(folder, "", "another command is using it", remedy) from None
        ledger = stack.enter_context(closing(Ledger(folder, write=True)))
        campaign = Campaign(folder, ledger, settings(ledger.record), executor)
        registry.remember(ledger.record.start.id, folder)
        stack.callback(campaign.stop_trials)
        stack.callback(OPEN.reset, OPEN.set(campaign))
        yield campaign
