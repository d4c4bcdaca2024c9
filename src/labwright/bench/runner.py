"""Runs a benchmark's items side by side, under one cap, and goes on where it stopped."""

import logging
import math
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic_core import to_jsonable_python
from slugify import slugify

from labwright.agents.answers import A
from labwright.agents.prompts import line
from labwright.bench.folder import claim
from labwright.campaign.consult import Timed, consulting
from labwright.campaign.team.panel import Panel, SpentError, StoppedError, UnansweredError
from labwright.campaign.team.turn import Question
from labwright.errors import InputError
from labwright.hashing import hash_values
from labwright.settings import Settings

log = logging.getLogger(__name__)

Item = TypeVar("Item")
T = TypeVar("T")


class FailedError(Exception):
    """An item that gave nothing to score. It is counted, and the others go on."""


@dataclass
class Outcomes(Generic[T]):
    """Every item that was drawn is in exactly one of the three, by its name."""

    part: str
    available: int
    drawn: int
    scored: dict[str, T] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    """With the reason."""
    unfinished: dict[str, str] = field(default_factory=dict)
    """With the budget that ran out."""

    @property
    def values(self) -> list[T]:
        return list(self.scored.values())


class Contest(Timed):
    """A panel on which each item's turns are its own, so the product's code runs unchanged."""

    def __init__(self, panel: Panel):
        super().__init__(panel.purse, panel.settings, panel.sandbox, panel.prompts)
        self._item = threading.local()
        self.guests: set[Panel] = set()
        """Panels on other ledgers, which stop when this one does."""

    def reruns(self) -> int:
        """A failure stands. Else going on would give some models more chances than others."""
        return 0

    def key_of(self, question: str) -> str:
        return f"{self._item.key}-{question}"

    def together(self, tasks: Sequence[Callable[[], T]]) -> list[T]:
        """Within an item, one after another: the workers are busy with other items."""
        return [task() for task in tasks]

    def side_by_side(self, tasks: Sequence[Callable[[], T]]) -> list[T]:
        return super().together(tasks)

    def stop_work(self) -> None:
        for guest in list(self.guests):
            guest.halt(StoppedError())

    def run(
        self, part: str, items: Mapping[str, Item], work: Callable[[Item], T], limit: int | None
    ) -> Outcomes[T]:
        """`work` asks this panel, and may raise FailedError. Items are JSON, dataclasses or models.

        An item's turns are kept under a hash of its content, so a changed item is asked anew.
        """
        names = draw(list(items), limit, self.settings.seed)
        outcomes = Outcomes[T](part, len(items), len(names))
        self.side_by_side([partial(self.attempt, outcomes, n, items[n], work) for n in names])
        outcomes.scored = {name: outcomes.scored[name] for name in names if name in outcomes.scored}
        return outcomes

    def attempt(
        self, outcomes: Outcomes[T], name: str, item: Item, work: Callable[[Item], T]
    ) -> None:
        self._item.key = key_for(outcomes.part, name, item)
        try:
            outcomes.scored[name] = work(item)
        except SpentError as budget:
            outcomes.unfinished[name] = str(budget)
            return
        # The last is a provider's refusal of one prompt, such as one that is too long.
        except (FailedError, UnansweredError, InputError) as error:
            outcomes.failed[name] = line(str(error), 500)
        done, drawn = len(outcomes.scored) + len(outcomes.failed), outcomes.drawn
        if done % math.ceil(drawn / 10) == 0:
            log.info("%s: %d of %d, $%.2f so far", outcomes.part, done, drawn, self.purse.usd)


@contextmanager
def contest(folder: Path, benchmark: str, settings: Settings) -> Iterator[Contest]:
    with consulting(folder, settings) as panel:
        claim(panel, benchmark)
        yield Contest(panel)


def answer_to(panel: Panel, question: Question[A], **values: Any) -> A:
    result = panel.ask(question, **values)
    if result.answer is None:
        raise FailedError(f"the {question.role} agent gave no usable answer: {result.error}")
    return result.answer


def draw(names: Sequence[str], limit: int | None, seed: int) -> list[str]:
    """In random order, so that a larger limit keeps these, and a cap leaves a random subset."""
    return sorted(names, key=lambda name: hash_values(seed, name))[:limit]


def key_for(part: str, name: str, item: object) -> str:
    digest = hash_values(part, name, to_jsonable_python(item, bytes_mode="hex"))
    return f"{slugify(f'{part} {name}', max_length=50)}-{digest[:10]}"
