"""Scores an image by its mean distance to the nearest training images, after PCA."""

import json
from pathlib import Path

import numpy as np

PARAMS = json.loads(Path("params.json").read_text())
model = {}


def embed(images):
    points = (images - model["mean"]) @ model["axes"]
    if PARAMS["normalise"]:
        points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
    return points


def fit(images, labels):
    model["mean"] = images.mean(axis=0)
    _, spread, axes = np.linalg.svd(images - model["mean"], full_matrices=False)
    kept = slice(PARAMS["components"])
    model["axes"] = axes[kept].T / (spread[kept] + 0.01 * spread[0]) ** PARAMS["whitening"]
    model["train"] = embed(images)


def novelty(images):
    distances = np.array(
        [np.linalg.norm(model["train"] - point, axis=1) for point in embed(images)]
    )
    return np.sort(distances, axis=1)[:, : PARAMS["neighbours"]].mean(axis=1)
