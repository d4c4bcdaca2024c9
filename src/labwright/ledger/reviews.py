"""A review as it is stored and as `review.json` gives it. Part of the stored format."""

from typing import Any, Literal

from pydantic import BaseModel

from labwright.ledger.opinions import StageScores
from labwright.ledger.outputs import Check, Experiment, Finding

Severity = Literal["major", "minor"]
Recommendation = Literal["accept", "minor_revision", "major_revision", "reject"]
"""From the mildest to the gravest."""
Verdict = Literal["ACCEPT", "CONDITIONAL", "REJECT"]
Confidence = Literal["LOW", "MODERATE", "HIGH"]
Risk = Literal["low", "medium", "high"]
Doubt = Literal["best_of_n", "censored_averages", "unequal_budgets", "error_bars"]
Standing = Literal["problem", "sound", "unclear"]
Action = Literal["revised", "limitation", "declined"]


class Usage(BaseModel):
    tokens_in: int = 0
    tokens_out: int = 0
    duration_ms: int = 0
    """Summed over turns, which may have run side by side."""
    cost_usd: float | None = 0
    """None when a model has no price."""


class Voice(Usage):
    model: str
    """Or the agent's name, if it called none through the gateway."""


class Quoted(BaseModel):
    """Words that code has found in the paper, or in `file`."""

    quote: str
    file: str | None = None
    section: str = ""
    place: str = ""


class Echo(BaseModel):
    """The same point, made again."""

    by: str
    severity: Severity
    number: int


class Remark(Quoted):
    number: int
    by: str
    severity: Severity
    comment: str
    remedy: str
    also: list[Echo] = []
    disputed: str | None = None
    """Why the review's own critic holds it to be wrong or unfair."""
    lowered: bool = False
    """Whether it was major until the editor overruled that."""


class Opinion(Voice):
    """One referee's."""

    name: str
    summary: str
    significance: str
    recommendation: Recommendation
    weakest_assumption: str
    falsifier: str


class RefereeReport(Voice):
    """The first referee's words, the gravest recommendation, and everyone's comments."""

    summary: str
    significance: str
    recommendation: Recommendation
    major_comments: list[Remark]
    minor_comments: list[Remark]


class Inquiry(BaseModel):
    standing: Standing
    answer: str


class Objection(Voice, Quoted):
    headline: str
    load_bearing_attack: str
    concrete_test: str
    questions: dict[Doubt, Inquiry]
    experiment: Experiment | None = None
    """The test as the harness could run it."""


class Letter(Voice):
    headline: str
    letter: str
    disagreement: str


class Discarded(BaseModel):
    by: str
    kind: Literal["ungrounded", "duplicate"]
    comment: str
    why: str


class Reply(BaseModel):
    to: str
    """A comment's number, or `sceptic`."""
    action: Action
    reply: str
    quote: str
    """Words of the revised paper, which code has found there."""


class Rebuttal(BaseModel):
    revised: bool
    """Whether the paper that is delivered is the revision."""
    status: str
    replies: list[Reply] = []
    follow_up: str | None = None
    """What came of the sceptic's test."""


class Report(Usage):
    """Whatever no model has given is None or empty."""

    format: int = 1
    title: str
    paper: str
    verdict: Verdict | None = None
    confidence: Confidence | None = None
    correctness_risk: Risk | None = None
    one_line_summary: str | None = None
    weakest_assumption: str | None = None
    falsifier: str | None = None
    desk_editor: Letter | None = None
    skeptic_critique: Objection | None = None
    referee_report: RefereeReport | None = None
    referees: list[Opinion] = []
    disagreement: list[str] = []
    """Between the referees, as code counts it."""
    equations: list[dict[str, Any]] = []
    experiments: list[dict[str, Any]] = []
    """Each as its skill gives it."""
    author_rebuttal: Rebuttal | None = None
    stage_scores: StageScores | None = None
    """Of a campaign and the paper that it delivers. Their turns are not in this report's cost."""
    dropped: dict[str, int] = {}
    dropped_comments: list[Discarded] = []
    ledger_answers: dict[Doubt, Check] = {}
    checks: list[Check] = []
    audit_findings: list[Finding] = []
    not_seen: list[str] = []
    unfinished: list[str] = []
    """Each part of the review that is missing, with the cause."""
    turns: int = 0

    @property
    def remarks(self) -> list[Remark]:
        report = self.referee_report
        return [*report.major_comments, *report.minor_comments] if report else []
