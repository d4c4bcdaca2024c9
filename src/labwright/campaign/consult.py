"""Agents outside any campaign, under the same sandbox, gateway and money cap."""

import math
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from labwright.agents.answers import A
from labwright.agents.job import Needs
from labwright.agents.prompts import Prompts
from labwright.campaign.doctor import check_agents
from labwright.campaign.freezing import locked
from labwright.campaign.team.panel import Panel, SpentError, UnansweredError
from labwright.campaign.team.turn import Question
from labwright.errors import InputError
from labwright.gateway.purse import Purse, charge_abandoned
from labwright.ledger.entries.campaign import Rerun
from labwright.ledger.store import Ledger
from labwright.sandbox.base import Sandbox
from labwright.sandbox.choose import choose_sandbox
from labwright.settings import Settings
from labwright.study.tree import Tree


class RanOutError(InputError):
    """A budget ran out before the command had its answer."""


class Timed(Panel):
    """Its `budget.hours` run from when it is made."""

    def __init__(self, purse: Purse, settings: Settings, sandbox: Sandbox, prompts: Prompts):
        super().__init__(purse, settings, sandbox, prompts)
        self._deadline = time.monotonic() + 3600 * (settings.budget.hours or math.inf)

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def needs(self, question: Question[A], tree: Tree) -> Needs:
        needs = super().needs(question, tree)
        return replace(needs, minutes=min(needs.minutes, self.seconds_left() / 60))


@contextmanager
def consulting(folder: Path, settings: Settings) -> Iterator[Panel]:
    """Turns are kept in the folder, so that the same command goes on where it stopped."""
    require_agent(settings)
    sandbox = choose_sandbox(settings.sandbox, settings.image)
    if failed := [each.detail for each in check_agents(settings, sandbox) if not each.passed]:
        raise InputError("\n".join(dict.fromkeys(failed)))
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder), closing(Ledger(folder.resolve(), write=True)) as ledger:
        charge_abandoned(ledger)
        if ledger.record.entries:
            ledger.append(Rerun(step="consultation"))
        try:
            yield Timed(Purse(ledger, settings.budget), settings, sandbox, Prompts({}, Path()))
        except SpentError as limit:
            remedy = "raise it, and give the command again: no finished turn is paid for twice"
            raise RanOutError.at("settings", str(limit), "it ran out", remedy) from None


def require_agent(settings: Settings) -> None:
    if settings.agent == "tuner":
        remedy = "add --set agent=NAME --set model=PROVIDER:NAME, or --set agent=manual"
        raise InputError.at("settings", "agent", "this needs one, and none is named", remedy)


def insist(panel: Panel, question: Question[A], **values: Any) -> A:
    """For an answer without which the command cannot go on."""
    return insist_on_work(panel, question, **values)[0]


def insist_on_work(panel: Panel, question: Question[A], **values: Any) -> tuple[A, Tree]:
    (result,) = panel.together([lambda: panel.ask(question, **values)])
    if result.answer is None:
        problem = f"the {question.role} agent gave no usable answer: {result.error[:500]}"
        raise UnansweredError(problem)
    return result.answer, result.workspace
