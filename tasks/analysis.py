"""The analysis task."""

from labwright.campaign.analysis import ANALYSIS
from labwright.tasks.step import step_task

analyse = step_task(ANALYSIS, "Finds what mattered, what failed and what was luck.")
