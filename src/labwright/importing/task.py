"""Another system's task, in the terms that all the formats share."""

from dataclasses import dataclass, field
from pathlib import Path

from labwright.study.guarantees import Guarantee
from labwright.study.tree import Files

COMBINED = "combined_score"
SEEDED = ["python", "{wrapper}/seeded.py", "{seed}"]


@dataclass(frozen=True)
class Call:
    """How `runner.py` runs it. Paths are within a new folder, where `task` is the working one."""

    command: list[str]
    outputs: list[str]
    results: str = "results"
    """Where the command leaves its outputs."""
    place: str = "program"
    """Where the program's files go."""
    copies: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PeerTask:
    system: str
    folder: Path
    program: Files
    entry: str
    """The program's first file."""
    editable: list[str]
    fixed: Files
    """The evaluator and all that goes with it."""
    evaluator: str | None
    """None if the program scores itself."""
    call: Call
    background: str = ""
    rules: list[str] = field(default_factory=list)
    seconds: float = 600

    @property
    def lacks(self) -> list[Guarantee]:
        return [
            "separate_evaluator" if self.evaluator else "independent_score",
            "sealed_split",
            "seed",
        ]
