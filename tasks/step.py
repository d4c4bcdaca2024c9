"""Makes a Prefect task of a step."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from prefect import State, Task, get_run_logger
from prefect.client.schemas import TaskRun
from prefect.context import TaskRunContext
from prefect.runtime import task_run

from labwright.campaign.campaign import Campaign
from labwright.campaign.stage import Stage
from labwright.errors import MachineError
from labwright.ledger.outputs import Output
from labwright.ledger.record import O

RETRY_DELAYS = [2.0, 15.0]

STARTED: set[UUID] = set()
"""The task runs of this process, whose states the server must have before it stops."""


def step_task(stage: Stage[O], description: str, cache: bool = True) -> Callable[..., O]:
    def work(campaign: Campaign, inputs: tuple[Output, ...]) -> O:
        STARTED.add(UUID(task_run.id))
        output = stage.run(campaign, *inputs)
        if step := campaign.record.step(stage.name):
            get_run_logger().info(step.summary)
        return output

    def cache_key(context: TaskRunContext, arguments: dict[str, Any]) -> str:
        STARTED.add(context.task_run.id)  # On a hit, `work` is never called.
        return stage.key(arguments["campaign"], *arguments["inputs"])

    task = Task(
        work,
        name=stage.name,
        task_run_name=stage.name,
        description=description,
        retries=len(RETRY_DELAYS),
        retry_delay_seconds=RETRY_DELAYS,
        retry_condition_fn=is_transient,
        cache_key_fn=cache_key if cache else None,
        persist_result=cache,
        result_serializer="json",
    )

    def call(campaign: Campaign, *inputs: Output) -> O:
        # Prefect's cache knows nothing of the run folder, so the ledger must agree to a hit.
        stale = not stage.is_done(campaign, *inputs)
        return task.with_options(refresh_cache=stale)(campaign, inputs)

    return call


def is_transient(task: Any, run: TaskRun, state: State[Any]) -> bool:
    """Bad input and bugs would only fail again."""
    return isinstance(state.data, MachineError | OSError)
