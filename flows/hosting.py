"""Around the steps: tracking, monitoring, and what a gate means to Prefect."""

import sys
from collections.abc import Callable
from typing import Any

from prefect import State
from prefect.runtime import deployment, flow_run
from prefect.states import Completed

from labwright.blocks import forms
from labwright.blocks.monitor import Monitor
from labwright.blocks.orphans import enlist
from labwright.blocks.prefect_client import retire
from labwright.blocks.tracker import Tracker
from labwright.blocks.tracking import Tracking
from labwright.campaign.campaign import Campaign
from labwright.campaign.gates import GateError, open_wait
from labwright.campaign.lifecycle import preflight, working
from labwright.campaign.progress import outcome
from labwright.campaign.series import BusyError
from labwright.flows.entry import Target, entered
from labwright.ledger import inbox
from labwright.ledger.entries.people import Decision, Wait
from labwright.settings import Settings

# A thread that wakes waits this long for one that computes, and a trial wakes dozens of times.
SWITCH_SECONDS = 0.0005


def host(
    steps: Callable[[Campaign], None],
    target: Target,
    configure: Callable[[Settings | None], Settings],
    tracking: Tracking,
) -> State[Any]:
    enlist()
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        with entered(target, configure) as campaign:
            campaign.flow_run = flow_run.id if deployment.id else None
            take_over(campaign)
            tracker = Tracker(tracking, campaign.record, campaign.folder)
            with Monitor(campaign, lambda: tracker.link), tracker, working(campaign):
                preflight(campaign)
                steps(campaign)
            return Completed(message=outcome(campaign.record))
    except BusyError as busy:
        return Completed(name="Skipped", message=str(busy))
    except GateError as stop:
        # Out here, so that a suspended flow run holds no lock.
        if stop.status == "waiting" and stop.wait.flow_run:
            forms.ask(stop.wait)
        return Completed(name=stop.status.capitalize(), message=str(stop))


def take_over(campaign: Campaign) -> None:
    """From a flow run that stopped at a gate: this one, which now has its answer, or another."""
    inbox.collect(campaign.ledger, Decision)
    for wait in campaign.record.all(Wait)[-1:]:
        if wait.flow_run and wait.flow_run != campaign.flow_run:
            retire(wait.flow_run, f"It goes on as flow run {flow_run.id}.")
        elif wait.flow_run and open_wait(campaign.record):
            campaign.ledger.append(forms.ask(wait))
