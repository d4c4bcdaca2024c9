"""A benchmark's folder, which holds the answers of one set of agents and models."""

import json
from pathlib import Path
from typing import get_args

from labwright.agents.seats import seat_for
from labwright.campaign.campaign import setup_of
from labwright.campaign.team.panel import Panel
from labwright.errors import InputError
from labwright.ledger.entries.campaign import Setup
from labwright.ledger.entries.pools import Subject
from labwright.ledger.store import record_or_empty
from labwright.settings import Role, Seat, Settings

REMEDY = "name another folder with --out"


def title_of(benchmark: str) -> str:
    return f"bench {benchmark}"


def saved_settings(folder: Path, benchmark: str) -> Settings | None:
    """Those with which the folder was last used. It must be new, or this benchmark's."""
    if not (record := record_or_empty(folder, REMEDY)):
        return None
    if record.entries and {each.title for each in record.all(Subject)} != {title_of(benchmark)}:
        raise InputError.at(folder, "", f"`{title_of(benchmark)}` did not make it", REMEDY)
    return record.setup.settings if record.all(Setup) else None


def claim(panel: Panel, benchmark: str) -> None:
    """Refuses a folder that other agents or models have answered in."""
    hold_to(panel, benchmark, terms(panel.settings))
    panel.ledger.append(setup_of(panel.settings, panel.sandbox))


def hold_to(panel: Panel, benchmark: str, now: dict[str, str]) -> None:
    """Each term stays for good as it was when it was first given."""
    ledger, before = panel.ledger, dict[str, str]()
    for each in ledger.record.all(Subject):
        before |= json.loads(each.text)
    for name, value in now.items():
        if before.get(name, value) != value:
            problem = f"its answers are with {before[name]}, not {value}"
            raise InputError.at(ledger.folder, name, problem, f"set that back, or {REMEDY}")
    if now.keys() - before.keys():
        ledger.append(Subject(title=title_of(benchmark), text=json.dumps(now)))


def terms(settings: Settings) -> dict[str, str]:
    """Who answers, and how many chances each gets."""
    found = {f"roles.{role}": described(seat_for(settings, role)) for role in get_args(Role)}
    for name, seats in (("worker", settings.worker), ("referee", settings.referee)):
        own = (f"{number}: {described(seats[number])}" for number in sorted(seats))
        found[name] = ", ".join(own) or "no seats of their own"
    return found | {"agents.retries": str(settings.agents.retries)}


def described(seat: Seat) -> str:
    parts = [seat.agent, seat.model, seat.base_url and f"at {seat.base_url}", seat.command]
    return " ".join(filter(None, parts))
