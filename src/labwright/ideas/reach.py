"""An idea's nearest prior work, and whether it is more than a local extension of that."""

from collections.abc import Sequence

import numpy as np

from labwright.ideas.embedder import Embedder
from labwright.ideas.papers import FEWEST, distinct, text_of
from labwright.ledger.exploring import Neighbour, Reach
from labwright.literature.work import Work

NEAREST = 3
UNUSUAL = 0.9


def nearest(
    embedder: Embedder, idea: str, papers: Sequence[Work], count: int = NEAREST
) -> tuple[Neighbour, ...]:
    if not (papers := distinct(papers)):
        return ()
    distances = 1 - embedder([text_of(work) for work in papers]) @ embedder([idea])[0]
    fields = set(Neighbour.model_fields)
    return tuple(
        Neighbour(**papers[place].model_dump(include=fields), distance=max(0, distances[place]))
        for place in distances.argsort(kind="stable")[:count]
    )


def reach_of(
    embedder: Embedder | None, idea: str, papers: Sequence[Work], complete: bool = True
) -> Reach:
    """Distant only if it is further from every paper than 90% of them are from their nearest.

    Unless the search for `papers` was `complete`, the work that it extends may just be missing.
    """
    if embedder is None:
        return Reach()
    near, papers = nearest(embedder, idea, papers), distinct(papers)
    if len(papers) < FEWEST:
        return Reach(nearest=near)
    human = embedder([text_of(work) for work in papers])
    between = 1 - human @ human.T
    np.fill_diagonal(between, np.inf)
    bar = float(np.quantile(between.min(axis=1), UNUSUAL, method="higher"))
    if near[0].distance <= bar:
        return Reach(label="local", nearest=near, bar=bar)
    return Reach(label="distant" if complete else "unmeasured", nearest=near, bar=bar)
