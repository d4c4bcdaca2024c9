"""The review task."""

from labwright.campaign.reviewing import REVIEW
from labwright.tasks.step import step_task

review = step_task(REVIEW, "Answers a methods checklist from the ledger, and has agents referee.")
