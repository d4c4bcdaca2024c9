"""How many seeds a comparison needs."""

import math

from scipy.special import nctdtr

from labwright.stats.interval import t_critical

POWER = 0.9
MIN_SEEDS = 10


def power(gain: float, noise: float, seeds: int, alpha: float) -> float:
    """The chance that a paired t interval confirms a true gain. `noise` is of one difference."""
    shift = gain / noise * math.sqrt(seeds) if noise else math.inf
    critical = t_critical(alpha, seeds - 1)
    if shift > 10 * critical:  # Where SciPy's function can give NaN, the answer is plain.
        return 1.0
    miss = float(nctdtr(seeds - 1, shift, critical))
    return 1.0 if math.isnan(miss) else 1 - miss


def seeds_needed(gain: float | None, noise: float, alpha: float, most: int) -> int:
    """Never the bare minimum, since the noise is itself measured on few trials."""
    counts = range(min(MIN_SEEDS, most), most + 1)
    return next((n for n in counts if not gain or power(gain, noise, n, alpha) >= POWER), most)
