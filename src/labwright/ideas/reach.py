"""An idea's nearest prior work, and whether it is more than a local extension of that."""

from collections.abc import Sequence

import numpy as np

from labwright.ideas.embedder import Embedder
from labwright.ideas.papers import FEWEST, distinct, excerpts, length_of, text_of
from labwright.ledger.exploring import Neighbour, Reach
from labwright.literature.work import Work

NEAREST = 3


def nearest(embedder: Embedder, idea: str, papers: Sequence[Work]) -> tuple[Neighbour, ...]:
    if not (papers := distinct(papers)):
        return ()
    distances = 1 - embedder([text_of(work) for work in papers]) @ embedder([idea])[0]
    fields = set(Neighbour.model_fields)
    return tuple(
        Neighbour(**papers[place].model_dump(include=fields), distance=max(0, distances[place]))
        for place in distances.argsort(kind="stable")[:NEAREST]
    )


def reach_of(embedder: Embedder, idea: str, papers: Sequence[Work], complete: bool = True) -> Reach:
    """Distant only if it is further from every paper than any excerpt of one is from the others.

    Unless the search for `papers` was `complete`, the work that it extends may just be missing.
    """
    near, papers = nearest(embedder, idea, papers), distinct(papers)
    if len(papers) < FEWEST:
        return Reach(nearest=near)
    bar = max(gaps(embedder, papers, length_of([idea])))
    if near[0].distance <= bar:
        return Reach(label="local", nearest=near, bar=bar)
    return Reach(label="distant" if complete else "unmeasured", nearest=near, bar=bar)


def gaps(embedder: Embedder, papers: Sequence[Work], length: int) -> list[float]:
    """For each excerpt, its distance from the nearest paper that it is not from."""
    whole, found = embedder([text_of(work) for work in papers]), []
    for place, work in enumerate(papers):
        distances = np.delete(1 - embedder(excerpts(work, length)) @ whole.T, place, axis=1)
        found += distances.min(axis=1).tolist()
    return found
