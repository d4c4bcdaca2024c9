"""A campaign's gate and pool."""

import logging

from labwright.campaign import budget
from labwright.campaign.campaign import Campaign
from labwright.campaign.ideation.asking import Asker
from labwright.campaign.ideation.evolution import sketches_in, unrepeated
from labwright.campaign.ideation.gate import Gate
from labwright.campaign.ideation.pool import adopt, develop
from labwright.campaign.ideation.saved import read_finalists
from labwright.campaign.ideation.topic import Topic, seeds_of
from labwright.campaign.team.crew import Crew
from labwright.campaign.team.panel import SpentError, UnansweredError
from labwright.facts.exploring import generations_in, pool_in
from labwright.facts.ideas import Ideas
from labwright.facts.people import decision_on
from labwright.ledger.entries.pools import Pool
from labwright.ledger.outputs import Exploration, Finalist
from labwright.search.notebook import UNTESTED, earlier

log = logging.getLogger(__name__)

SHARE = 0.5
"""Of exploration's money and time, the most that the pool may take."""


def gate_of(campaign: Campaign) -> Gate:
    record, ideas = campaign.record, Ideas(campaign.record)
    seeds = seeds_of(record.spec, record.start.references, record.start.papers)
    origin = record.tree(ideas.origin.program)
    topic = Topic(record.spec.title, record.spec.question, seeds, origin, earlier(ideas))
    return Gate(campaign.ledger, campaign.settings, topic)


def pool_of(crew: Crew, gate: Gate, allowance: int) -> Pool | None:
    """Made once, since cycles refer to it. Without one, cycles take one idea at a time."""
    campaign, settings = crew.campaign, crew.settings
    pool = pool_in(campaign.record, settings.seed)
    can_try = allowance and settings.budget.ideas != 0 and budget.search_has_time(campaign, 1)
    if pool or not (settings.ideas.wanted and can_try):
        return pool
    approval = decision_on(campaign.record, campaign.record.start.id)
    remarks = [approval.note] if approval and approval.note else []
    asker = Asker(crew, gate, SHARE * (1 - settings.budget.reserve), remarks)
    try:
        if source := settings.ideas.source:
            untried = [each for each in read_finalists(source) if not is_tried(each, gate.topic)]
            return adopt(asker, untried) if untried else None
        return develop(asker)
    except (SpentError, UnansweredError) as error:
        log.warning("No pool was made, so ideas come one at a time. The cause: %s", error)
        return None


def is_tried(finalist: Finalist, topic: Topic) -> bool:
    """Every campaign of a schedule is given the same file."""
    tested = [line for line in topic.tried if UNTESTED not in line]
    titles = (f"{component.title}: " for component in finalist.methodology.components)
    return all(any(line.startswith(title) for line in tested) for title in titles)


def check_source(campaign: Campaign) -> None:
    """Before anything is spent. Once its ideas are in the ledger, the file is not needed."""
    source = campaign.settings.ideas.source
    if source and not pool_in(campaign.record, campaign.settings.seed):
        read_finalists(source)


def gate_metrics(campaign: Campaign, output: Exploration) -> dict[str, float | None]:
    """For MLflow."""
    record, seed = campaign.record, campaign.settings.seed
    sketches = sketches_in(generations_in(record, seed))
    sent_back = sum(idea.duplicates for idea in Ideas(record).ended)
    metrics: dict[str, float | None] = {
        "pool_ideas": len(sketches) or None,
        "duplicates": len(sketches) - len(unrepeated(sketches)) + sent_back,
    }
    if profile := output.profile:
        for side, measures in (("ideas", profile.ideas), ("papers", profile.papers)):
            metrics |= {f"{side}_{name}": value for name, value in measures}
    return metrics
