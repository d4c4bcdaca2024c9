"""The exploration task."""

from labwright.campaign.exploration import EXPLORATION
from labwright.tasks.step import step_task

explore = step_task(
    EXPLORATION,
    "Evolves any pool of ideas, and searches for a better program beside a control arm.",
)
