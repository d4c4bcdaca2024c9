"""The task that turns an outline into a study."""

from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from labwright.campaign.drafter.delivery import budget_left, draft_study
from labwright.campaign.drafter.material import gather
from labwright.errors import InputError
from labwright.settings import Settings
from labwright.tasks.step import RETRY_DELAYS, is_transient


# The study's folder is the cache: a finished draft is returned as it is.
@task(
    name="outline",
    task_run_name="outline",
    retries=len(RETRY_DELAYS),
    retry_delay_seconds=RETRY_DELAYS,
    retry_condition_fn=is_transient,
    cache_policy=NO_CACHE,
)
def write_study(outline: str, data: Path | None, study: Path, settings: Settings) -> list[str]:
    """Has an agent draft the study, and gives the budgets that are left."""
    result = draft_study(gather(outline, data, None, None), study, settings)
    if result["status"] != "qualified":
        problem = f"no draft qualified: {result['reason']}"
        raise InputError.at(study, "", problem, "say more in the outline, or raise drafting.rounds")
    return budget_left(settings, result)
