"""The gate's four measures, for ideas and for the retrieved human papers."""

from collections.abc import Sequence

import numpy as np

from labwright.ideas.breadth import breadth, is_narrow
from labwright.ideas.embedder import Embedder, Vectors
from labwright.ideas.keywords import coverage, recent_keywords, users
from labwright.ideas.papers import FEWEST, distinct, openings, text_of
from labwright.ideas.reach import NEAREST
from labwright.ledger.exploring import Measures, Profile
from labwright.literature.text import fold
from labwright.literature.work import Work

SEEDS = 5


def profile_of(
    embedder: Embedder, ideas: Sequence[str], papers: Sequence[Work], seeds: Sequence[Work] = ()
) -> Profile:
    """`papers` come best first. Without `seeds`, the first five, or half, are the seeds."""
    papers = distinct(papers)
    seeds = distinct(seeds) or papers[: min(SEEDS, len(papers) // 2)]
    seeded = {fold(work.title) for work in seeds}
    others = [work for work in papers if fold(work.title) not in seeded]
    field = distinct([*seeds, *papers])
    keywords, human = recent_keywords(field), openings(others, ideas)
    size = min(len(ideas), len(human)) or max(len(ideas), len(human))

    def measures(texts: Sequence[str], sources: Sequence[Work] = ()) -> Measures:
        if not texts:
            return Measures()
        return Measures(
            count=len(texts),
            breadth=breadth(embedder(texts)),
            distance=distance_from(embedder([text_of(work) for work in seeds]), embedder(texts)),
            coverage=coverage(keywords, texts, size),
            impact=impact(embedder, texts, sources, field),
        )

    return Profile(
        model=embedder.model,
        ideas=measures(ideas),
        papers=measures(human, others),
        seeds=len(seeds),
        keywords=tuple(keywords),
        missed=tuple(k for k, n in zip(keywords, users(keywords, ideas), strict=True) if not n),
        narrow=is_narrow(embedder, ideas, field),
    )


def distance_from(seeds: Vectors, vectors: Vectors) -> float | None:
    if not len(seeds):
        return None
    centroid = seeds.mean(axis=0)
    return float(1 - (vectors @ centroid).mean() / np.linalg.norm(centroid))


def impact(
    embedder: Embedder, texts: Sequence[str], sources: Sequence[Work], field: Sequence[Work]
) -> float | None:
    """`sources` are the papers that the texts are from, if they are."""
    counted = [work for work in field if work.citations is not None and work.year]
    if len(counted) < FEWEST:
        return None
    similarities = embedder(texts) @ embedder([text_of(work) for work in counted]).T
    # A paper is judged as an idea is: by its neighbours, and not by its own citations.
    places = {fold(work.title): place for place, work in enumerate(counted)}
    for row, work in enumerate(sources):
        if (own := places.get(fold(work.title))) is not None:
            similarities[row, own] = -np.inf
    near = (-similarities).argsort(axis=1, kind="stable")[:, :NEAREST]
    return float(citation_ranks(counted)[near].mean())


def citation_ranks(works: Sequence[Work]) -> Vectors:
    """From 0 to 1, by citations a year. Ties share a rank."""
    years = np.array([work.year for work in works], dtype=float)
    rates = np.array([work.citations for work in works], dtype=float) / (years.max() - years + 1)
    below, through = (np.sort(rates).searchsorted(rates, side) for side in ("left", "right"))
    return np.asarray((below + through - 1) / 2 / (len(works) - 1))
