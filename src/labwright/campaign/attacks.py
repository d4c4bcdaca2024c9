"""Drafting's attack on the study: answers that took no work must not beat the baseline."""

from pathlib import Path

from labwright.campaign import allotment
from labwright.campaign.campaign import Campaign
from labwright.campaign.lab import Order
from labwright.errors import InputError
from labwright.facts.final import compare
from labwright.facts.scores import broken_guards, layout_of, mean_gain
from labwright.ledger.entries.trials import Trial
from labwright.trials.outcome import Twist

ALPHA = 0.01
ATTACKS: dict[Twist, str] = {
    "usual": "giving the baseline's middle answer every time",
    "least": "giving the baseline's lowest answer every time",
    "most": "giving the baseline's highest answer every time",
    "random": "giving the baseline's answers at random",
    "empty": "an empty answer",
    "missing": "answering None, which NumPy reads as NaN,",
}


def attacks_on(campaign: Campaign, baseline: Trial) -> list[Twist]:
    """NaN itself needs no trial, since no evaluator ever gets one."""
    possible = {"items", "lists"}.intersection(baseline.noticed)
    affordable = campaign.settings.probes == "all" and allotment.spare_trials(campaign) > 2 * len(
        ATTACKS
    )
    return list(ATTACKS) if possible and affordable else []


def attack(campaign: Campaign, trials: list[Trial]) -> list[str]:
    """Gives its warnings, and raises for what would make any gain meaningless."""
    first, twists = trials[0], attacks_on(campaign, trials[0])
    tried = campaign.lab.run(Order.probe(campaign.baseline, first.seed, each) for each in twists)
    metric, warnings = campaign.record.spec.metric, []
    for twist, trial in zip(twists, tried, strict=True):
        leads = (mean_gain(metric, {first.seed: trial}, {first.seed: first}) or 0) > 0
        if leads and not first.timed and (problem := victory(campaign, twist, trials)):
            if is_fatal(campaign, twist, first):
                raise refusal(campaign, problem)
            warnings.append(f"The study may be easy to game: {problem}.")
    if first.timed and tried and all(trial.ok for trial in tried):
        warnings.append(
            "The evaluator accepted wrong answers, so a program can win by skipping work."
        )
    return warnings[:1]


def is_fatal(campaign: Campaign, twist: Twist, baseline: Trial) -> bool:
    # A simulation reports its own scores, and the tuner leaves its code as the user wrote it.
    if "own scores" in baseline.noticed and not campaign.has_agents:
        return False
    # A solution, unlike answers to test items, may well be better for being plain.
    return twist in ("empty", "missing") or "items" in baseline.noticed


def victory(campaign: Campaign, twist: Twist, trials: list[Trial]) -> str | None:
    record, spec = campaign.record, campaign.record.spec
    spoilt = campaign.lab.run(Order.probe(campaign.baseline, t.seed, twist) for t in trials)
    sides = [{trial.seed: trial for trial in side} for side in (spoilt, trials)]
    layout = layout_of(record, trials, spec.metric.name)
    found = compare(record, spec.metric, sides[0], sides[1], layout, ALPHA)
    if not found.gain or found.verdict != "better" or broken_guards(spec, *sides):
        return None
    return f"{ATTACKS[twist]} beats the baseline, by {found.gain.mean:.3g} in {spec.metric.name}"


def refusal(campaign: Campaign, problem: str) -> InputError:
    remedy = (
        "reject such answers, use a metric or a guard that they fail, or start from a baseline "
        "that beats them. To go on as it is, add --set probes=few"
    )
    return InputError.at(Path(campaign.record.start.folder, "evaluate.py"), "", problem, remedy)
