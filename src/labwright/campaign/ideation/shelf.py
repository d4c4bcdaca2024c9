"""The works that were retrieved. A search is made once, and then read from the ledger."""

import logging
import threading

from labwright.ledger.entries.campaign import Rerun
from labwright.ledger.entries.pools import Survey
from labwright.ledger.store import Ledger
from labwright.literature.search import Found, merge, search
from labwright.literature.text import words
from labwright.literature.work import Work
from labwright.sources import LiteratureSettings

log = logging.getLogger(__name__)

EACH_QUERY = 12
PATIENCE = 20


class Shelf:
    def __init__(self, ledger: Ledger, settings: LiteratureSettings):
        self.ledger = ledger
        self.named = settings.sources
        # Agents wait for these searches, and can do without them.
        self._settings = settings.model_copy(update={"patience": min(settings.patience, PATIENCE)})
        self._lock = threading.Lock()

    def latest(self) -> Survey | None:
        """Of the whole topic."""
        return next((s for s in reversed(self.ledger.record.all(Survey)) if s.whole), None)

    def survey(self, queries: list[str], whole: bool = False) -> Survey | None:
        queries = [query for query in dict.fromkeys(queries) if words(query)]
        with self._lock:
            if known := self._recorded(queries, whole):
                return known
            if not (queries and self._settings.sources):
                return None
            results = [self._search(query) for query in queries]
            answered = self._settings.sources
            survey = Survey(
                whole=whole,
                queries=queries,
                works=[work.model_dump() for work in merge([list(r.works) for r in results])],
                answered=list(answered),
                complete=set(answered) == set(self.named),
            )
            return self.ledger.append(survey)

    def _recorded(self, queries: list[str], whole: bool) -> Survey | None:
        """One with gaps holds for a resume. A rerun asks again."""
        record = self.ledger.record
        since = max((rerun.seq for rerun in record.all(Rerun)), default=0)
        same = (s for s in reversed(record.all(Survey)) if (s.queries, s.whole) == (queries, whole))
        return next((s for s in same if s.complete or s.seq > since), None)

    def _search(self, query: str) -> Found:
        """A service that does not answer is waited for once."""
        found = search(self._settings, query, EACH_QUERY)
        self._settings = self._settings.model_copy(update={"sources": list(found.answered)})
        for name, why in found.unreachable.items():
            log.warning("%s did not answer (%s), so ideas are judged without it.", name, why)
        return found


def works_in(survey: Survey | None) -> list[Work]:
    return [Work.model_validate(work) for work in survey.works] if survey else []
