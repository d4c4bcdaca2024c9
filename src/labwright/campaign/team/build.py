"""From a plan to a program that has run and has been checked by someone other than its author."""

from dataclasses import dataclass, field, replace

from labwright.agents.answers import Implementation, Inspection
from labwright.campaign.team.bench import Bench, NoTrialError, feedback
from labwright.campaign.team.briefing import rules_of
from labwright.campaign.team.crew import Crew
from labwright.campaign.team.turn import Question
from labwright.campaign.team.workspace import flaw_in, under
from labwright.facts.catalogue import describe_knob
from labwright.facts.ideas import Ideas
from labwright.guest import desk
from labwright.ledger.entries.search import IdeaOutcome
from labwright.search.changes import SEED
from labwright.search.suspicions import without_addresses
from labwright.study.spec import Knob
from labwright.study.tree import Files, Tree

SETTLED = ("accepted", "unchecked", "behind")


@dataclass(frozen=True)
class Plan:
    key: str
    parent: Tree
    brief: str
    rubric: list[str]
    share: float = 1
    cycle: int = 0
    worker: int | None = None
    score: float | None = None
    """The parent's."""
    context: Files = field(default_factory=dict)
    made: Tree | None = None
    """A lean cycle's program, which came with its idea. It is checked only if it gains."""


@dataclass(frozen=True)
class Verdict:
    outcome: IdeaOutcome
    reason: str = ""
    detail: str = ""
    """What a repair needs to know."""
    rules: int = 0
    """How many rules the check covered."""


class Build:
    def __init__(self, crew: Crew, bench: Bench, plan: Plan):
        self.crew = crew
        self.bench = bench
        self.plan = plan
        self.options = crew.settings.agents
        self.tries = self.options.tries
        self.tried: set[str] = set()
        self.program = plan.parent
        self.notes = ""
        self.knobs: dict[str, Knob] = {}

    def run(self) -> Verdict:
        verdict = Verdict("unfinished", "the search has no trial to spare")
        if self.plan.made:
            self.program = self.plan.made
            if (verdict := self._assess(1)).outcome in SETTLED:
                return verdict
        for attempt in range(2 if self.plan.made else 1, self.options.repairs + 2):
            key = f"{self.plan.key}-build{attempt}"
            if not self.bench.hold(self.plan.cycle) and not self.crew.has_taken(key):
                break
            before = self.program, self.knobs
            answer = self._implement(key, verdict.detail or verdict.reason if attempt > 1 else "")
            if attempt > 1 and (self.program, self.knobs) == before:
                break  # It was told, and changed nothing.
            if answer and answer.give_up:
                return Verdict("failed", "the execution agent gave up")
            verdict = self._assess(attempt)
            if verdict.outcome in SETTLED or not answer:
                break
        return verdict

    def _implement(self, key: str, problem: str) -> Implementation | None:
        plan = self.plan
        question = Question(
            "execution",
            key,
            Implementation,
            self.program,
            plan.context | {desk.TRY: desk.TRY_SCRIPT.encode()},
            plan.worker,
            plan.share,
            self._check_knobs,
            self._try,
        )
        result = self.crew.ask(
            question,
            brief=plan.brief,
            rubric=[f"- {item}" for item in plan.rubric],
            score=plan.score,
            problem=problem,
            tries=self.tries,
            tuning=self.options.tuning if plan.cycle else 0,
            has_other=bool(plan.context),
        )
        self.program = result.workspace
        if result.answer:
            self.notes, self.knobs = result.answer.notes, result.answer.knobs
        return result.answer

    def _check_knobs(self, answer: Implementation, program: Tree) -> None:
        for name, knob in ({} if flaw_in(self.crew.campaign, program) else answer.knobs).items():
            if SEED.fullmatch(name):
                raise ValueError(f"knobs.{name}: a seed is no knob, since tuning it selects luck")
            if name not in program.params or not knob.allows(program.params[name]):
                raise ValueError(f"knobs.{name}: params.json must give it a value within its range")

    def _try(self, program: Tree) -> str:
        if not self.tries and program.hash not in self.tried:
            return "No trial was run: you have none left. The harness will score what you leave."
        try:
            trial = self.bench.measure(self.plan.cycle, program, self.plan.parent, last=False)
        except NoTrialError as reason:
            return f"No trial was run: {reason}."
        self.tries -= program.hash not in self.tried
        self.tried.add(program.hash)
        return f"{feedback(self.crew.campaign, trial)}\nTrials left: {self.tries}."

    def _assess(self, attempt: int) -> Verdict:
        try:
            trial = self.bench.measure(self.plan.cycle, self.program, self.plan.parent, last=True)
        except NoTrialError as refusal:
            return Verdict(refusal.outcome, str(refusal))
        if not trial.ok:
            reason = without_addresses(f"{trial.status}: {trial.reason}")
            return Verdict("failed", reason, feedback(self.crew.campaign, trial))
        if self.plan.made:
            merit = Ideas(self.crew.campaign.record).merit
            if merit(self.program.hash) <= merit(self.plan.parent.hash):
                return Verdict("behind")
        return self._inspect(attempt)

    def _inspect(self, attempt: int) -> Verdict:
        key = f"{self.plan.key}-check{attempt}"
        return inspect(self.crew, replace(self.plan, key=key), self.program, self.knobs)


def inspect(crew: Crew, plan: Plan, program: Tree, knobs: dict[str, Knob]) -> Verdict:
    """The checker gets the code, plan and rubric, but not the author's words or the score."""
    rules = rules_of(crew.campaign)
    items = [*rules, *plan.rubric]

    def covers_all(answer: Inspection, _: Tree) -> None:
        if sorted(each.item for each in answer.judgements) != list(range(1, len(items) + 1)):
            raise ValueError(f"give exactly one judgement for each item from 1 to {len(items)}")

    # A program that is paid for and scored is worth a part of the reserve.
    share = (1 + plan.share) / 2
    before = under("before", plan.parent) | plan.context
    result = crew.ask(
        Question("check", plan.key, Inspection, program, before, share=share, validate=covers_all),
        rules=rules,
        items=items,
        brief=plan.brief,
        diff=program.patch_from(plan.parent).decode(errors="replace"),
        knobs={n: describe_knob(k) + ", whole" * (k.type == "int") for n, k in knobs.items()},
    )
    if not result.answer:
        return Verdict("unchecked", result.error)
    # A recorded answer may be from before the latest rule.
    judged = len(result.answer.judgements) - len(plan.rubric)
    items = [*rules[:judged], *plan.rubric]
    unmet = [
        f"{j.reason} (Not met: {items[j.item - 1]})" for j in result.answer.judgements if not j.met
    ]
    return Verdict("rejected" if unmet else "accepted", " ".join(unmet)[:3000], rules=judged)
