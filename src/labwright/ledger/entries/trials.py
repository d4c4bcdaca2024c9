"""What was measured, and what the final split was opened for."""

from typing import Literal

from labwright.ledger.entries.base import Entry
from labwright.study.spec import Layout, Side
from labwright.trials.outcome import Curves, Split, Status, Twist

ARTEFACTS = "artefacts"
Purpose = Literal[
    "drafting", "search", "control", "ablation", "final", "replay", "screening", "followup", "probe"
]


class Trial(Entry):
    kind = "trial"
    purpose: Purpose
    program: str
    evaluator: str
    split: Split
    seed: int
    repeat: int
    """Tells apart deliberate repeats of one program on one seed."""
    status: Status
    reason: str | None
    mistake: bool
    metrics: dict[str, float]
    samples: dict[str, dict[str, str]]
    """For each metric, the blobs of its arrays."""
    reads_files: bool
    calls: list[str]
    blocks: bool = False
    """Whether its arrays hold blocks of a sequence's items."""
    timed: bool = False
    noticed: list[str] = []
    twist: Twist | None = None
    """How a probe spoilt it."""
    again: bool = False
    """Whether its batches and sequences were probed in a second sandbox too."""
    lapses: dict[str, str] = {}
    """The final-only conditions in which it failed, each with the reason."""
    saved: dict[str, str] = {}
    """The evaluator's artefacts: each path in the run folder with its file's hash."""
    curves: Curves
    self_reported: Curves
    logs: dict[Side, str]
    seconds: float
    sandbox: str
    machine: str | None = None
    """The Dask worker that ran it."""

    @property
    def ok(self) -> bool:
        return self.status == "ok"


class Opening(Entry):
    """The comparisons, frozen before the final split opens. With no seeds, it stays sealed."""

    kind = "opening"
    number: int
    """Its place among the openings of the campaign, or of its series."""
    earlier: int
    """Openings of the same data by unrelated campaigns on this machine."""
    alpha: float
    arms: dict[str, str]
    """The programs of `winner`, `baseline` and `control`."""
    ablations: dict[str, str]
    """For each change, the winner without it."""
    rivals: dict[str, str]
    """Competing baselines, by name."""
    seeds: list[int]
    layout: Layout
    key: str
    """The hash of all that was chosen. Another key needs another opening."""
    noise: float
    """The deviation of one paired difference, from the search."""
    target: float | None
    """The gain for which the seeds were planned."""
    power: float | None

    @property
    def programs(self) -> list[str]:
        return list(
            dict.fromkeys(p for g in (self.arms, self.ablations, self.rivals) for p in g.values())
        )
