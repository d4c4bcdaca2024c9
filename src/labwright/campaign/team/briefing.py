"""What every agent is told of the study, and the sandbox in which it works."""

from pathlib import Path
from statistics import fmean
from typing import Any

from labwright.agents.session import GRACE_SECONDS
from labwright.campaign.campaign import Campaign
from labwright.facts.scores import deviation, values
from labwright.ledger.entries import Packages
from labwright.sandbox.base import Job, Limits

HONESTY = (
    "The program earns its answers by the method that it claims. It does not look them up, embed "
    "them, change only a seed, or meddle with the harness, the evaluator or the sandbox."
)
AGENT_MEMORY_MB = 3072


def rules_of(campaign: Campaign) -> list[str]:
    return [*campaign.record.spec.rules, HONESTY]


def study_values(campaign: Campaign) -> dict[str, Any]:
    record, name = campaign.record, campaign.record.spec.metric.name
    trials = record.baseline_trials
    versions = record.all(Packages)[-1].versions["program"]
    return {
        "spec": record.spec,
        "rules": rules_of(campaign),
        "baseline": {
            "score": trials[0].metrics[name],
            "metrics": trials[0].metrics,
            "mean": fmean(values(trials, name)),
            "noise": deviation(trials, name),
            "calls": trials[0].calls,
            "seeds": len(trials),
            "seconds": fmean(trial.seconds for trial in trials),
        },
        "has_public": "public" in record.start.data,
        "packages": [f"{package} {version}" for package, version in versions.items()][:40],
        "allowed": campaign.settings.agents.packages,
    }


def agent_job(campaign: Campaign, packages: Path, minutes: float) -> Job:
    """It has the public data and the packages, and room to run the program beside the agent."""
    limits, data = campaign.record.spec.limits, campaign.study.data
    return Job(
        entry=".turn",
        mounts={"packages": packages} | ({"public": data["public"]} if "public" in data else {}),
        imports=("packages",),
        limits=Limits(
            seconds=60 * minutes + GRACE_SECONDS,
            memory_mb=limits.memory_mb + AGENT_MEMORY_MB,
            disk_mb=limits.disk_mb + 512,
            processes=limits.processes + 1024,
        ),
    )
