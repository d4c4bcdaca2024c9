"""The gate's four measures, for ideas and for the retrieved human papers."""

from collections.abc import Sequence

import numpy as np

from labwright.ideas.breadth import breadth, is_narrow
from labwright.ideas.embedder import Embedder, Vectors
from labwright.ideas.keywords import coverage, recent_keywords, users
from labwright.ideas.papers import FEWEST, distinct, text_of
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
    keywords, human = recent_keywords(field), [text_of(work) for work in others]
    size = min(len(ideas), len(human)) or max(len(ideas), len(human))

    def measures(texts: Sequence[str]) -> Measures:
        if not texts:
            return Measures()
        return Measures(
            count=len(texts),
            breadth=breadth(embedder(texts)),
            distance=distance_from(embedder([text_of(work) for work in seeds]), embedder(texts)),
            coverage=coverage(keywords, texts, size),
            impact=impact(embedder, texts, field),
        )

    return Profile(
        model=embedder.model,
        ideas=measures(ideas),
        papers=measures(human),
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


def impact(embedder: Embedder, texts: Sequence[str], field: Sequence[Work]) -> float | None:
    counted = [work for work in field if work.citations is not None and work.year]
    if len(counted) < FEWEST:
        return None
    cited = [text_of(work) for work in counted]
    similarities = embedder(texts) @ embedder(cited).T
    # A paper is judged as an idea is: by its neighbours, and not by its own citations.
    similarities[np.equal.outer(np.array(texts, object), np.array(cited, object))] = -np.inf
    near = (-similarities).argsort(axis=1, kind="stable")[:, :NEAREST]
    return float(citation_ranks(counted)[near].mean())


def citation_ranks(works: Sequence[Work]) -> Vectors:
    """From 0 to 1, by citations a year. Ties share a rank."""
    years = np.array([work.year for work in works], dtype=float)
    rates = np.array([work.citations for work in works], dtype=float) / (years.max() - years + 1)
    below, through = (np.sort(rates).searchsorted(rates, side) for side in ("left", "right"))
    return np.asarray((below + through - 1) / 2 / (len(works) - 1))
