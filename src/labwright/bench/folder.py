"""A benchmark's folder, which holds the answers of one set of agents and models."""

import json
from contextlib import closing
from pathlib import Path
from typing import get_args

from labwright.agents.seats import PAIR, seat_for
from labwright.campaign.campaign import setup_of
from labwright.campaign.team.panel import Panel
from labwright.errors import InputError
from labwright.ledger import glance
from labwright.ledger.entries import Setup, Subject
from labwright.ledger.store import Ledger
from labwright.settings import Role, Seat, Settings

REMEDY = "name another folder with --out"


def title_of(benchmark: str) -> str:
    return f"bench {benchmark}"


def saved_settings(folder: Path, benchmark: str) -> Settings | None:
    """Those with which the folder was last used. It must be new, or this benchmark's."""
    if not (folder / glance.NAME).is_file():
        if folder.is_file() or any(path.name != glance.LOCK for path in folder.glob("*")):
            raise InputError.at(folder, "", "it exists and is not empty", REMEDY)
        return None
    with closing(Ledger(folder)) as ledger:
        record = ledger.record
    if record.entries and [each.title for each in record.all(Subject)] != [title_of(benchmark)]:
        raise InputError.at(folder, "", f"`{title_of(benchmark)}` did not make it", REMEDY)
    return record.setup.settings if record.all(Setup) else None


def claim(panel: Panel, benchmark: str) -> None:
    """Refuses a folder whose answers were given on other terms."""
    ledger, now = panel.ledger, terms(panel.settings)
    if not ledger.record.all(Subject):
        ledger.append(Subject(title=title_of(benchmark), text=json.dumps(now)))
    before = json.loads(ledger.record.all(Subject)[0].text)
    for name in before | now:
        if before.get(name) != now.get(name):
            problem = f"its answers are with {before.get(name)}, not {now.get(name)}"
            raise InputError.at(ledger.folder, name, problem, REMEDY)
    ledger.append(setup_of(panel.settings, panel.sandbox))


def terms(settings: Settings) -> dict[str, str]:
    """Who answers, and how many chances each gets."""
    found = {f"roles.{role}": described(seat_for(settings, role)) for role in get_args(Role)}
    for number in settings.worker:
        found[f"worker.{number}"] = " and ".join(
            described(seat_for(settings, role, number)) for role in get_args(Role) if role in PAIR
        )
    return found | {"agents.retries": f"{settings.agents.retries} retries"}


def described(seat: Seat) -> str:
    parts = [seat.agent, seat.model, seat.base_url and f"at {seat.base_url}", seat.command]
    return " ".join(filter(None, parts))
