"""One program's scores over seeds, and the paired difference of two."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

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
    ids: list[Ids] = field(default_factory=list)
    """With `items`, which item each score is of. With `resamples`, a mark of each item's answer."""
    fixed: bool = True
    """Whether seeds share their items. Regenerated items vary with the seed alone."""

    @property
    def items(self) -> int:
        """The number of items that the scores rest on, at the least."""
        return max(map(len, self.ids), default=0)

    def minus(self, other: "Sample") -> "Sample":
        # A difference in the last bits is rounding, not a gain.
        means = self.means - other.means
        means[np.abs(means) <= 1e-12 * np.abs(other.means)] = 0
        shapes = [(sample.basis, list(map(len, sample.rows))) for sample in (self, other)]
        if shapes[0] != shapes[1]:
            return Sample(means)
        rows = [mine - theirs for mine, theirs in zip(self.rows, other.rows, strict=True)]
        return Sample(means, self.basis, rows, self.ids, self.fixed)
