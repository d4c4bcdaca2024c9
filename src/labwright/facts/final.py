"""What the final split showed: an interval for each program, a verdict for each comparison."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from labwright.facts.scores import BySeed, all_equal, item_ids, layout_in, paired, sample_of, values
from labwright.ledger.entries.trials import Opening, Trial
from labwright.ledger.record import Record
from labwright.stats.interval import Interval, difference, estimate
from labwright.stats.power import POWER
from labwright.stats.sample import Basis, Sample
from labwright.stats.verdict import ALPHA, Verdict, judge
from labwright.study.spec import Condition, Guard, Layout, Measure, within


@dataclass(frozen=True)
class Comparison:
    """The winner against one other program. A positive gain favours the winner."""

    gain: Interval | None
    verdict: Verdict
    alpha: float
    trials: list[int]
    basis: Basis = "scalar"
    withheld: str | None = None
    """Why the interval was not allowed to decide."""

    @property
    def detectable(self) -> float | None:
        """The true gain that an interval of this width confirms with the planned power."""
        if not self.gain:
            return None
        half = (self.gain.high - self.gain.low) / 2
        return half * float(1 + ndtri(POWER) / ndtri(1 - self.alpha / 2))


@dataclass(frozen=True)
class GuardResult:
    guard: Guard
    change: Comparison

    @property
    def broken(self) -> bool:
        gain = self.change.gain
        return gain is not None and self.guard.is_broken_by(gain.mean)


@dataclass(frozen=True)
class ConditionResult:
    final_only: bool
    arms: dict[str, Interval | None]
    """The baseline's score, and the winner's."""
    comparison: Comparison
    lapses: list[Trial]
    """Any program's trials that failed in this condition alone."""


def compare(
    record: Record, measure: Measure, winner: BySeed, other: BySeed, layout: Layout, alpha: float
) -> Comparison:
    ours, theirs = paired(winner, other)
    seqs = sorted(trial.seq for trial in ours + theirs)
    if len(ours) < 2:
        return Comparison(None, "inconclusive", alpha, seqs, withheld="too few trials succeeded")
    first, second = (sample_of(record, side, measure.name, layout) for side in (ours, theirs))
    if measure.goal == "min":
        first, second = second, first
    gain = difference(first, second, alpha)
    verdict = judge(gain, getattr(measure, "margin", None))
    return Comparison(gain, verdict, alpha, seqs, first.minus(second).basis)


class FinalResult:
    def __init__(self, record: Record, opening: Opening):
        self.record = record
        self.opening = opening
        self.spec = record.spec
        self.winner, baseline = opening.arms["winner"], opening.arms["baseline"]
        self.guards = [
            GuardResult(guard, self._compare(guard, baseline, ALPHA))
            for guard in self.spec.guards
            if self.winner != baseline and opening.seeds
        ]
        self.arms = {arm: self.estimate(program) for arm, program in opening.arms.items()}
        self.comparisons = self._family({a: opening.arms[a] for a in ("baseline", "control")})
        self.ablations = self._family(opening.ablations)
        self.rivals = self._family(opening.rivals)
        self.conditions = {c.name: self._within(c) for c in self.spec.conditions if opening.seeds}

    @property
    def verdicts(self) -> dict[str, str]:
        return {arm: comparison.verdict for arm, comparison in self.comparisons.items()}

    def trials(self, program: str) -> BySeed:
        found = {seed: self.record.trial("final", program, seed) for seed in self.opening.seeds}
        return {seed: trial for seed, trial in found.items() if trial}

    def scored(self, program: str) -> list[Trial]:
        return [trial for trial in self.trials(program).values() if trial.ok]

    @property
    def sample(self) -> Sample:
        """Some program's scores, which show how the study's items are laid out."""
        trials = next(filter(None, map(self.scored, self.opening.programs)), [])
        return self._sample(trials, self.spec.metric)

    @property
    def by_blocks(self) -> bool:
        return any(t.blocks for program in self.opening.programs for t in self.scored(program))

    @property
    def unit(self) -> str:
        """What an interval samples besides seeds."""
        return "block" if self.by_blocks else "test item"

    @property
    def reused_items(self) -> int:
        """Final items that the search had too, where the evaluator alone divides the splits."""
        search = self.record.baseline_trials
        pair = (search[0], *self.scored(self.opening.arms["baseline"])[:1])
        ids = [item_ids(self.record, trial, self.spec.metric.name) for trial in pair]
        known = [each for each in ids if each is not None]
        if len(known) < 2 or "final" in self.record.start.data:
            return 0
        return len(np.intersect1d(known[0], known[1]))

    def _sample(self, trials: list[Trial], measure: Measure) -> Sample:
        return sample_of(self.record, trials, measure.name, self.opening.layout)

    def estimate(self, program: str) -> Interval | None:
        trials = self.scored(program)
        return estimate(self._sample(trials, self.spec.metric), ALPHA) if len(trials) > 1 else None

    def _family(self, others: dict[str, str]) -> dict[str, Comparison]:
        """Bonferroni over the distinct programs, so that interval and verdict agree."""
        alpha = self.opening.alpha / max(1, len(set(others.values()) - {self.winner}))
        return {name: self._decide(program, alpha) for name, program in others.items()}

    def _within(self, condition: Condition) -> ConditionResult:
        """The conditions are a family of their own, each against the baseline."""
        name, arms = within(self.spec.metric.name, condition.name), self.opening.arms
        sides = {
            arm: {trial.seed: trial for trial in self.scored(arms[arm]) if name in trial.metrics}
            for arm in ("winner", "baseline")
        }
        layout = layout_in(self.record, list(sides["baseline"].values()), name)
        measure = self.spec.metric.model_copy(update={"name": name})
        alpha = self.opening.alpha / len(self.spec.conditions)
        comparison = compare(
            self.record, measure, sides["winner"], sides["baseline"], layout, alpha
        )
        scores = {
            arm: estimate(sample_of(self.record, list(own.values()), name, layout), ALPHA)
            if len(own) > 1
            else None
            for arm, own in sides.items()
        }
        trials = (trial for program in self.opening.programs for trial in self.scored(program))
        lapses = [trial for trial in trials if condition.name in trial.lapses]
        return ConditionResult(
            condition.final_only, scores, self._vet(arms["baseline"], comparison), lapses
        )

    def _compare(self, measure: Measure, other: str, alpha: float) -> Comparison:
        sides = self.trials(self.winner), self.trials(other)
        return compare(self.record, measure, *sides, self.opening.layout, alpha)

    def _decide(self, other: str, alpha: float) -> Comparison:
        if not self.opening.seeds:
            return Comparison(None, "inconclusive", alpha, [], withheld="there is no new winner")
        return self._vet(other, self._compare(self.spec.metric, other, alpha))

    def _vet(self, other: str, comparison: Comparison) -> Comparison:
        if other == self.winner:
            same = "they are the same program"
            return Comparison(None, "inconclusive", comparison.alpha, [], withheld=same)
        if comparison.verdict != "worse" and (objection := self._objection(other)):
            return replace(comparison, verdict="inconclusive", withheld=objection)
        return comparison

    def _objection(self, other: str) -> str | None:
        whole = [trial for trial in self.scored(self.winner) if not trial.lapses]
        if failed := len(self.opening.seeds) - len(whole):
            return f"the winner failed {failed} of {len(self.opening.seeds)} final trials"
        if broken := [result.guard.name for result in self.guards if result.broken]:
            return f"the winner broke the guard on {', '.join(broken)}"
        scores = [values(self.scored(p), self.spec.metric.name) for p in (self.winner, other)]
        if self.spec.deterministic and not all(map(all_equal, filter(None, scores))):
            return "the study is declared deterministic, but scores varied with the seed"
        return None
