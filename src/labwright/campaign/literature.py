"""Literature: the only records that the paper may cite, each with what the services said of it."""

import logging
from collections import Counter
from pathlib import Path
from typing import Any

from labwright.campaign.campaign import Campaign
from labwright.campaign.stage import Done, Stage
from labwright.facts.ideas import Ideas
from labwright.facts.text import counted
from labwright.ledger.outputs import Library, Selection, Source
from labwright.literature.bibliography import parse_bibliography
from labwright.literature.search import Found, rank_own, same_work, search
from labwright.literature.text import words
from labwright.literature.verify import Verification, verify
from labwright.literature.work import Work
from labwright.paper.references import as_source, key_for, method_works

log = logging.getLogger(__name__)

MOST_OWN = 30
EACH_QUERY = 8
MOST_QUERIES = 5


def look_up(campaign: Campaign, selection: Selection) -> Done[Library]:
    settings, queries = campaign.settings, queries_of(campaign, selection.winner)
    known = method_works()
    start = campaign.record.start
    for key, work in own_works(start.references, start.papers, " ".join(queries)):
        known[key_for(work, key, set(known))] = work
    checks = verify(settings.literature, known)
    sources = {key: as_source(work, checks[key]) for key, work in known.items()}
    searches = search_all(campaign, queries) if settings.has_writer else []
    for work in (work for found in searches for work in found.works):
        if work.authors and not any(same_work(work, other) for other in known.values()):
            known[key := key_for(work, "", set(known))] = work
            retrieved = Verification(status="verified", detail=f"It came from {work.source}.")
            sources[key] = as_source(work, retrieved)
    answered = sorted({str(name) for found in searches for name in found.answered})
    complete = bool(searches) and all(found.complete for found in searches)
    return Done(Library(sources=sources, searched=answered, complete=complete), *describe(sources))


def queries_of(campaign: Campaign, winner: str) -> list[str]:
    spec, ideas = campaign.record.spec, Ideas(campaign.record)
    titles = [*(idea.title for idea in reversed(ideas.ancestry(winner))), *ideas.inherited(winner)]
    return [query for query in (spec.title, spec.question, *titles) if words(query)][:MOST_QUERIES]


def own_works(references: str, papers: list[dict[str, Any]], topic: str) -> list[tuple[str, Work]]:
    """Of a whole library, those nearest to the topic. One that is listed twice counts once."""
    entries = list(parse_bibliography(references, Path("references.bib")).items())
    entries += [("", Work.model_validate(paper)) for paper in papers]
    if len(entries) > MOST_OWN:
        keys = {id(work): key for key, work in entries}
        ranked = rank_own(topic, (work for _, work in entries))[:MOST_OWN]
        entries = [(keys[id(work)], work) for work in ranked]
    kept: list[tuple[str, Work]] = []
    for key, work in entries:
        twin = next((n for n, (_, other) in enumerate(kept) if same_work(work, other)), None)
        if twin is None:
            kept.append((key, work))
        elif not kept[twin][1].abstract:  # A PDF gives its entry an abstract.
            kept[twin] = kept[twin][0], kept[twin][1].model_copy(update={"abstract": work.abstract})
    return kept


def search_all(campaign: Campaign, queries: list[str]) -> list[Found]:
    """A service that does not answer is waited for once."""
    settings, results = campaign.settings.literature, []
    for query in queries:
        if settings.sources:
            results.append(found := search(settings, query, EACH_QUERY))
            settings = settings.model_copy(update={"sources": list(found.answered)})
            for name, why in found.unreachable.items():
                log.warning("%s did not answer (%s). `rerun RUN literature` asks again.", name, why)
    return results


def describe(sources: dict[str, Source]) -> tuple[str, dict[str, float | None]]:
    for source in sources.values():
        if not source.citable:
            log.warning(
                "Not cited, as it is %s: %s. %s", source.status, source.title, source.detail
            )
    counts = Counter(source.status for source in sources.values())
    statuses = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    summary = f"{counted(len(sources), 'record')}: {statuses}"
    return summary, {"records": len(sources), **{str(k): n for k, n in counts.items()}}


LITERATURE = Stage(Library, look_up, lambda c: (c.settings.literature, c.settings.has_writer))
