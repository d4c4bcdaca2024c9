"""What each step returns. These too are part of the stored format."""

from statistics import fmean
from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from labwright.ledger.exploring import Neighbour, Profile, Reach
from labwright.ledger.opinions import StageScores
from labwright.study.spec import Layout


class Output(BaseModel):
    step: ClassVar[str]


class Loophole(BaseModel):
    how: str
    rule: str


class Qualification(Output):
    step = "drafting"
    trials: list[int]
    """The baseline on each seed."""
    repeats: list[int]
    """The baseline on its first seed again."""
    incumbents: dict[str, list[int]] = {}
    """In a series, each arm's incumbent on the baseline's seeds."""
    layout: Layout
    detectable: float
    """Roughly the least gain that the final evaluation could confirm."""
    warning: str | None
    weaknesses: list[str] = []
    """What the attacks on the study showed, short of refusing it."""
    loopholes: list[Loophole] = []
    trial_seconds: float
    estimated_trials: int
    estimated_seconds: float


class Sketch(BaseModel):
    """An idea of a pool, in a model's words."""

    number: int
    parent: int | None = None
    """The idea of which it is a variant."""
    title: str
    hypothesis: str
    approach: str
    keywords: str
    duplicate_of: int | None = None
    """The idea that it only rewords. Then it was dropped, and has no assessment."""
    by_opinion: bool = False
    """Whether it was the assessor that called it a duplicate, and not the gate's filter."""


class Assessment(BaseModel):
    """A model's opinion, from 1 to 10, and no measurement."""

    critique: str
    coherence: int
    credibility: int
    verifiability: int
    novelty: int
    alignment: int

    @property
    def scores(self) -> dict[str, int]:
        return self.model_dump(exclude={"critique"})

    @property
    def promise(self) -> float:
        return fmean(self.scores.values())


class Novelty(BaseModel):
    """A model's comparison of an idea with the nearest work that was retrieved."""

    work: Neighbour
    overlap: Literal["same", "adapted", "different"]
    difference: str


class Component(BaseModel):
    title: str
    hypothesis: str
    plan: str
    rubric: list[str]


class Methodology(BaseModel):
    equations: list[str]
    steps: list[str]
    components: list[Component]


class Finalist(Sketch):
    """An idea that was chosen and written up."""

    assessment: Assessment
    reach: Reach = Reach()
    novelty: Novelty | None = None
    methodology: Methodology


class Exploration(Output):
    step = "exploration"
    winner: str
    """The search's own choice."""
    control: str
    directions: list[str]
    """The programs that a person may choose among, with the search's choice first."""
    candidates: list[int]
    trials: list[int]
    cut_short: str | None
    """What ended the search before its trials were spent."""
    profile: Profile | None = None
    """Of the ideas that the agents' cycles took up. A pool has a profile of its own."""
    unmeasured: list[str] = []
    """What the exploration gate could not measure, and why, in sentences."""


class Selection(Output):
    step = "selection"
    winner: str
    control: str


class Screening(Output):
    step = "screening"
    trials: list[int]


class Ablations(Output):
    step = "ablation"
    variants: dict[str, str]
    """For each change, the winner without it."""
    skipped: list[str]
    rivals: dict[str, str]
    """Competing baselines, by name."""
    trials: list[int]
    missing: dict[str, str] = Field(default_factory=dict)
    """Experiments that the ablation agent holds to be needed and no program can be, with why."""


class FinalEvaluation(Output):
    step = "final_evaluation"
    opening: int
    verdicts: dict[str, str]


class Luck(BaseModel):
    first: float
    """The best score that any candidate had in its first trial."""
    first_gain: float
    later_gain: float
    """That candidate's gain over the baseline on other search seeds."""
    trials: list[int]

    @property
    def size(self) -> float:
        return self.first_gain - self.later_gain


class Value(BaseModel):
    meaning: str
    value: float


class Script(BaseModel):
    """What came of one analysis script when the harness ran it."""

    name: str
    values: list[Value]
    figures: dict[str, str]
    """Each figure's path in the run folder, with its caption."""
    trials: list[int]


class Analysis(Output):
    step = "analysis"
    importance: dict[str, float]
    failures: dict[str, int]
    luck: Luck | None
    search_gain: float | None
    optimism: float | None
    """The winner's gain in the search, less its gain on the final split."""
    scripts: list[Script] = []


class Replays(Output):
    step = "replay"
    repeats: dict[int, list[int]]
    """For each trial that was run again, the trials that repeat it."""


class Source(BaseModel):
    """A work that the paper may cite, in plain text, and what the services said of it."""

    title: str
    authors: str
    label: str
    """As in Lillicrap et al.(2016), for styles that cite by author and year."""
    venue: str
    abstract: str
    origin: str
    """`methods` for Labwright's own, `bib` or `pdf` for the study's, or a service's name."""
    status: Literal["verified", "mismatched", "not found", "unchecked"]
    detail: str

    @property
    def citable(self) -> bool:
        return self.status in ("verified", "unchecked")


class Library(Output):
    step = "literature"
    sources: dict[str, Source]
    searched: list[str]
    complete: bool
    """Whether related work was searched for, and every service answered."""


class Manuscript(Output):
    step = "writing"
    head: str
    """The ledger's head as the paper prints it."""
    folder: str
    pdf: bool
    pages: int | None
    """Of the main text."""
    by_agent: bool
    claims: int


class Finding(BaseModel):
    kind: str
    severity: Literal["error", "warning"] = "error"
    file: str
    line: int | None = None
    message: str
    quote: str | None = None
    """The words that an agent objects to. A finding by code has none."""

    @property
    def in_brief(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.severity}: {self.message}"


class Experiment(BaseModel):
    question: str
    arm: Literal["winner", "baseline"] = "winner"
    changes: dict[str, bool | int | float | str] = {}
    """Other values for its params.json. With none, the harness cannot run it."""


class Edits(BaseModel):
    file: str
    added: float
    """The share of a person's version, in words, that is new."""
    removed: float
    """The share of the campaign's version that is gone."""


class Audit(Output):
    step = "audit"
    passed: bool
    findings: list[Finding]
    audited: dict[str, str]
    """The hashes of what this verdict is about."""
    edits: list[Edits] = []
    experiments: list[Experiment] = []


class Check(BaseModel):
    name: str
    passed: bool
    detail: str


class Review(Output):
    step = "review"
    checks: list[Check]
    refereeing: int | None = None
    """The row of the agents' review, if there is one."""
    scores: StageScores | None = None
