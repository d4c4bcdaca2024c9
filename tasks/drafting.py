"""The drafting task."""

from labwright.campaign.drafting import DRAFTING
from labwright.tasks.step import step_task

draft = step_task(DRAFTING, "Qualifies the study and measures the baseline's noise.")
