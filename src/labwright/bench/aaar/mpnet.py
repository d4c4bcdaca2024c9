"""all-mpnet-base-v2 in NumPy, since PyTorch would add gigabytes for this one measure."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from fastembed.common.preprocessor_utils import load_tokenizer
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.special import ndtr, softmax
from threadpoolctl import threadpool_limits

from labwright.ideas.embedder import Vectors
from labwright.ideas.models import MPNET, download

States = NDArray[np.float32]

WEIGHTS = "model.safetensors"
FILES = ("tokenizer_config.json", "tokenizer.json", "special_tokens_map.json", WEIGHTS)
# Those of the one revision that is fetched.
LAYERS, HEADS, TOKENS, FIRST_POSITION, EPSILON = 12, 12, 384, 2, 1e-5
# An offset between two tokens has its own bias up to 8. Beyond, each factor of √2 shares one.
OFFSETS = np.array([*range(9), *(8 * 2 ** (step / 2) for step in range(1, 8))])


class Mpnet:
    def __init__(self) -> None:
        folder = download(MPNET, FILES, "connect to Hugging Face once, to fetch its 440 MB")
        self.weights = load_file(folder / WEIGHTS)
        self.tokenizer = load_tokenizer(folder)[0]
        self.tokenizer.enable_truncation(TOKENS)
        self.vector = cache(self._vector)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        with threadpool_limits(1):  # On a busy machine, threads would mostly wait for each other.
            return np.stack([self.vector(text) for text in texts])

    def _vector(self, text: str) -> Vectors:
        tokens = self.tokenizer.encode(text.strip().encode(errors="replace").decode()).ids
        places = np.arange(len(tokens))
        words = self.weights["embeddings.word_embeddings.weight"][tokens]
        positions = self.weights["embeddings.position_embeddings.weight"][places + FIRST_POSITION]
        states = self._normed("embeddings", words + positions)
        bias = self._bias(places[None, :] - places[:, None])
        for number in range(LAYERS):
            states = self._layer(f"encoder.layer.{number}", states, bias)
        mean = states.mean(axis=0, dtype=np.float64)
        return np.asarray(mean / np.linalg.norm(mean))

    def _bias(self, offsets: NDArray[np.int64]) -> States:
        buckets = np.searchsorted(OFFSETS, abs(offsets), "right") - 1 + len(OFFSETS) * (offsets > 0)
        table = self.weights["encoder.relative_attention_bias.weight"]
        return np.moveaxis(table[buckets], -1, 0)

    def _layer(self, name: str, states: States, bias: States) -> States:
        queries, keys, values = (
            self._linear(f"{name}.attention.attn.{part}", states)
            .reshape(len(states), HEADS, -1)
            .swapaxes(0, 1)
            for part in "qkv"
        )
        attention = softmax(queries @ keys.mT / keys.shape[-1] ** 0.5 + bias, axis=-1)
        heard = (attention @ values).swapaxes(0, 1).reshape(states.shape)
        states = states + self._linear(f"{name}.attention.attn.o", heard)
        states = self._normed(f"{name}.attention", states)
        wide = self._linear(f"{name}.intermediate.dense", states)
        states = states + self._linear(f"{name}.output.dense", wide * ndtr(wide))
        return self._normed(f"{name}.output", states)

    def _linear(self, name: str, states: States) -> States:
        return np.asarray(states @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"])

    def _normed(self, name: str, states: States) -> States:
        scale, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        centred = states - states.mean(axis=-1, keepdims=True)
        spread = np.sqrt(states.var(axis=-1, keepdims=True) + EPSILON)
        return np.asarray(centred / spread * scale + shift)
