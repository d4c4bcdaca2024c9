"""Everything that a finished campaign measured, computed from its ledger alone."""

from collections import Counter
from functools import cached_property
from typing import get_args

from labwright.facts.final import Comparison, FinalResult
from labwright.facts.replay import is_borne_out
from labwright.facts.scores import spread
from labwright.facts.search import SearchResult, analyse, failed_trials
from labwright.facts.text import Numbers, percent
from labwright.ledger.entries.trials import Opening, Purpose, Trial
from labwright.ledger.entries.turns import Call
from labwright.ledger.outputs import Ablations, Analysis, Replays
from labwright.ledger.record import Record
from labwright.study.spec import Params

RELATIONS = {
    "better": "is better than",
    "worse": "is worse than",
    "equivalent": "is equivalent to",
    "inconclusive": "cannot be told apart from",
}


class Summary:
    def __init__(self, record: Record):
        self.record = record
        self.spec = record.spec
        self.opening = record.opening
        self.search = SearchResult(record)
        self.final = FinalResult(record, self.opening)
        self.ablations = record.output(Ablations)
        self.failures = failed_trials(record)
        self.trials = count_trials(record)
        self.series = record.series
        self.openings = len(record.openings)
        self.sealed = not self.opening.seeds
        self.has_winner = not self.sealed and self.final.winner != record.start.baseline
        self.by_agents = record.setup.settings.agent != "tuner"
        self.ideas = self.search.ideas
        self.scripts = record.output(Analysis).scripts
        self.isolated = all(trial.sandbox != "none" for trial in record.all(Trial))

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.search, self.final)

    @cached_property
    def numbers(self) -> Numbers:
        gains = [comparison.gain for comparison in self.final.comparisons.values()]
        final = [each for each in (*gains, *self.final.arms.values()) if each]
        return Numbers(final or [spread(self.record.baseline_trials, self.spec.metric.name)])

    @cached_property
    def replays(self) -> dict[int, bool | None]:
        repeats = self.record.output(Replays).repeats
        trials = self.record.at(Trial, repeats)
        return {
            trial.seq: is_borne_out(self.record, trial, self.record.at(Trial, repeats[trial.seq]))
            for trial in trials
        }

    def params(self, arm: str) -> Params:
        return self.record.tree(self.opening.arms[arm]).params

    @property
    def distinct_arms(self) -> list[str]:
        """The baseline, and the arms that are not the baseline."""
        arms = self.opening.arms
        return ["baseline", *(arm for arm in arms if arms[arm] != arms["baseline"])]

    @property
    def tuned_arms(self) -> list[str]:
        """Those that are the baseline's code with other values."""
        return [arm for arm in self.distinct_arms if arm != "winner" or not self.by_agents]

    @property
    def earlier_verdicts(self) -> list[str]:
        """Against the baseline, at this campaign's other openings. None is hidden."""
        others = (each for each in self.record.openings if each != self.opening)
        return [FinalResult(self.record, each).verdicts["baseline"] for each in others]

    @property
    def compared(self) -> bool:
        """Whether any candidate had a score to hold against the baseline's."""
        return any(trial.ok for trial in self.search.first_trials("search"))

    @property
    def changes(self) -> list[str]:
        """The knobs that the tuner changed."""
        if self.by_agents:
            return []
        before, after = self.params("baseline"), self.params("winner")
        return [name for name in self.spec.knobs if before[name] != after[name]]

    @property
    def at_edge(self) -> list[str]:
        """Changed knobs whose winning value lies at an end of the searched range."""
        knobs, params = self.spec.knobs, self.params("winner")
        ranged = [name for name in self.changes if knobs[name].choices is None]
        return [name for name in ranged if not 0.02 < knobs[name].position(params[name]) < 0.98]

    @property
    def headline(self) -> str:
        if self.sealed and self.series:
            run = self.series.tested.get(self.final.winner)
            standing = f" The incumbent's verdict is in {run}." if run else ""
            unseen = "the final split stayed sealed"
            result = "there is no final result" if "sealed_split" in self.spec.lacks else unseen
            return f"There is no new winner, so {result}.{standing}"
        if not self.trials["search"]:
            return "No candidate was tried, so no gain is claimed."
        if not self.compared:
            causes = Counter(trial.reason for trial in self.failures).most_common(1)
            cause = "".join(f" The commonest failure: {reason}" for reason, _ in causes)
            return f"No candidate could be used, so no gain is claimed.{cause}"
        if not self.has_winner:
            return "No candidate led the baseline in the search, so no gain is claimed."
        worse = [
            n for n, each in self.final.conditions.items() if each.comparison.verdict == "worse"
        ]
        return self.sentence("baseline") + f" It is worse in {', '.join(worse)}." * bool(worse)

    def sentence(self, arm: str) -> str:
        comparison = self.final.comparisons[arm]
        text = f"The winner {relation(comparison)} the {arm}"
        if comparison.withheld:
            return f"{text}: {comparison.withheld}."
        assert comparison.gain
        gain, level = comparison.gain, percent(1 - comparison.alpha)
        low, high = self.numbers.signed(gain.low), self.numbers.signed(gain.high)
        interval = f" ({level} interval of the gain: {low} to {high})" if low != high else ""
        side = "higher" if gain.mean * self.spec.metric.sign >= 0 else "lower"
        size = self.numbers.plain(abs(gain.mean))
        return f"{text}: its {self.spec.metric.name} is {size} {side}{interval}."


def relation(comparison: Comparison) -> str:
    return (
        "is not shown to be better than" if comparison.withheld else RELATIONS[comparison.verdict]
    )


def program_names(opening: Opening) -> dict[str, str]:
    """What to call each program of the final evaluation. One with two roles keeps the greater."""
    names = {program: f"without {name}" for name, program in opening.ablations.items()}
    names |= {program: name for name, program in opening.rivals.items()}
    return names | {opening.arms[arm]: arm for arm in ("control", "winner", "baseline")}


def script_figures(record: Record) -> dict[str, bytes]:
    step = record.step(Analysis.step)
    names = (name for script in record.output(Analysis).scripts for name in script.figures)
    return {name: record.blob(step.files[name]) for name in names if step}


def count_trials(record: Record) -> dict[str, int]:
    counts = Counter(trial.purpose for trial in record.all(Trial))
    by_purpose = {purpose: counts[purpose] for purpose in get_args(Purpose)}
    return by_purpose | {"failed": len(failed_trials(record))}


def count_openings(record: Record) -> int:
    """How often the final split has been opened by the campaign, and by its series before it."""
    inherited = record.series.openings if record.series else 0
    return max([inherited, *(opening.number for opening in record.openings)])


def cost_usd(record: Record) -> float:
    return sum((call.cost_usd or 0 for call in record.all(Call)), 0.0)
