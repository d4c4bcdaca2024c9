"""What a ledger can hold. A change here is a change of the stored format."""

from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict

from labwright.ledger.exploring import Profile, Reach
from labwright.ledger.outputs import Assessment, Experiment, Finalist, Finding, Sketch
from labwright.ledger.reviews import Reply, Report
from labwright.settings import Role, Settings
from labwright.study.spec import Layout, Params, Side, StudySpec
from labwright.trials.outcome import Curves, Split, Status, Twist

FORMAT = 1
SERIES_USD = 100
ARTEFACTS = "artefacts"

Arm = Literal["search", "control"]
Purpose = Literal[
    "drafting", "search", "control", "ablation", "final", "replay", "screening", "followup", "probe"
]
Asker = Literal["audit", "sceptic"]
Gate = Literal["study", "direction", "audit"]
Ending = Literal["completed", "screened", "waiting", "rejected", "failed", "interrupted"]
IdeaOutcome = Literal[
    "accepted",
    "failed",
    "rejected",
    "unchecked",
    "empty",
    "repeated",
    "no_idea",
    "unfinished",
    "disqualified",
    "behind",
]


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True)
    kind: ClassVar[str]
    # Columns of the row, set when it is written or read.
    seq: int = 0
    time: float = 0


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


class Candidate(Entry):
    kind = "candidate"
    arm: Arm
    seed: int
    """The campaign's seed, under which it was proposed."""
    number: int
    program: str
    params: Params
    cycle: int | None = None
    """The agents' cycle that made it, if they did."""


class Subject(Entry):
    """What `labwright ideas` was asked about. First in a ledger that has no campaign."""

    kind = "subject"
    title: str
    text: str
    """The study's question, or the outline."""


class Survey(Entry):
    """What the literature services gave, so that a resume sees the same."""

    kind = "survey"
    whole: bool
    """Whether it is of the whole topic, and not of one idea."""
    queries: list[str]
    works: list[dict[str, Any]]
    answered: list[str]
    complete: bool
    """Whether every named service answered every query."""


class Generation(Entry):
    """A pool's first ideas, numbered 0, or one round of variants."""

    kind = "generation"
    seed: int
    number: int
    sketches: list[Sketch]
    """The new ideas, duplicates among them."""
    assessments: dict[int, Assessment]
    """Of the new ideas that were kept, and of their parents again."""
    chosen: list[int]
    """In order of choice: for promise, and for distance from those before."""
    reframed: bool = False
    """Whether it was sent back as narrow, and has more ideas for that."""


class Pool(Entry):
    """The ideas that were written up, in the order in which they are tried. The last one holds."""

    kind = "pool"
    seed: int
    generation: int
    finalists: list[Finalist]
    profile: Profile | None
    """Of all the generations' ideas but the duplicates."""
    unmeasured: list[str]
    """What the gate could not measure, and why, in sentences."""
    cut_short: str | None = None
    """What ended the evolution before its last generation."""
    imported: bool = False
    """Whether the ideas, their assessments and their methodologies came from `ideas.source`."""


class Cycle(Entry):
    """A worker's start on one idea."""

    kind = "cycle"
    seed: int
    number: int
    worker: int
    parent: str
    other: str | None
    """A second program, whose gain is to be combined with the parent's."""
    request: int | None = None
    """The row of the test that a person asked for, if the cycle is that test."""
    finalist: int | None = None
    """The number of the pool's idea, if the cycle adds one of its components."""
    component: int = 0
    """That component's place in the methodology, from 0."""
    lean: bool = False
    """Whether one answer gives the idea with its edit, and only a gain is checked."""


class Idea(Entry):
    """How a cycle ended."""

    kind = "idea"
    seed: int
    cycle: int
    title: str
    hypothesis: str
    outcome: IdeaOutcome
    reason: str
    notes: str
    programs: list[str]
    """Those that may win: the checked program, then its tuned forms."""
    rules: int = 0
    """How many rules there were when it was checked."""
    reach: Reach = Reach()
    duplicates: int = 0
    """Proposals in this cycle that only reworded a tested idea, and were sent back unbuilt."""
    kept: bool | None = None
    """For an accepted component: whether it gained beyond the noise. If not, it cannot win."""
    behind: str | None = None
    """A lean cycle's program that did not beat its parent. It is unchecked, and cannot win."""


class Dismissal(Entry):
    """A program that was accepted, and may not win. If `disqualified`, nor may its descendants."""

    kind = "dismissal"
    program: str
    outcome: IdeaOutcome
    reason: str


class Turn(Entry):
    """One run of an agent. `key` names its place in the campaign, so it is paid for once."""

    kind = "turn"
    key: str
    role: Role
    agent: str
    model: str | None
    status: Literal["answered", "malformed", "unfinished"]
    error: str | None
    answer: dict[str, Any] | None
    workspace: str
    """The tree that it left."""
    texts: dict[str, str]
    """The blobs of its `prompt`, `transcript`, `diff` and `reply`."""
    cost_usd: float
    seconds: float


class Call(Entry):
    """One call to a model."""

    kind = "call"
    turn: str
    model: str
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost_usd: float | None
    """None when the model has no price."""
    estimated: bool
    """Whether the tokens were reckoned from bytes, because the provider gave no count."""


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


class Draft(Entry):
    """The writer's text, with facts by name. If it is empty, the template writes the paper."""

    kind = "draft"
    edition: str
    """The hash of what it was written from. Other evidence needs another first draft."""
    round: int
    name: str = ""
    """What it calls the winner."""
    text: str = ""
    review: int | None = None
    """The row of the review that it answers."""
    replies: list[Reply] = []


class Critique(Entry):
    """What an audit or a review leaves to do: another draft, or if `final`, marking the paper."""

    kind = "critique"
    edition: str
    findings: list[Finding]
    experiments: list[Experiment] = []
    final: bool
    review: int | None = None
    """The row of the review that the draft is to answer."""
    withdraw: bool = False
    """Whether to go back instead to the draft that was reviewed."""


class Refereeing(Entry):
    """The agents' review of an audited draft."""

    kind = "refereeing"
    edition: str
    head: str
    """The ledger's head after that draft's audit. The referees saw nothing later."""
    report: Report
    unrevised: str | None
    """Why the writer is not to answer it."""


class FollowUp(Entry):
    """An experiment that an agent asked for. With no trials, it is a limitation."""

    kind = "followup"
    question: str
    arm: str
    changes: Params
    trials: list[int]
    """The changed program's first, then the unchanged one's."""
    by: Asker = "audit"


class Rerun(Entry):
    kind = "rerun"
    step: str
    reopen: bool = False
    """Whether the user allowed another opening of the final split."""
    flow_run: str | None = None
    """The flow run that asked, which must not ask again when it is restarted."""


class Wait(Entry):
    """A question at which a supervised campaign stopped."""

    kind = "wait"
    gate: Gate
    subject: str
    """The hash of what is to be decided. An answer holds only for this."""
    question: str
    options: list[str]
    """The programs to choose among, as the question numbers them."""
    flow_run: str | None
    """The Prefect flow run that is suspended for it."""


class Decision(Entry):
    kind = "decision"
    id: str
    by: str
    gate: Gate | Literal["promotion"]
    """A promotion from a screen also approves the study."""
    subject: str
    approved: bool
    choice: str | None = None
    note: str = ""


class Guidance(Entry):
    """What a person told the agents during the search."""

    kind = "guidance"
    id: str
    by: str
    form: Literal["hint", "rule", "test"]
    text: str


class End(Entry):
    """How a command left the campaign."""

    kind = "end"
    status: Ending
    reason: str | None
    files: dict[str, str]


KINDS: dict[str, type[Entry]] = {entry.kind: entry for entry in Entry.__subclasses__()}
