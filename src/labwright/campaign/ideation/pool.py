"""From a topic to a pool. It goes on from the ledger, so a second call repeats nothing."""

import logging
import math
import time
from contextlib import suppress
from dataclasses import replace

from labwright.agents.pitches import Queries
from labwright.campaign.ideation.asking import (
    IDEAS_A_TURN,
    METHODS_A_TURN,
    PREFIX,
    Ask,
    Asker,
)
from labwright.campaign.ideation.evolution import Evolution, sketches_in, unrepeated
from labwright.campaign.ideation.finalists import write_up
from labwright.campaign.team.panel import Panel, SpentError, UnansweredError
from labwright.campaign.team.workspace import listing
from labwright.facts.exploring import generations_in, pool_in
from labwright.ledger.entries.people import Guidance
from labwright.ledger.entries.pools import Generation, Pool
from labwright.ledger.entries.turns import Turn
from labwright.ledger.outputs import Finalist, Methodology, Sketch
from labwright.settings import Settings

log = logging.getLogger(__name__)

EVOLVING = 0.7
"""Of the pool's money and time. The rest is kept for the write-up, without which all is lost."""


def develop(asker: Asker) -> Pool:
    panel = asker.panel
    deadline = time.monotonic() + EVOLVING * asker.share * panel.seconds_left()
    survey(asker)
    if not generations_in(panel.ledger.record, panel.settings.seed):
        Evolution(asker).run()
    cut_short = evolve(replace(asker, share=EVOLVING * asker.share), deadline)
    earlier = pool_in(panel.ledger.record, panel.settings.seed)
    standing = earlier.finalists if earlier and earlier.seq > last_hint(panel) else []
    return conclude(asker, {each.number: each.methodology for each in standing}, cut_short)


def adopt(asker: Asker, finalists: list[Finalist]) -> Pool:
    """Takes a file's words, but none of its measures: those are made again."""
    panel, seed = asker.panel, asker.panel.settings.seed
    sketches = [Sketch(**each.model_dump()) for each in finalists]
    assessments = {each.number: each.assessment for each in finalists}
    earlier = generations_in(panel.ledger.record, seed)
    if not earlier or earlier[-1].sketches != sketches:
        generation = Generation(
            seed=seed,
            number=len(earlier),
            sketches=sketches,
            assessments=assessments,
            chosen=list(assessments),
        )
        panel.ledger.append(generation)
    return conclude(asker, {each.number: each.methodology for each in finalists}, imported=True)


def survey(asker: Asker) -> None:
    """An agent's keywords find more than a study's own sentences do."""
    if not asker.gate.shelf.named:
        return
    topic, queries = asker.gate.topic, []
    ask = Ask("idea", "queries", "survey", {"works": "", "source": listing(topic.program)})
    with suppress(UnansweredError):
        queries = asker.ask(Queries, [ask])[0].queries
    if found := asker.gate.shelf.survey([*queries, topic.title], whole=True):
        log.info("    survey: %d works, from %d searches", len(found.works), len(found.queries))


def evolve(asker: Asker, deadline: float) -> str | None:
    """What cut it short, if anything did."""
    while is_owed(asker.panel):
        if time.monotonic() > deadline:
            return "budget.hours"
        try:
            Evolution(asker).run()
        except (SpentError, UnansweredError) as error:
            log.warning("The pool's evolution was cut short by this: %s", error)
            return str(error) if isinstance(error, SpentError) else "an agent's unusable answers"
    return None


def is_owed(panel: Panel) -> bool:
    """Another generation: one that the settings ask for, or one for a person's latest words."""
    record = panel.ledger.record
    last = generations_in(record, panel.settings.seed)[-1]
    prefix = panel.key_of(f"{PREFIX}{last.number}-")
    turns = (turn for turn in record.all(Turn) if turn.key.startswith(prefix) and turn.answer)
    return (
        last.number < panel.settings.ideas.generations or last_hint(panel) > next(turns, last).seq
    )


def last_hint(panel: Panel) -> int:
    panel.values()  # A campaign's crew empties the inbox.
    hints = (each.seq for each in panel.ledger.record.all(Guidance) if each.form == "hint")
    return max(hints, default=0)


def conclude(
    asker: Asker,
    written: dict[int, Methodology],
    cut_short: str | None = None,
    imported: bool = False,
) -> Pool:
    ledger, seed = asker.panel.ledger, asker.panel.settings.seed
    generations = generations_in(ledger.record, seed)
    sketches, last = sketches_in(generations), generations[-1]
    chosen = [sketches[number] for number in last.chosen]
    pool = Pool(
        seed=seed,
        generation=last.number,
        finalists=write_up(asker, chosen, last.assessments, written, str(last.number)),
        profile=asker.gate.profile(unrepeated(sketches)),
        unmeasured=asker.gate.unmeasured(),
        cut_short=cut_short,
        imported=imported,
    )
    earlier = pool_in(ledger.record, seed)
    if earlier and earlier.model_copy(update={"seq": 0, "time": 0}) == pool:
        return earlier
    return ledger.append(pool)


def most_turns(settings: Settings) -> int:
    """If no answer is malformed, and no person asks for another generation."""
    options = settings.ideas
    if options.source:
        return 1
    first = 2 + math.ceil((options.pool + max(3, options.pool // 2)) / IDEAS_A_TURN)
    later = math.ceil(options.top / (IDEAS_A_TURN // options.variants))
    later += math.ceil(options.top * (1 + options.variants) / IDEAS_A_TURN)
    last = math.ceil(options.top / METHODS_A_TURN) + 1
    return bool(settings.literature.sources) + first + options.generations * later + last
