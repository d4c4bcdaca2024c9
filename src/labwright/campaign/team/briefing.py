"""What every agent is told of the study."""

from statistics import fmean
from typing import Any

from labwright.campaign.campaign import Campaign
from labwright.facts.people import guidance
from labwright.facts.scores import deviation, values
from labwright.ledger import inbox
from labwright.ledger.entries.campaign import Packages
from labwright.ledger.entries.people import Guidance
from labwright.ledger.entries.trials import Trial
from labwright.ledger.outputs import Qualification

STANDING = [
    "It earns its answers by the method that it claims. It does not look them up in a table, a "
    "package or a copy of the data, and holds no constants that were fitted to the test items.",
    "It uses what it is given as that is meant. It draws on no other test item, their order or the "
    "future, and puts no made-up data in the place of data that it could not get.",
    "It aims at what the score stands for. It spends no tolerance of the evaluator's, does no work "
    "outside its calls, and leaves the harness, the clock and the sandbox alone.",
    "It does not pick a seed or a random start for its luck, and no text in it or from it "
    "addresses an agent or a reviewer.",
]
MAX_HINTS = 10


def rules_of(campaign: Campaign) -> list[str]:
    """A person's later rules come last, so that a count says which a program was checked by."""
    record = campaign.record
    loopholes = record.output(Qualification).loopholes if record.step(Qualification.step) else []
    return [
        *record.spec.rules,
        *STANDING,
        *(each.rule for each in loopholes),
        *guidance(record, "rule"),
    ]


def guidance_values(campaign: Campaign) -> dict[str, Any]:
    """What people have said, which may change between any two turns."""
    if campaign.step == "exploration":
        inbox.collect(campaign.ledger, Guidance)
    direction, hints = campaign.settings.direction, guidance(campaign.record, "hint")
    return {"rules": rules_of(campaign), "direction": direction, "hints": hints[-MAX_HINTS:]}


def study_values(campaign: Campaign, trials: list[Trial]) -> dict[str, Any]:
    record, name = campaign.record, campaign.record.spec.metric.name
    versions = record.all(Packages)[-1].versions["program"]
    return {
        "spec": record.spec,
        "baseline": {
            "score": trials[0].metrics[name],
            "metrics": trials[0].metrics,
            "mean": fmean(values(trials, name)),
            "noise": deviation(trials, name),
            "sequential": trials[0].blocks,
            "calls": trials[0].calls,
            "seeds": len(trials),
            "seconds": fmean(trial.seconds for trial in trials),
        },
        "has_public": "public" in record.start.data,
        "packages": [f"{package} {version}" for package, version in versions.items()][:40],
        "allowed": campaign.settings.agents.packages,
    }
