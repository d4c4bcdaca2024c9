"""From a flow run's parameters to its open campaign."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from prefect.runtime import flow_run

from labwright.blocks.prefect_client import is_given_up
from labwright.campaign.begin import continued_campaign, next_campaign
from labwright.campaign.campaign import OPEN, Campaign
from labwright.campaign.lifecycle import give_up
from labwright.campaign.series import latest_in
from labwright.errors import InputError
from labwright.ledger.entries.campaign import Rerun
from labwright.ledger.glance import glance, run_folders
from labwright.settings import Settings


@dataclass(frozen=True)
class Target:
    study: str | None = None
    runs: str | None = None
    run: str | None = None
    rerun: str | None = None
    reopen: bool = False

    @property
    def folder(self) -> Path:
        """The end of its name is the flow run's, so a retry comes back to it."""
        if self.run:
            return absolute(self.run, "run")
        study, mark = absolute(self.study, "study"), str(flow_run.id)[-6:]
        runs = absolute(self.runs, "runs") if self.runs else series_folder(study)
        name = f"{study.name}-{flow_run.scheduled_start_time.astimezone():%Y%m%d-%H%M}-{mark}"
        return next((f for f in run_folders(runs) if f.name.endswith(f"-{mark}")), runs / name)


def series_folder(study: Path) -> Path:
    return study / "runs" / "scheduled"


def absolute(path: str | None, parameter: str) -> Path:
    """A worker's own folder is a temporary one."""
    if not path or not Path(path).expanduser().is_absolute():
        remedy = "give the folder's whole path on the worker's machine"
        raise InputError.at("the flow's parameters", parameter, "it is not a full path", remedy)
    return Path(path).expanduser().resolve()


def run_name() -> str:
    given = flow_run.parameters
    try:
        return Target(given.get("study"), given.get("runs"), given.get("run")).folder.name
    except InputError:
        return "campaign"  # The flow itself says what is wrong.


@contextmanager
def entered(target: Target, configure: Callable[[Settings | None], Settings]) -> Iterator[Campaign]:
    folder = target.folder
    if (current := OPEN.get()) and current.folder == folder:  # A command has opened it.
        yield current
    elif target.run or folder in run_folders(folder.parent):
        rerun = target.rerun and Rerun(
            step=target.rerun, reopen=target.reopen, flow_run=flow_run.id
        )
        with continued_campaign(folder, configure, rerun or None, patient=True) as campaign:
            yield campaign
    elif target.rerun:
        raise InputError.at("the flow's parameters", "run", "it is empty", "name the run to repeat")
    else:
        study = absolute(target.study, "study")
        release_cancelled(folder.parent)
        with next_campaign(study, folder, configure(None)) as campaign:
            yield campaign


def release_cancelled(runs: Path) -> None:
    """A campaign that was cancelled at a gate must not hold up its series."""
    state = glance(latest) if (latest := latest_in(runs)) else None
    if state and state.flow_run and state.status == "waiting" and is_given_up(state.flow_run):
        give_up(Path(state.run), "It was cancelled while it waited.")
