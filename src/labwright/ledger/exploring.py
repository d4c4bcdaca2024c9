"""What the exploration gate measured, as ledger entries hold it. Distances are cosine distances."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Neighbour(Value):
    """A published work that is near an idea. Others wrote its text, so escape it."""

    title: str
    year: int | None = None
    doi: str | None = None
    arxiv: str | None = None
    citations: int | None = None
    distance: float


class Reach(Value):
    """How far an idea is from the retrieved papers. `Reach()` is that of an unmeasured idea."""

    label: Literal["unmeasured", "local", "distant"] = "unmeasured"
    nearest: tuple[Neighbour, ...] = ()
    """Nearest first."""
    bar: float | None = None
    """The distance from its nearest work that a distant idea exceeds."""

    @property
    def local(self) -> bool:
        """Whether it may be called no more than a local extension."""
        return self.label != "distant"


class Measures(Value):
    """Of a set of ideas, or of papers. A measure is None where too little was known."""

    count: int = 0
    breadth: float | None = None
    """The mean distance between two of them."""
    distance: float | None = None
    """Their mean distance from the seed papers' centroid."""
    coverage: float | None = None
    """The share of recent work's keywords that they use, for sets of equal size."""
    impact: float | None = None
    """Their nearest papers' mean rank by citations a year, from 0 to 1."""


class Profile(Value):
    model: str
    """The embedding model. Another model's values cannot be compared with these."""
    ideas: Measures
    papers: Measures
    """Of the retrieved papers that are not seeds."""
    seeds: int = 0
    keywords: tuple[str, ...] = ()
    """Those that recent papers share, commonest first."""
    missed: tuple[str, ...] = ()
    """The keywords that no idea uses: directions for reframing."""
    narrow: bool = False
    """Whether the ideas are closer together than nearly any as many of the papers."""
