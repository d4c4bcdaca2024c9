"""The replay task."""

from labwright.campaign.replay import REPLAY
from labwright.tasks.step import step_task

replay = step_task(REPLAY, "Runs a few search trials again, for the audit to compare.")
