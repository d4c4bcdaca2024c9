"""A task's experiment and paper: a study is drafted for its idea, and a campaign tests it."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from labwright.bench.mlr.accounts import WORK, calls_in
from labwright.bench.mlr.tasks import Task
from labwright.bench.runner import Contest, FailedError
from labwright.campaign.begin import continued_campaign, new_campaign
from labwright.campaign.campaign import Campaign
from labwright.campaign.checks import checked_study
from labwright.campaign.consult import RanOutError
from labwright.campaign.drafter.delivery import draft_study
from labwright.campaign.drafter.material import Material, gather
from labwright.campaign.drafter.rounds import MissingError
from labwright.campaign.ideation.saved import Saved
from labwright.campaign.scoring.documents import idea_text
from labwright.campaign.team.panel import SpentError, UnansweredError
from labwright.errors import AuditError, InputError
from labwright.ledger.entries.campaign import End
from labwright.ledger.entries.turns import Call
from labwright.ledger.glance import NAME
from labwright.ledger.outputs import Finalist
from labwright.ledger.store import read_record
from labwright.settings import Settings

log = logging.getLogger(__name__)

FAILURE = "failed.txt"
OUTLINE = """The workshop:
{task}

The idea: {idea}
Its steps: {steps}

The question: does this idea do better than a fair baseline, on a problem from this workshop?
The baseline must not hold the idea. Other agents will add it, so leave them room to."""


@dataclass(frozen=True)
class Allowance:
    """What one task's draft and campaign may spend together."""

    usd: float
    tokens: int | None

    def less(self, calls: list[Call]) -> "Allowance":
        usd = max(0, self.usd - sum(call.cost_usd or 0 for call in calls))
        used = sum(call.tokens for call in calls)
        return Allowance(usd, self.tokens and max(0, self.tokens - used))

    def applied(self, settings: Settings) -> Settings:
        """The benchmark scores the stages itself, against the task."""
        budget = {"usd": self.usd, "tokens": self.tokens, "hours": None}
        return settings.changed({"budget": budget, "seed": 0, "review.scores": False}, "--set")


@dataclass(frozen=True)
class Experimenter:
    host: Contest
    allowance: Allowance
    conduct: Callable[[Campaign], object]
    """Takes an open campaign through its steps."""

    def run(self, task: Task, idea: Finalist, parent: Path) -> Path:
        """Gives a run folder that has a paper. Raises FailedError or SpentError."""
        material = material_for(task, idea)
        folder = parent / f"experiment-{material.hash[:6]}"
        if (folder / FAILURE).exists():
            raise FailedError((folder / FAILURE).read_text(encoding="utf-8"))
        if not has_paper(folder / "run"):
            before = calls_in(folder, *WORK)
            self._admit(self.allowance.less(before))
            log.info("%s: a study and a campaign, in %s", task.name, folder)
            try:
                self._draft(material, folder)
                self._test(idea, folder)
            finally:
                for call in calls_in(folder, *WORK)[len(before) :]:
                    self.host.purse.count(call)
        return folder / "run"

    def _admit(self, needed: Allowance) -> None:
        """A campaign plans by its budget, so one with less than the others would be no match."""
        purse, cap = self.host.purse, self.host.settings.budget
        if self.host.seconds_left() <= 0:
            raise SpentError("budget.hours")
        if purse.usd + needed.usd > cap.usd:
            raise SpentError("budget.usd")
        if cap.tokens is not None and purse.tokens + (needed.tokens or 0) > cap.tokens:
            raise SpentError("budget.tokens")

    def _draft(self, material: Material, folder: Path) -> None:
        settings = self.allowance.applied(self.host.settings)
        try:
            result = draft_study(material, folder / "study", settings)
            reason = None if result["status"] == "qualified" else result["reason"]
        except RanOutError:
            reason = "the drafter spent all that one campaign may"
        except (MissingError, UnansweredError) as error:
            reason = str(error).partition("\n  Remedy:")[0]
        if reason is not None:  # It stands, or going on would give the drafter another chance.
            (folder / FAILURE).write_text(failure := f"no study: {reason}", encoding="utf-8")
            raise FailedError(failure)

    def _test(self, idea: Finalist, folder: Path) -> None:
        source = folder / "idea.json"
        source.write_text(Saved(ideas=[idea]).model_dump_json(), encoding="utf-8")
        settings = self.allowance.less(calls_in(folder, WORK[0])).applied(self.host.settings)
        settings = settings.changed({"ideas.source": str(source)}, "--set")
        with opened(folder, settings) as campaign, suppress(AuditError):
            try:
                self.conduct(campaign)
            except InputError as error:  # In here, since a refused campaign's ledger is removed.
                raise FailedError(f"the campaign stopped: {error}") from None


def material_for(task: Task, idea: Finalist) -> Material:
    steps = " ".join(idea.methodology.steps)
    return gather(
        OUTLINE.format(idea=idea_text(idea), steps=steps, task=task.text), task.data, None, None
    )


def opened(folder: Path, settings: Settings) -> AbstractContextManager[Campaign]:
    if (folder / "run" / NAME).exists():
        return continued_campaign(folder / "run", lambda _: settings)
    return new_campaign(checked_study(folder / "study"), folder / "run", settings)


def has_paper(run: Path) -> bool:
    """Also one that failed its audit, since leaving it out would flatter its writer."""
    if not (run / NAME).exists():
        return False
    return any("report.html" in end.files for end in read_record(run).all(End)[-1:])
