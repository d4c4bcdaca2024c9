"""Finding the earlier idea that a new one only rewords."""

from collections.abc import Sequence

from labwright.ideas.embedder import Embedder
from labwright.ideas.models import MINILM
from labwright.literature.text import words

# The least cosine similarity of a paraphrase, for each model's weights: see benchmarks/gate.py.
THRESHOLDS = {MINILM: 0.9}


def paraphrased(embedder: Embedder, idea: str, earlier: Sequence[str]) -> int | None:
    """Its place in `earlier`. A model with no threshold finds only the same words."""
    if not earlier:
        return None
    similarities = embedder(earlier) @ embedder([idea])[0]
    threshold = THRESHOLDS.get(embedder.weights, 2)
    for place in map(int, (-similarities).argsort(kind="stable")):
        if words(idea) == words(earlier[place]) or similarities[place] >= threshold:
            return place
    return None
