"""An agent looks for ways to game the study, and each rule that it proposes binds the campaign."""

import logging

from labwright.agents.answers import Loopholes
from labwright.campaign import allotment, budget
from labwright.campaign.campaign import Campaign
from labwright.campaign.team.crew import Crew
from labwright.campaign.team.panel import SpentError
from labwright.campaign.team.turn import Question
from labwright.campaign.team.workspace import listing, under
from labwright.ledger.entries.trials import Trial
from labwright.ledger.outputs import Loophole

log = logging.getLogger(__name__)

SHARE = 0.2


def find_loopholes(campaign: Campaign, trials: list[Trial]) -> list[Loophole]:
    if not allotment.search_trials(campaign) or not budget.search_has_time(campaign, 1):
        return []
    crew, evaluator = Crew(campaign, trials), campaign.record.tree(campaign.record.start.evaluator)
    context = under("evaluator", evaluator)
    question = Question("drafting", "loopholes", Loopholes, campaign.baseline, context, share=SHARE)
    texts = {"evaluator": listing(evaluator), "source": listing(campaign.baseline)}
    try:
        (answer,) = crew.together([lambda: crew.ask(question, **texts).answer])
    except SpentError:
        return []
    found = [Loophole(**each.model_dump()) for each in answer.loopholes] if answer else []
    for each in found:
        log.warning("A loophole: %s\n  The rule that now closes it: %s", each.how, each.rule)
    return found
