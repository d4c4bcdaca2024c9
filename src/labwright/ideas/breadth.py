"""How widely ideas spread, and whether that is narrow for their field."""

from collections.abc import Sequence

import numpy as np

from labwright.ideas.embedder import Embedder, Vectors
from labwright.ideas.papers import FEWEST, distinct, text_of
from labwright.literature.work import Work

DRAWS = 1000
RARE = 0.05
FEWEST_IDEAS = 3


def breadth(vectors: Vectors) -> float | None:
    """The mean cosine distance over pairs, from the unit vectors' sum and so in linear time."""
    if (count := len(vectors)) < 2:
        return None
    total = vectors.sum(axis=0)
    return max(0.0, 1 - float(total @ total - count) / (count * (count - 1)))


def is_narrow(embedder: Embedder, ideas: Sequence[str], papers: Sequence[Work]) -> bool:
    """Whether the ideas are closer together than 95% of equally large draws of the papers."""
    papers = distinct(papers)
    if len(ideas) < FEWEST_IDEAS or len(papers) < FEWEST:
        return False
    human = embedder([text_of(work) for work in papers])
    # At most half, or the draws would all be alike.
    size = min(len(ideas), max(FEWEST_IDEAS, len(papers) // 2))
    random = np.random.default_rng(0)
    draws = [breadth(random.choice(human, size, replace=False)) or 0 for _ in range(DRAWS)]
    return (breadth(embedder(ideas)) or 0) < float(np.quantile(draws, RARE))
