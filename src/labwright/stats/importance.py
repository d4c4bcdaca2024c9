"""How much each knob explains of the candidates' ranking."""

import numpy as np

from labwright.stats.sample import Floats
from labwright.study.spec import Knob, Params

SPARE_CANDIDATES = 10


def importance(
    knobs: dict[str, Knob], params: list[Params], scores: list[float]
) -> dict[str, float]:
    """The adjusted R² that an additive model of the ranks loses without each knob.

    Ranks, so that one diverged run cannot decide it. Empty when there are too few candidates.
    """
    columns = {name: terms(knob, [p[name] for p in params]) for name, knob in knobs.items()}
    if len(scores) < sum(map(len, columns.values())) + SPARE_CANDIDATES or not np.ptp(scores):
        return {}
    ordered = np.sort(scores)
    ranks = (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / 2

    def unexplained(without: str | None) -> float:
        kept = [term for name in columns if name != without for term in columns[name]]
        design = np.column_stack([np.ones(len(ranks)), *kept])
        weights, _, rank, _ = np.linalg.lstsq(design, ranks)
        error = np.sum((ranks - design @ weights) ** 2) / (len(ranks) - rank)
        return float(error / ranks.var(ddof=1))

    whole = unexplained(None)
    losses = {name: round(min(1, max(0, unexplained(name) - whole)), 6) for name in knobs}
    return dict(sorted(losses.items(), key=lambda pair: -pair[1]))


def terms(knob: Knob, values: list[object]) -> list[Floats]:
    if knob.choices is not None:
        return [np.array([v == choice for v in values], float) for choice in knob.choices[1:]]
    position = np.array([knob.position(value) for value in values])
    return [position, position**2]
