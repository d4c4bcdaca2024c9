"""The ways into a campaign: a new one, the next of a series, or one that was begun before."""

import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from labwright.campaign.campaign import (
    Campaign,
    MakeExecutor,
    make_executor,
    open_campaign,
    setup_of,
)
from labwright.campaign.checks import checked_study
from labwright.campaign.freezing import InUseError, freeze
from labwright.campaign.rerun import check_change
from labwright.campaign.series import Legacy, inherit, latest_in, study_lock
from labwright.errors import InputError
from labwright.ledger.entries.campaign import Rerun, Setup
from labwright.ledger.entries.series import Series
from labwright.ledger.record import Record
from labwright.sandbox.choose import trial_sandbox
from labwright.settings import Settings
from labwright.study.load import Study


@contextmanager
def new_campaign(
    study: Study,
    folder: Path,
    settings: Settings,
    legacy: Legacy | None = None,
    executor: MakeExecutor = make_executor,
) -> Iterator[Campaign]:
    existed, drafted = folder.exists(), False
    sandbox = trial_sandbox(settings.sandbox, settings.image, study.spec.image)
    freeze(study, folder, legacy, setup_of(settings, sandbox))
    try:
        with open_campaign(folder, lambda _: settings, executor, sandbox) as campaign:
            try:
                yield campaign
            finally:
                drafted = bool(campaign.record.step("drafting"))
    except InputError as error:
        # A refused study cannot be resumed, so its folder would only be in the way.
        if not drafted and not isinstance(error, InUseError):
            shutil.rmtree(folder.resolve())
            if existed:
                folder.resolve().mkdir()
        raise


@contextmanager
def next_campaign(
    path: Path,
    folder: Path,
    settings: Settings,
    previous: Path | None = None,
    executor: MakeExecutor = make_executor,
) -> Iterator[Campaign]:
    """Continues `previous`, or else the latest campaign beside `folder`, if there is one."""
    study = checked_study(path)
    with study_lock(study.folder):
        if previous := previous or latest_in(folder.parent):
            legacy = inherit(previous, study, settings, folder)
        else:
            legacy = Legacy(Series(id=uuid.uuid4().hex[:12]))
        with new_campaign(study, folder, settings, legacy, executor) as campaign:
            yield campaign


@contextmanager
def continued_campaign(
    folder: Path,
    configure: Callable[[Settings], Settings],
    rerun: Rerun | None = None,
    patient: bool = False,
) -> Iterator[Campaign]:
    """If `patient`, it waits for another campaign of its study to end."""

    def settings(record: Record) -> Settings:
        if not record.all(Setup):
            raise InputError.at(folder, "", "its campaign never began", "remove it and run again")
        if record.series:
            stack.enter_context(study_lock(Path(record.start.folder), -1 if patient else 0))
        changed = configure(record.setup.settings)
        check_change(record, changed, rerun.step if rerun else None, bool(rerun and rerun.reopen))
        return changed

    with ExitStack() as stack, open_campaign(folder, settings) as campaign:
        asked = {each.flow_run for each in campaign.record.all(Rerun)} - {None}
        if rerun and rerun.flow_run not in asked:
            campaign.ledger.append(rerun)
        yield campaign
