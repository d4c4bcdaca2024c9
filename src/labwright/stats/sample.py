"""One program's scores over seeds, and the paired difference of two."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from labwright.study.spec import Layout

Floats = NDArray[np.float64]
Ids = NDArray[np.uint64]
Basis = Literal["scalar", "items", "resamples"]


@dataclass(frozen=True)
class Sample:
    """Each list has one element a seed."""

    means: Floats
    basis: Basis = "scalar"
    rows: list[Floats] = field(default_factory=list)
    """A score an item, or the metric on each resample of the items."""
    marks: list[Ids] = field(default_factory=list)
    """With `resamples`, a fingerprint of the answer to each item."""
    layout: Layout = "fixed"

    @property
    def items(self) -> int:
        return max(map(len, self.marks or self.rows), default=0)

    def minus(self, other: "Sample") -> "Sample":
        # A difference in the last bits is rounding, not a gain.
        means = self.means - other.means
        means[np.abs(means) <= 1e-12 * np.abs(other.means)] = 0
        shapes = [(sample.basis, list(map(len, sample.rows))) for sample in (self, other)]
        if shapes[0] != shapes[1]:
            return Sample(means)
        rows = [mine - theirs for mine, theirs in zip(self.rows, other.rows, strict=True)]
        return Sample(means, self.basis, rows, self.marks, self.layout)
