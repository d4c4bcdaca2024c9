"""What the search showed. All of it is exploratory: search is selection, never evidence."""

from collections import Counter

from labwright.facts.final import FinalResult
from labwright.facts.ideas import Ideas
from labwright.facts.scores import BySeed, broken_guards, by_program, mean_gain, values
from labwright.ledger.entries.search import Arm, Candidate
from labwright.ledger.entries.trials import Trial
from labwright.ledger.outputs import Analysis, Exploration, Luck, Selection
from labwright.ledger.record import Record
from labwright.stats.importance import importance


class SearchResult:
    def __init__(self, record: Record):
        self.record = record
        self.metric = record.spec.metric
        self.exploration = record.output(Exploration)
        self.trials = record.at(Trial, self.exploration.trials)
        self.candidates = record.at(Candidate, self.exploration.candidates)
        baseline = record.baseline_trials
        self.baseline: BySeed = {trial.seed: trial for trial in baseline}
        self.first_seed = baseline[0].seed
        self.ideas = Ideas(record)
        self.programs = by_program([*record.incumbent_trials("search"), *self.arm("search")])

    def arm(self, arm: Arm) -> list[Trial]:
        return [trial for trial in self.trials if trial.purpose == arm]

    def first_trials(self, arm: Arm) -> list[Trial]:
        """Each candidate's first trial, in the order in which they were proposed."""
        # An agent's program that did not pass its check may not have earned its score.
        sound = (c for c in self.candidates if not c.cycle or c.program in self.ideas.made_by)
        programs = (candidate.program for candidate in sound if candidate.arm == arm)
        return [t for p in programs if (t := self.record.trial(arm, p, self.first_seed))]

    def first_gain(self, trial: Trial) -> float | None:
        """On the shared seed. None if it failed or broke a guard."""
        own = {trial.seed: trial}
        usable = not broken_guards(self.record.spec, own, self.baseline)
        return mean_gain(self.metric, own, self.baseline) if usable else None

    @property
    def winner(self) -> BySeed:
        return self.programs.get(self.record.output(Selection).winner, self.baseline)

    @property
    def gain(self) -> float | None:
        """The winner's lead in the search, or None if there was no new winner."""
        if self.record.output(Selection).winner == self.record.start.baseline:
            return None
        return mean_gain(self.metric, self.winner, self.baseline)

    def luck(self) -> Luck | None:
        name, sign = self.metric.name, self.metric.sign
        firsts = [trial for trial in self.first_trials("search") if trial.ok]
        if not firsts:
            return None
        best = max(firsts, key=lambda trial: sign * trial.metrics[name])
        later = {s: t for s, t in self.programs[best.program].items() if s != best.seed}
        at_first = mean_gain(self.metric, {best.seed: best}, self.baseline)
        afterwards = mean_gain(self.metric, later, self.baseline)
        if at_first is None or afterwards is None:
            return None
        return Luck(
            first=best.metrics[name],
            first_gain=at_first,
            later_gain=afterwards,
            trials=sorted(t.seq for t in (best, *later.values(), *self.baseline.values())),
        )

    def importance(self) -> dict[str, float]:
        params = {
            candidate.program: candidate.params
            for candidate in self.candidates
            if not candidate.cycle
        }
        both = self.first_trials("search") + self.first_trials("control")
        firsts = [trial for trial in both if trial.ok and trial.program in params]
        scores = values(firsts, self.metric.name)
        return importance(self.record.spec.knobs, [params[t.program] for t in firsts], scores)


def failed_trials(record: Record) -> list[Trial]:
    """Not those that are spoilt on purpose, whose failure is the check passing."""
    return [t for t in record.all(Trial) if not t.ok and t.purpose not in ("drafting", "probe")]


def analyse(search: SearchResult, final: FinalResult) -> Analysis:
    lead, gain = search.gain, final.comparisons["baseline"].gain
    return Analysis(
        importance=search.importance(),
        failures=Counter(trial.status for trial in failed_trials(search.record)),
        luck=search.luck(),
        search_gain=lead,
        optimism=lead - gain.mean if gain and lead is not None else None,
    )
