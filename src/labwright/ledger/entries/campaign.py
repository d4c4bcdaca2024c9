"""A campaign's course: how it began, under what settings, its steps and its end."""

from typing import Any, Literal

from labwright.ledger.entries.base import FORMAT, Entry
from labwright.settings import Settings
from labwright.study.spec import Side, StudySpec

Ending = Literal["completed", "screened", "waiting", "rejected", "failed", "interrupted"]


class Start(Entry):
    """The campaign and its frozen study. Always first."""

    kind = "start"
    format: int = FORMAT
    id: str
    version: str
    folder: str
    spec: StudySpec
    baseline: str
    evaluator: str
    data: dict[str, str]
    requirements: dict[Side, list[str]]
    references: str
    papers: list[dict[str, Any]]
    """What the PDFs in the study's `references` folder say of themselves."""
    salt: str
    rivals: dict[str, str]
    """The competing baselines that the study supplies."""
    prompts: dict[str, str]
    original: str | None = None
    """The repository that the baseline was made from."""

    @property
    def sealed(self) -> str:
        """What openings are counted by."""
        return self.data.get("final", self.evaluator)


class Setup(Entry):
    """The settings and tools in force from here on."""

    kind = "setup"
    settings: Settings
    sandbox: str
    python: str
    version: str


class Packages(Entry):
    """The installed versions with which the trials from here on ran."""

    kind = "packages"
    versions: dict[Side, dict[str, str]]


class Files(Entry):
    """A tree: each path with the hash of its blob."""

    kind = "files"
    hash: str
    files: dict[str, str]


class Step(Entry):
    """A finished step. `key` names everything that it depended on."""

    kind = "step"
    name: str
    key: str
    output: dict[str, Any]
    metrics: dict[str, float]
    files: dict[str, str]
    """What it wrote in the run folder: each path with the hash of its blob."""
    summary: str
    seconds: float
    cost_usd: float = 0


class Rerun(Entry):
    kind = "rerun"
    step: str
    reopen: bool = False
    """Whether the user allowed another opening of the final split."""
    flow_run: str | None = None
    """The flow run that asked, which must not ask again when it is restarted."""


class End(Entry):
    """How a command left the campaign."""

    kind = "end"
    status: Ending
    reason: str | None
    files: dict[str, str]
