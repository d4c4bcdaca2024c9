"""A campaign's agents: told of its study, with its packages, and within its time."""

from pathlib import Path
from typing import Any

from labwright.agents.answers import A
from labwright.agents.base import Assignment, Reply
from labwright.agents.job import Needs, agent_job
from labwright.agents.prompts import Prompts
from labwright.campaign import budget
from labwright.campaign.campaign import Campaign
from labwright.campaign.team.briefing import guidance_values, study_values
from labwright.campaign.team.panel import Panel
from labwright.campaign.team.turn import Question, Sitting
from labwright.campaign.team.workspace import package_flaw
from labwright.gateway.purse import Purse
from labwright.ledger.entries.campaign import Rerun
from labwright.ledger.entries.trials import Trial
from labwright.sandbox.base import Job
from labwright.settings import PAPER_ROLES
from labwright.study.tree import Tree
from labwright.trials.packages import added_requirements


class Crew(Panel):
    def __init__(self, campaign: Campaign, baseline: list[Trial] | None = None):
        """Drafting gives the baseline's trials, which the ledger does not name until it ends."""
        start, settings = campaign.record.start, campaign.settings
        purse = Purse(campaign.ledger, settings.budget, campaign.usd_cap)
        prompts = Prompts(start.prompts, Path(start.folder, "prompts"))
        super().__init__(purse, settings, campaign.turns, prompts)
        self.campaign = campaign
        self.study = study_values(campaign, baseline or campaign.record.baseline_trials)

    @property
    def before_paper(self) -> float:
        """The share of the budget that may be gone when the writer begins."""
        return 1 - self.settings.budget.reserve / 2 if self.settings.has_writer else 1

    def values(self) -> dict[str, Any]:
        return self.study | guidance_values(self.campaign)

    def reruns(self) -> int:
        return sum(rerun.step == self.campaign.step for rerun in self.ledger.record.all(Rerun))

    def seconds_left(self) -> float:
        return budget.seconds_left(self.campaign)

    def needs(self, question: Question[A], tree: Tree) -> Needs:
        campaign, options = self.campaign, self.settings.agents
        tries = options.tries * (question.role == "execution")
        seconds = 60 * options.minutes + tries * campaign.record.spec.limits.seconds
        flawed = question.packages or question.role in PAPER_ROLES or package_flaw(campaign, tree)
        added = () if flawed else added_requirements(campaign.study, tree)
        return Needs(min(seconds, self.seconds_left()) / 60, added, question.packages)

    def job(self, needs: Needs) -> Job:
        return agent_job(self.campaign.study, self.sandbox, needs)

    def hand_over(self, sitting: Sitting, assignment: Assignment, needs: Needs) -> Reply:
        only_calls = sitting.seat.agent == "api" and not assignment.needs_tools
        if not self.settings.dask or sitting.seat.agent == "manual" or only_calls:
            return super().hand_over(sitting, assignment, needs)
        from labwright.cluster.turns import take_turn_remotely  # Dask is an extra.

        return take_turn_remotely(self.campaign.executor(), sitting.seat, needs, assignment)

    def stop_work(self) -> None:
        self.campaign.stop_trials()
