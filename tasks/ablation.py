"""The ablation task."""

from labwright.campaign.ablation import ABLATION
from labwright.tasks.step import step_task

ablate = step_task(ABLATION, "Reverts each change of the winner in turn.")
