"""Finding the earlier idea that a new one only rewords."""

import math
from collections.abc import Sequence

from labwright.ideas.embedder import Embedder
from labwright.ideas.models import MINILM
from labwright.ideas.wording import same_wording
from labwright.literature.text import words

# The least cosine similarity of a paraphrase, for each model's weights: see benchmarks/gate.py.
THRESHOLDS = {MINILM: 0.73}


def paraphrased(embedder: Embedder, idea: str, earlier: Sequence[str]) -> int | None:
    """Its place in `earlier`. It must be near in meaning and change no telling word.

    Dropping a distinct idea is worse than trying one twice, so a freer rewording gets through.
    A model with no threshold finds only the very same words.
    """
    if not earlier:
        return None
    similarities = embedder(earlier) @ embedder([idea])[0]
    threshold, own = THRESHOLDS.get(embedder.weights, math.inf), words(idea)
    for place in map(int, (-similarities).argsort(kind="stable")):
        text = earlier[place]
        if (similarities[place] >= threshold or own == words(text)) and same_wording(idea, text):
            return place
    return None
