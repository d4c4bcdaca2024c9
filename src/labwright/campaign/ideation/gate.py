"""The exploration gate as agents meet it: it measures what it can, and says what it cannot."""

import logging
import threading
from collections.abc import Sequence
from typing import Protocol

from labwright.campaign.ideation.shelf import Shelf, works_in
from labwright.campaign.ideation.topic import Topic
from labwright.errors import InputError
from labwright.ideas.choice import choose
from labwright.ideas.duplicates import paraphrased
from labwright.ideas.embedder import Embedder, open_embedder
from labwright.ideas.models import DEFAULT_MODEL
from labwright.ideas.papers import FEWEST, distinct
from labwright.ideas.profile import profile_of
from labwright.ideas.reach import reach_of
from labwright.ledger.entries.pools import Survey
from labwright.ledger.exploring import Profile, Reach
from labwright.ledger.store import Ledger
from labwright.literature.text import words
from labwright.literature.work import Work
from labwright.settings import Settings

log = logging.getLogger(__name__)

NO_MODEL = (
    "There was no embedding model, so only ideas in the same words were dropped as duplicates, "
    "and neither spread nor reach was measured."
)
NO_SERVICE = "No literature service was named, so no idea is called more than a local extension."
NO_ANSWER = (
    "A literature service did not answer. An idea for which it was not searched is called no more "
    "than a local extension."
)
FEW_PAPERS = "Too few papers were known to compare the ideas with them."


class Worded(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def hypothesis(self) -> str: ...


def text_of(idea: Worded) -> str:
    return f"{idea.title}. {idea.hypothesis}"


class Gate:
    def __init__(self, ledger: Ledger, settings: Settings, topic: Topic):
        self.topic = topic
        self.shelf = Shelf(ledger, settings.literature)
        model = settings.ideas.embedder or DEFAULT_MODEL
        self._embedder = None if model == "none" else open_embedder(model)
        self._lock = threading.Lock()

    def embedder(self) -> Embedder | None:
        """Loaded at first need. One that cannot be had is tried once."""
        with self._lock:
            try:
                if self._embedder:
                    self._embedder.load()
            except InputError as error:
                log.warning("The ideas' spread and reach are not measured. %s", error)
                self._embedder = None
            return self._embedder

    def survey(self) -> Survey | None:
        """Without a pool no agent gives keywords, so the topic's own words are searched for."""
        return self.shelf.latest() or self.shelf.survey([self.topic.title, self.topic.text], True)

    def papers(self) -> list[Work]:
        return distinct([*self.topic.seeds, *works_in(self.survey())])

    def duplicate(self, idea: Worded, earlier: Sequence[Worded]) -> int | None:
        """The place of the earlier idea that it only rewords."""
        text, texts = text_of(idea), [text_of(each) for each in earlier]
        if texts and (embedder := self.embedder()):
            return paraphrased(embedder, text, texts)
        return next((n for n, each in enumerate(texts) if words(each) == words(text)), None)

    def choose(self, ideas: Sequence[Worded], promise: list[float], count: int) -> list[int]:
        if embedder := self.embedder():
            return choose(embedder, [text_of(idea) for idea in ideas], promise, count)
        return sorted(range(len(ideas)), key=lambda place: -promise[place])[:count]

    def reach(self, idea: Worded, keywords: str) -> Reach:
        """It is searched for by itself too, since any idea is far from papers on something else."""
        if not (self.topic.seeds or self.shelf.named) or not (embedder := self.embedder()):
            return Reach()
        whole, own = self.survey(), self.shelf.survey([keywords])
        complete = bool(whole and whole.complete and own and own.complete)
        return reach_of(embedder, text_of(idea), [*self.papers(), *works_in(own)], complete)

    def profile(self, ideas: Sequence[Worded]) -> Profile | None:
        measurable = len(ideas) > 1 or (ideas and self.papers())
        if not measurable or not (embedder := self.embedder()):
            return None
        texts = [text_of(idea) for idea in ideas]
        return profile_of(embedder, texts, works_in(self.survey()), self.topic.seeds)

    def unmeasured(self) -> list[str]:
        """Asked after the measuring."""
        latest = {tuple(s.queries): s for s in self.shelf.ledger.record.all(Survey)}
        gaps = {
            NO_MODEL: not self._embedder,
            NO_SERVICE: not self.shelf.named,
            NO_ANSWER: not all(survey.complete for survey in latest.values()),
            FEW_PAPERS: len(self.papers()) < FEWEST,
        }
        return [sentence for sentence, holds in gaps.items() if holds]
