"""The writing task."""

from labwright.campaign.writing import WRITING
from labwright.tasks.step import step_task

write = step_task(WRITING, "Writes and compiles the paper from the ledger's facts.")
