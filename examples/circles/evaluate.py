"""The sum of radii of a packing whose validity is checked in exact arithmetic."""

from fractions import Fraction
from itertools import combinations

import numpy as np

COUNT = 26


def evaluate(trial):
    packing = np.asarray(trial.call("pack", COUNT))
    if packing.shape != (COUNT, 3) or packing.dtype.kind not in "fiu":
        trial.reject(f"pack() must return {COUNT} rows of the numbers x, y and radius")
    # Every float is a fraction, so these comparisons leave no slack to exploit.
    circles = [tuple(map(Fraction, row)) for row in packing.astype(float).tolist()]
    for index, (x, y, r) in enumerate(circles):
        if r < 0 or min(x, y, 1 - x, 1 - y) < r:
            trial.reject(f"circle {index} has a negative radius or leaves the square")
    for (i, (x, y, r)), (j, (u, v, s)) in combinations(enumerate(circles), 2):
        if (x - u) ** 2 + (y - v) ** 2 < (r + s) ** 2:
            trial.reject(f"circles {i} and {j} overlap")
    return {"sum_of_radii": float(sum(r for _, _, r in circles))}
