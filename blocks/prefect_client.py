"""What a command asks of the Prefect server before and after its flow."""

import contextlib
import time
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.schemas.filters import TaskRunFilter, TaskRunFilterId
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker

from labwright.errors import InputError

FLUSH_SECONDS = 15


def check_server() -> None:
    with get_client(sync_client=True) as client:
        try:
            client.hello()
        except httpx.HTTPError as error:
            problem = f"the server does not answer ({str(error).splitlines()[0]})"
            remedy = "start it and set its password, or unset the variable to use Labwright's own"
            raise InputError.at("PREFECT_API_URL", "", problem, remedy) from None


def flush(task_runs: set[UUID]) -> None:
    """Task states reach the server as events, late. Waits until it has the end of each."""
    EventsWorker.drain_all(timeout=FLUSH_SECONDS, at_exit=False)
    APILogWorker.drain_all(timeout=FLUSH_SECONDS, at_exit=False)
    deadline = time.monotonic() + FLUSH_SECONDS
    ours = TaskRunFilter(id=TaskRunFilterId(any_=list(task_runs)))
    with contextlib.suppress(httpx.HTTPError), get_client(sync_client=True) as client:
        while task_runs and time.monotonic() < deadline:
            runs = client.read_task_runs(task_run_filter=ours)
            if sum(bool(run.state and run.state.is_final()) for run in runs) == len(task_runs):
                return
            time.sleep(0.1)
