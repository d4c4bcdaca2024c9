"""The audit task."""

from labwright.campaign.auditing import AUDIT
from labwright.tasks.step import step_task

audit = step_task(AUDIT, "Checks the run folder on a read-only mount.", cache=False)
