"""What a campaign inherits from the earlier ones of its series."""

from pydantic import BaseModel

from labwright.ledger.entries.base import Entry
from labwright.ledger.entries.search import Arm
from labwright.study.spec import Params

SERIES_USD = 100


class Heritage(BaseModel):
    """What one arm found in the earlier campaigns of a series."""

    incumbent: str | None = None
    trials: int = 0
    tried: list[tuple[Params, float | None]] = []
    """The tuner's values, each with its gain over the baseline, or None if it failed."""


class Series(Entry):
    """What a campaign takes over from those before it. None of it depends on a final result."""

    kind = "series"
    id: str
    position: int = 1
    previous: str | None = None
    """The name of the run folder that it continues."""
    search: Heritage = Heritage()
    control: Heritage = Heritage()
    lineage: list[str] = []
    """The titles of the agents' ideas in the search's incumbent."""
    rules: list[str] = []
    """Those against which that incumbent was checked."""
    notebook: list[str] = []
    tested: dict[str, str] = {}
    """Winners that have met this baseline on this final split, each with that run's name."""
    openings: int = 0
    usd: float = 0
    usd_cap: float = SERIES_USD

    def arm(self, arm: Arm) -> Heritage:
        return self.search if arm == "search" else self.control
