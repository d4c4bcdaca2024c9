"""Texts as unit vectors."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from labwright.errors import InputError
from labwright.ideas import models
from labwright.ideas.models import DEFAULT_MODEL

if TYPE_CHECKING:
    from fastembed import TextEmbedding


Vectors = NDArray[np.float64]
LOADING = threading.Lock()  # fastembed's list of models is the process's.


class Embedder:
    """Loads its model when first asked, and embeds each text once. Threads may share it."""

    def __init__(self, model: str = DEFAULT_MODEL, tokens: int | None = None) -> None:
        """`tokens` cuts each text shorter than the model's tokenizer would."""
        self.model = model
        self.tokens = tokens
        self.lock = threading.Lock()
        self.known: dict[str, Vectors] = {}
        self.loaded: tuple[TextEmbedding, str] | None = None

    def load(self) -> "tuple[TextEmbedding, str]":
        """The model and its weights' hash. Raises `InputError` if it cannot be had."""
        with LOADING:
            if not self.loaded:
                if not self.model.strip():
                    raise InputError.at("embedding model", "", "none is named", models.REMEDY)
                folder = models.locate(self.model)
                self.loaded = (
                    models.load(self.model, folder, self.tokens),
                    models.fingerprint(folder),
                )
            return self.loaded

    @property
    def weights(self) -> str:
        return self.load()[1]

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """One row a text."""
        if not texts:
            return np.empty((0, 0))
        with self.lock:
            if new := [text for text in dict.fromkeys(texts) if text not in self.known]:
                # Singly, so that padding never makes a vector depend on its batch.
                readable = [text.encode(errors="replace").decode() for text in new]
                vectors = self.load()[0].embed(readable, batch_size=1)
                self.known.update(zip(new, (v.astype(np.float64) for v in vectors), strict=True))
            return np.stack([self.known[text] for text in texts])


@cache
def open_embedder(model: str = DEFAULT_MODEL) -> Embedder:
    """One for the whole process."""
    return Embedder(model)
