"""Moves centres and radii together by sequential quadratic programming, from several starts."""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

PARAMS = json.loads(Path("params.json").read_text())
RUNS = 3


def pack(count):
    best = optimise(shake(first_centres(count)))
    for _ in range(RUNS - 1):
        centres = best[:, :2] if PARAMS["restart"] == "from_best" else first_centres(count)
        best = max(best, optimise(shake(centres)), key=lambda circles: circles[:, 2].sum())
    return best


def first_centres(count):
    centres = np.random.random((count, 2))
    if PARAMS["start"] != "random":
        side = int(count**0.5)
        column, row = np.divmod(np.arange(side**2), side)
        shift = 0.4 * (row % 2 - 0.5) if PARAMS["start"] == "staggered" else 0
        centres[: side**2] = np.column_stack([column + 0.5 + shift, row + 0.5]) / side
    return centres


def shake(centres):
    return np.clip(centres + np.random.normal(0, PARAMS["jitter"], centres.shape), 0.02, 0.98)


def optimise(centres):
    count = len(centres)
    first, second = np.triu_indices(count, 1)
    pair = np.arange(len(first))
    walls = np.kron(np.eye(count), [[1, 0, -1], [0, 1, -1], [-1, 0, -1], [0, -1, -1]])
    offsets = np.tile([0, 0, 1, 1], count)

    def gaps(flat):
        circles = flat.reshape(count, 3)
        distance = np.linalg.norm(circles[first, :2] - circles[second, :2], axis=1)
        between = distance - circles[first, 2] - circles[second, 2]
        return np.concatenate([between, walls @ flat + offsets])

    def slopes(flat):
        circles = flat.reshape(count, 3)
        apart = circles[first, :2] - circles[second, :2]
        apart /= np.linalg.norm(apart, axis=1, keepdims=True) + 1e-12
        rows = np.zeros((len(pair), count, 3))
        rows[pair, first, :2], rows[pair, second, :2] = apart, -apart
        rows[pair, first, 2] = rows[pair, second, 2] = -1
        return np.vstack([rows.reshape(len(pair), -1), walls])

    costs = np.tile([0.0, 0.0, -1.0], count)
    found = minimize(
        lambda flat: (costs @ flat, costs),
        np.column_stack([centres, np.full(count, 0.02)]).ravel(),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * (3 * count),
        constraints={"type": "ineq", "fun": gaps, "jac": slopes},
        options={"maxiter": 100, "ftol": 1e-9},
    )
    return shrink_to_fit(np.clip(found.x, 0, 1).reshape(count, 3), first, second)


def shrink_to_fit(circles, first, second):
    """The optimiser ends a hair inside its constraints or outside, and the check is exact."""
    centres = circles[:, :2]
    radii = np.minimum(circles[:, 2], np.minimum(centres, 1 - centres).min(axis=1))
    distance = np.linalg.norm(centres[first] - centres[second], axis=1)
    scale = min(1, (distance / (radii[first] + radii[second] + 1e-15)).min())
    return np.column_stack([centres, np.maximum(radii * scale - 1e-13, 0)])
