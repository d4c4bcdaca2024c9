"""The final evaluation task."""

from labwright.campaign.final_evaluation import FINAL_EVALUATION
from labwright.tasks.step import step_task

evaluate_final = step_task(FINAL_EVALUATION, "Freezes the comparisons and opens the sealed split.")
