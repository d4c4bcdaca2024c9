"""What is asked for, and the settings that must be the same for all the tasks of one folder."""

import json
import re
from collections.abc import Iterator
from typing import Any

from labwright.bench.mlr.experiments import Allowance
from labwright.bench.mlr.ideas import pool_settings
from labwright.errors import InputError
from labwright.ledger.opinions import STAGES, StageName
from labwright.settings import Plan, Settings

FREE: dict[str, Any] = {"workers": True, "budget": {"usd", "tokens", "hours"}, "seed": True}


def parse_stages(text: str) -> list[StageName]:
    names = set(re.split(r"[,\s]+", text.lower().replace("write-up", "writeup").strip(", ")))
    if unknown := sorted(names - {*STAGES, "all"}):
        remedy = f"give all, or some of {','.join(STAGES)}"
        raise InputError.at("--stages", unknown[0], "there is no such stage", remedy)
    return [stage for stage in STAGES if names & {stage, "all"}]


def check_settings(settings: Settings, allowance: Allowance | None) -> None:
    """`allowance` is None if no campaign is to run."""
    if settings.ideas.source:
        raise InputError.at("settings", "ideas.source", "each task has its own", "leave it out")
    if not allowance:
        return
    if settings.autonomy != "unattended":
        problem = "a benchmark's campaigns run to their end, with no person"
        raise InputError.at("settings", "autonomy", problem, "leave it out")
    if settings.budget.tokens is not None and allowance.tokens is None:
        problem = "budget.tokens is set, so each campaign needs a share of it"
        raise InputError.at("--campaign-tokens", "", problem, "give the tokens for one campaign")
    for name, each in (("usd", allowance.usd), ("tokens", allowance.tokens)):
        if (cap := getattr(settings.budget, name)) is not None and not each <= cap:
            problem = f"it is over budget.{name}, which is {cap:g}, so no campaign could begin"
            raise InputError.at(f"--campaign-{name}", "", problem, "lower it, or raise that")


def pool_terms(settings: Settings) -> dict[str, str]:
    shaping: dict[str, Any] = {"ideas": True, "direction": True, "literature": {"sources"}}
    return dict(flattened(pool_settings(settings).model_dump(mode="json", include=shaping)))


def campaign_terms(settings: Settings, allowance: Allowance) -> dict[str, str]:
    shaping = {*Plan.model_fields, "agents"}
    plan = pool_settings(settings).model_dump(mode="json", include=shaping, exclude=FREE)
    own = {"--campaign-usd": float(allowance.usd), "--campaign-tokens": allowance.tokens}
    return dict(flattened(plan | own))


def flattened(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, json.dumps(value)
