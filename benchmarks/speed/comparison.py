"""What was seen of one search, by either system."""

from dataclasses import dataclass

from figure import Figure
from rig import pace


@dataclass(frozen=True)
class Search:
    name: str
    ends: list[float]
    """When each candidate was done."""
    calls: float
    """To the model, for each candidate."""
    seconds: float
    """Of the whole command, which also waits for tracking that has fallen behind."""

    def each(self, count=None):
        """Milliseconds a candidate, without the first tenth, in which libraries load."""
        ends = self.ends[:count]
        return pace(ends[len(ends) // 10 :])

    @property
    def whole(self):
        return 1000 * self.seconds / len(self.ends)

    def details(self):
        yield Figure(f"{self.name}: the whole command over its candidates", self.whole, "ms")
        yield Figure(f"{self.name}: model calls a candidate", self.calls)
        if self.calls > 1:
            yield Figure(f"{self.name}: time over model calls", self.each() / self.calls, "ms")


def compare(problem, ours, theirs):
    count = len(ours.ends)
    what, rival = f"{problem}, {count:,} candidates, {ours.name}: a candidate", theirs.each(count)
    yield Figure(what, ours.each(), "ms", rival / 2)
    yield from ours.details()
    yield Figure(f"{theirs.name}: a candidate, up to number {count:,}", rival, "ms")
