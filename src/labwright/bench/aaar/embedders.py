"""The two models by which the benchmark measures similarity."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from labwright.bench.aaar.metrics import Embed
from labwright.errors import InputError, require_extra
from labwright.home import downloads
from labwright.ideas.embedder import DEFAULT_MODEL, Embedder, Vectors

MPNET = "sentence-transformers/all-mpnet-base-v2"
MPNET_REVISION = "e8c3b32edf5434bc2275fc9bab85f82640a19130"
# Where sentence-transformers cuts all-MiniLM-L6-v2's input. Its tokenizer alone would take 512.
MINILM_TOKENS = 256


def for_diversity() -> Embed:
    return loaded(Embedder(DEFAULT_MODEL, MINILM_TOKENS))


def for_similarity(instead: str | None) -> Embed:
    """`instead` names an ONNX model, which needs no PyTorch."""
    return loaded(Embedder(instead)) if instead else mpnet()


def loaded(embedder: Embedder) -> Embed:
    """At once, so that a model which cannot be had is refused before any money is spent."""
    embedder.load()
    return embedder


def mpnet() -> Embed:
    require_extra("sentence_transformers", "aaar")
    from sentence_transformers import SentenceTransformer

    try:
        store = str(downloads("models"))
        model = SentenceTransformer(MPNET, revision=MPNET_REVISION, cache_folder=store)
    except Exception as error:  # Those of the hub and of its HTTP client share no other base.
        remedy = "connect to Hugging Face once, or name another model with --embedder"
        raise InputError.at(
            MPNET, "", f"it could not be loaded ({error!s:.200})", remedy
        ) from error

    @cache
    def encode(texts: tuple[str, ...]) -> Vectors:
        readable = [text.encode(errors="replace").decode() for text in texts]
        vectors = model.encode(readable, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float64)

    def embed(texts: Sequence[str]) -> Vectors:
        return encode(tuple(texts))

    return embed
