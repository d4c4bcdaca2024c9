"""Campaigns of our worker: finding them to stop them, and settling those that have died."""

import os
from datetime import UTC, datetime, timedelta
from typing import Any

import requests

from labwright.blocks.addresses import Addresses
from labwright.blocks.daemon import Daemon
from labwright.collector import collect_seldom
from labwright.home import home
from labwright.ledger.glance import LOCK
from labwright.ledger.registry import known_folders
from labwright.locks import is_locked

OURS = "LABWRIGHT_WORKER"
# A flow run is running for a moment before it takes its run folder's lock.
GRACE = timedelta(seconds=60)


def enlist() -> None:
    """Lets `down` find this process, which outlives a worker that is killed."""
    if os.environ.get(OURS):
        Daemon(f"campaign-{os.getpid()}").claim()
        collect_seldom()


def stop_campaigns() -> None:
    for lock in home("services").glob("campaign-*.pid"):
        Daemon(lock.stem).stop()
        lock.unlink()


def settle(addresses: Addresses, restarted: bool) -> None:
    """Prefect takes a dead flow run to be running for ever, and so offers no retry."""

    def post(path: str, **body: Any) -> Any:
        auth = addresses.login.partition(":")[::2]
        response = requests.post(f"{addresses.api}/{path}", json=body, auth=auth, timeout=60)
        response.raise_for_status()
        return response.json()

    alive = {folder.name for folder in known_folders() if is_locked(folder / LOCK)}
    names = {"name": {"any_": ["labwright-campaign", "labwright-audit"]}}
    active = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
    for run in post("flow_runs/filter", flows=names, flow_runs=active):
        age = datetime.now(UTC) - datetime.fromisoformat(run["state"]["timestamp"])
        living = alive if run["parent_task_run_id"] else run["name"] in alive
        if not living and (restarted or age > GRACE):
            end = "CANCELLED" if run["state_type"] == "CANCELLING" else "CRASHED"
            state = {"type": end, "message": "Its process has ended. All finished work is kept."}
            post(f"flow_runs/{run['id']}/set_state", state=state, force=True)
