"""The baseline: a kernel smoother. The evaluator calls these functions by name."""

import json
from pathlib import Path

import numpy as np

PARAMS = json.loads(Path("params.json").read_text())
train = {}


def fit(x, y):
    train.update(x=x, y=y)


def predict(x):
    distance = np.abs(x[:, None] - train["x"]) / PARAMS["bandwidth"]
    energy = distance**2 / 2 if PARAMS["kernel"] == "gaussian" else distance
    weights = np.exp(energy.min(axis=1, keepdims=True) - energy)
    return weights @ train["y"] / weights.sum(axis=1)
