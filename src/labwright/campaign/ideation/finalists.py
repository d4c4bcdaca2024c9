"""The chosen ideas' nearest prior work, and their methodologies."""

import logging

from labwright.agents.pitches import (
    METHOD_CHARACTERS,
    Likeness,
    Likenesses,
    Specifications,
    Specified,
)
from labwright.campaign.ideation.asking import (
    METHODS_A_TURN,
    Ask,
    Asker,
    cited,
    described,
)
from labwright.campaign.ideation.shelf import works_in
from labwright.campaign.team.panel import SpentError, UnansweredError
from labwright.ideas.papers import distinct
from labwright.ledger.exploring import Reach
from labwright.ledger.outputs import Assessment, Finalist, Methodology, Novelty, Sketch

log = logging.getLogger(__name__)


def write_up(
    asker: Asker,
    chosen: list[Sketch],
    assessments: dict[int, Assessment],
    written: dict[int, Methodology],
    key: str,
) -> list[Finalist]:
    """Methodologies come first, since the money may not reach to the novelty check."""
    unwritten = [sketch for sketch in chosen if sketch.number not in written]
    methods = written | specify(asker, unwritten, assessments, key)
    reaches = {sketch.number: asker.gate.reach(sketch, sketch.keywords) for sketch in chosen}
    novelties = check_novelty(asker, chosen, reaches)
    finalists = [
        Finalist(
            **sketch.model_dump(),
            assessment=assessments[sketch.number],
            reach=tempered(reaches[sketch.number], novelties.get(sketch.number)),
            novelty=novelties.get(sketch.number),
            methodology=methods[sketch.number],
        )
        for sketch in chosen
    ]
    return sorted(finalists, key=lambda each: bool(each.novelty and each.novelty.overlap == "same"))


def specify(
    asker: Asker, sketches: list[Sketch], assessments: dict[int, Assessment], key: str
) -> dict[int, Methodology]:
    most = asker.panel.settings.ideas.components

    def check(method: Specified) -> None:
        if len(method.components) > most:
            raise ValueError(f"idea {method.idea} has more than {most} component(s)")
        for each in method.components:
            asker.refuse_example("methodology", each.title, each.plan)

    values = {**asker.material(), "components": most, "characters": METHOD_CHARACTERS}
    ideas = {s.number: described(s, Critique=assessments[s.number].critique) for s in sketches}
    ask = Ask("idea", "methodology", f"{key}-methodology", values, check)
    answers = asker.ask_about(Specifications, ask, ideas, METHODS_A_TURN)
    return {number: Methodology(**answer.model_dump()) for number, answer in answers.items()}


def check_novelty(
    asker: Asker, sketches: list[Sketch], reaches: dict[int, Reach]
) -> dict[int, Novelty]:
    """The agent answers with a work's number, so it can name none that was not retrieved."""

    def check(likeness: Likeness) -> None:
        if not 1 <= likeness.work <= (count := len(reaches[likeness.idea].nearest)):
            raise ValueError(f"idea {likeness.idea}: `work` must be from 1 to {count}")

    near = [sketch for sketch in sketches if reaches[sketch.number].nearest]
    ideas = {sketch.number: with_works(asker, sketch, reaches[sketch.number]) for sketch in near}
    try:
        answers = asker.ask_about(
            Likenesses, Ask("assessor", "novelty", "novelty", {}, check), ideas
        )
    except (SpentError, UnansweredError) as error:
        log.warning("No agent compared the ideas with their nearest works: %s", error)
        return {}
    return {
        number: Novelty(
            work=reaches[number].nearest[each.work - 1],
            overlap=each.overlap,
            difference=each.difference,
        )
        for number, each in answers.items()
    }


def with_works(asker: Asker, sketch: Sketch, reach: Reach) -> str:
    own = works_in(asker.gate.shelf.survey([sketch.keywords]))
    works = {work.title: work for work in distinct([*asker.gate.papers(), *own])}
    near = {f"Work {n}": cited(works[each.title], 800) for n, each in enumerate(reach.nearest, 1)}
    return described(sketch, **near)


def tempered(reach: Reach, novelty: Novelty | None) -> Reach:
    """An opinion can lower a label, and never raise it."""
    is_known = novelty and novelty.overlap != "different" and not reach.local
    return reach.model_copy(update={"label": "local"}) if is_known else reach
