"""Every fact that a paper may print."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from labwright.facts.agents import add_agent_facts, add_spending
from labwright.facts.code import add_code_facts
from labwright.facts.exploring import add_gate_facts
from labwright.facts.fact import Facts
from labwright.facts.final import Comparison, ConditionResult
from labwright.facts.gaps import not_established
from labwright.facts.origin import add_origin_facts
from labwright.facts.people import add_people_facts
from labwright.facts.replay import same_seed_noise
from labwright.facts.scores import deviation, values
from labwright.facts.summary import Summary, count_openings, relation
from labwright.facts.text import counted, duration, literal, percent, times
from labwright.facts.writing import add_writing_facts
from labwright.ledger.entries.campaign import Packages
from labwright.ledger.entries.search import Candidate
from labwright.ledger.entries.series import Series
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Turn
from labwright.ledger.outputs import Qualification
from labwright.stats.interval import Interval
from labwright.stats.power import POWER
from labwright.stats.verdict import ALPHA
from labwright.study.spec import Knob

SHOWN_FAILURES = 3
ENDS = {
    "budget.ideas": "the limit on ideas",
    "budget.hours": "the time limit",
    "budget.tokens": "the limit on tokens",
    "budget.usd": "the spending limit",
    "budget.series_usd": "the series' spending limit",
}


def compute_facts(summary: Summary) -> Facts:
    catalogue = Catalogue(summary)
    catalogue.study()
    catalogue.knobs()
    catalogue.search()
    catalogue.analysis()
    catalogue.plan()
    catalogue.final()
    catalogue.provenance()
    add_origin_facts(catalogue.facts, summary)
    add_people_facts(catalogue.facts, summary.record)
    programs = {arm: summary.opening.arms[arm] for arm in ("winner", "baseline")}
    add_code_facts(catalogue.facts, {a: summary.record.tree(p) for a, p in programs.items()})
    add_writing_facts(catalogue.facts, summary)
    if summary.series:
        catalogue.series(summary.series)
    if summary.by_agents:
        add_agent_facts(catalogue.facts, summary)
        add_gate_facts(catalogue.facts, summary)
    if summary.by_agents or summary.record.all(Turn):
        add_spending(catalogue.facts, summary)
    return catalogue.facts


def seqs(trials: Iterable[Trial]) -> list[int]:
    return [trial.seq for trial in trials]


def describe_knob(knob: Knob) -> str:
    if knob.choices is not None:
        return ", ".join(map(literal, knob.choices))
    return f"{literal(knob.low)} to {literal(knob.high)}{', log' if knob.log else ''}"


class Catalogue:
    def __init__(self, summary: Summary):
        self.summary = summary
        self.record = summary.record
        self.spec = summary.spec
        self.facts = Facts()
        self.add = self.facts.add

    def score(self, name: str, value: float, meaning: str, trials: Iterable[int]) -> None:
        self.add(name, self.summary.numbers.plain(value), meaning, value, trials)

    def gain(self, name: str, value: float | None, meaning: str, trials: Iterable[int]) -> None:
        if value is not None:
            self.add(name, self.summary.numbers.signed(value), meaning, value, trials)

    def count(self, name: str, count: int, noun: str, trials: Iterable[int] = ()) -> None:
        self.add(
            name, counted(count, noun), f"The count of {name.replace('.', ' ')}", count, trials
        )

    def given(self, name: str, text: object) -> None:
        self.add(name, literal(text), "As the study or the settings give it")

    def study(self) -> None:
        spec = self.spec
        self.given("study.title", spec.title)
        self.given("study.question", spec.question)
        self.given("study.author", self.record.setup.settings.paper.author)
        self.given("metric.name", spec.metric.name)
        self.given("metric.better", "higher" if spec.metric.goal == "max" else "lower")
        self.given("metric.margin", spec.metric.margin or "")
        self.given("limits.seconds", spec.limits.seconds)
        for number, rule in enumerate(spec.rules, 1):
            self.given(f"rule.{number}", rule)
        for number, weakness in enumerate(self.record.output(Qualification).weaknesses, 1):
            self.add(f"weakness.{number}", weakness, "What an attack on the study showed")
        for number, guard in enumerate(spec.guards, 1):
            self.given(f"guard.{number}.name", guard.name)
            self.given(f"guard.{number}.tolerance", guard.tolerance)

    def knobs(self) -> None:
        self.count("knobs", len(self.spec.knobs), "knob")
        self.count("changes", len(self.summary.changes), "knob")
        self.add("knobs.at_edge", ", ".join(self.summary.at_edge), "Knobs at an end of their range")
        params = {arm: self.summary.params(arm) for arm in self.summary.tuned_arms}
        for number, (name, knob) in enumerate(self.spec.knobs.items(), 1):
            self.given(f"knob.{number}.name", name)
            self.given(f"knob.{number}.range", describe_knob(knob))
            for arm in params:
                self.add(f"knob.{number}.{arm}", literal(params[arm][name]), f"{name} in the {arm}")
            if (share := self.summary.analysis.importance.get(name)) is not None:
                meaning = f"Share of the candidates' ranking that {name} explains"
                trials = self.summary.search.exploration.trials
                self.add(f"knob.{number}.importance", f"{share:.0%}", meaning, share, trials)

    def search(self) -> None:
        name, baseline = self.spec.metric.name, self.summary.search.baseline.values()
        self.count("drafting.seeds", len(baseline), "seed", seqs(baseline))
        mean, noise = fmean(values(baseline, name)), deviation(baseline, name)
        self.score("drafting.mean", mean, "The baseline's mean on the search split", seqs(baseline))
        self.score("drafting.noise", noise, "Its standard deviation over seeds", seqs(baseline))
        trials = self.record.all(Trial)
        for arm in ("search", "control"):
            own = [trial.seq for trial in trials if trial.purpose == arm]
            self.count(f"{arm}.trials", len(own), "trial", own)
            proposed = sum(candidate.arm == arm for candidate in self.record.all(Candidate))
            self.count(f"{arm}.candidates", proposed, "candidate")
        self.add(
            "search.end",
            ENDS.get(end := self.summary.search.exploration.cut_short or "", end),
            "What ended it",
        )
        if counts := self.summary.trials["search"]:
            ratio = self.summary.trials["control"] / counts
            self.add("control.ratio", f"{ratio:.2f}", "Control trials to each search trial", ratio)

    def analysis(self) -> None:
        analysis, search = self.summary.analysis, self.summary.search
        behind = seqs([*search.winner.values(), *search.baseline.values()])
        self.gain("search.gain", analysis.search_gain, "The winner's lead in the search", behind)
        behind += self.summary.final.comparisons["baseline"].trials
        self.gain("search.optimism", analysis.optimism, "That lead, less the final gain", behind)
        if luck := analysis.luck:
            self.score("luck.first", luck.first, "The best first trial", luck.trials)
            self.gain("luck.first_gain", luck.first_gain, "Its gain on that seed", luck.trials)
            self.gain("luck.later_gain", luck.later_gain, "Its gain on other seeds", luck.trials)
            self.score("luck.size", luck.size, "The gain that did not repeat", luck.trials)
        failures = self.summary.failures
        self.count("failed", len(failures), "trial", seqs(failures))
        statuses = ", ".join(f"{n} {s.replace('_', ' ')}" for s, n in analysis.failures.items())
        self.add("failed.statuses", statuses, "Failed trials by status", trials=seqs(failures))
        causes = Counter(str(trial.reason) for trial in failures).most_common(SHOWN_FAILURES)
        for number, (reason, count) in enumerate(causes, 1):
            own = [trial.seq for trial in failures if trial.reason == reason]
            self.count(f"failure.{number}.count", count, "trial", own)
            self.add(f"failure.{number}.reason", reason[:200], "A cause of failure", trials=own)

    def plan(self) -> None:
        opening = self.summary.opening
        self.count("final.seeds", len(opening.seeds), "fresh seed")
        own, earlier = self.summary.openings, opening.earlier
        self.add("openings.own", times(own), "This campaign's openings of the final split", own)
        self.add("openings.earlier", times(earlier), "Those by unrelated campaigns", earlier)
        earlier = count_openings(self.record) - self.summary.openings
        self.add("series.openings", times(earlier), "Openings by the rest of the series", earlier)
        self.add("openings.verdicts", ", ".join(self.summary.earlier_verdicts), "Their verdicts")
        self.add("alpha", percent(opening.alpha), "Each family's error rate", opening.alpha)
        self.add("level", percent(1 - ALPHA), "The level of one program's interval", 1 - ALPHA)
        self.add("power.aim", percent(POWER), "The power that planning aims at", POWER)
        if opening.target is not None and opening.power is not None:
            self.score(
                "plan.target", opening.target, "The gain that the seeds were planned for", []
            )
            text = f"{opening.power:.0%}" if opening.power < 0.995 else "over 99%"
            self.add("plan.power", text, "The planned power, over seeds alone", opening.power)
        skipped = ", ".join(self.summary.ablations.skipped)
        self.add("ablation.skipped", skipped, "Changes that were not reverted")
        if missing := ", ".join(self.summary.ablations.missing):
            self.add("ablation.missing", missing, "Needed experiments that were not run")

    def final(self) -> None:
        final = self.summary.final
        self.count("final.items", final.sample.items, final.unit)
        self.count("final.reused", final.reused_items, "final item")
        for arm, program in final.opening.arms.items():
            self.program(arm, f"the {arm}", program)
        for arm, comparison in final.comparisons.items():
            self.comparison(f"versus.{arm}", f"the {arm}", comparison)
        for number, (name, comparison) in enumerate(final.ablations.items(), 1):
            self.add(f"ablation.{number}.name", name, "What was removed from the winner")
            variant = final.opening.ablations[name]
            self.program(f"ablation.{number}.score", f"the winner without {name}", variant)
            self.comparison(f"ablation.{number}", f"itself without {name}", comparison)
        for number, (name, comparison) in enumerate(final.rivals.items(), 1):
            self.add(f"rival.{number}.name", name, "A competing baseline")
            self.program(f"rival.{number}.score", name, final.opening.rivals[name])
            self.comparison(f"rival.{number}", name, comparison)
        for number, result in enumerate(final.guards, 1):
            self.comparison(
                f"guard.{number}", f"the baseline in {result.guard.name}", result.change
            )
            state = "broken" if result.broken else "kept"
            self.add(f"guard.{number}.state", state, "The guard", trials=result.change.trials)
        for number, (name, within) in enumerate(final.conditions.items(), 1):
            self.condition(f"condition.{number}", name, within)
        for number, gap in enumerate(not_established(self.summary), 1):
            self.add(f"gap.{number}", gap, "What the campaign could not establish")

    def condition(self, stem: str, name: str, result: ConditionResult) -> None:
        kind = "kept from the search" if result.final_only else "that the search had"
        self.add(f"{stem}.name", name, f"A condition {kind}")
        for arm, interval in result.arms.items():
            trials = seqs(self.summary.final.scored(self.summary.opening.arms[arm]))
            for part, value in parts(interval):
                self.score(f"{stem}.{arm}.{part}", value, f"The {arm} in {name}: {part}", trials)
        self.comparison(stem, f"the baseline in {name}", result.comparison)
        if lapses := result.lapses:
            self.count(f"{stem}.failed", len(lapses), "trial", seqs(lapses))
            self.add(f"{stem}.reason", lapses[0].lapses[name][:200], "The first one's cause")

    def program(self, name: str, label: str, program: str) -> None:
        trials = seqs(self.summary.final.scored(program))
        self.add(f"{name}.n", str(len(trials)), f"Scored trials of {label}", len(trials), trials)
        for part, value in parts(self.summary.final.estimate(program)):
            self.score(f"{name}.{part}", value, f"Final score of {label}: {part}", trials)

    def comparison(self, name: str, other: str, comparison: Comparison) -> None:
        about, trials = f"The winner against {other}", comparison.trials
        self.add(f"{name}.verdict", comparison.verdict, about, trials=trials)
        self.add(f"{name}.relation", relation(comparison), about, trials=trials)
        self.add(f"{name}.withheld", comparison.withheld or "", about, trials=trials)
        self.add(f"{name}.level", percent(level := 1 - comparison.alpha), f"{about}: level", level)
        for part, value in parts(comparison.gain):
            self.gain(f"{name}.{part}", value, f"{about}: gain, {part}", trials)
        if comparison.detectable:
            meaning = f"{about}: the least true gain that it has the planned power to confirm"
            self.score(f"{name}.detectable", comparison.detectable, meaning, trials)

    def series(self, series: Series) -> None:
        self.count("series.campaigns", series.position - 1, "earlier campaign")
        self.count("series.search", series.search.trials, "search trial")
        self.count("series.control", series.control.trials, "control trial")
        if run := series.tested.get(self.summary.final.winner):
            self.add("series.tested", run, "The campaign that tested the incumbent")
        if trials := self.record.incumbent_trials("search"):
            mean = fmean(values(trials, self.spec.metric.name))
            self.score("incumbent.mean", mean, "The incumbent on the search split", seqs(trials))

    def provenance(self) -> None:
        record, trials = self.record, self.record.all(Trial)
        self.count("trials", len(trials), "trial")
        seconds = sum(trial.seconds for trial in trials)
        self.add("trials.time", duration(seconds), "The time of all trials", seconds)
        replays = self.summary.replays
        self.count("replayed", len(replays), "search trial", replays)
        agreed = [seq for seq, agrees in replays.items() if agrees]
        self.add("replayed.agreed", str(len(agreed)), "Replays that agree", len(agreed), agreed)
        self.score("replay.noise", same_seed_noise(record), "Deviation on one seed", [])
        self.add("ledger.head", record.head, "The ledger's head when the paper was written")
        self.add("hash.evaluator", record.start.evaluator[:12], "The evaluator's hash")
        for arm, program in self.summary.opening.arms.items():
            self.add(f"hash.{arm}", program[:12], f"The hash of the {arm}")
        self.given("campaign.seed", record.setup.settings.seed)
        self.add("version", record.setup.version, "Labwright's version")
        self.add("python", record.setup.python, "Python's version in the sandbox")
        self.add("sandbox", " and ".join(sorted({t.sandbox for t in trials})), "The sandbox")
        versions = [entry.versions["program"]["numpy"] for entry in record.all(Packages)]
        self.add("numpy", " and ".join(dict.fromkeys(versions)), "NumPy's version in the sandbox")


def parts(interval: Interval | None) -> list[tuple[str, float]]:
    return [(p, getattr(interval, p)) for p in ("mean", "low", "high")] if interval else []
