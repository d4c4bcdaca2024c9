"""`status`."""

import contextlib
import shlex
import sqlite3
import time
from dataclasses import asdict
from pathlib import Path

from rich.table import Column, Table
from rich.text import Text

from labwright.cli.terminal import Terminal
from labwright.errors import InputError
from labwright.ledger.glance import NAME, Glance, glance, require_ledger
from labwright.ledger.registry import known_folders

SHOWN = 30


def list_campaigns(terminal: Terminal) -> None:
    found = []
    for folder in known_folders():
        with contextlib.suppress(sqlite3.DatabaseError):  # One damaged folder hides no other.
            found.append(glance(folder))
    found.sort(key=lambda each: each.started, reverse=True)
    headings = (
        Column(name, no_wrap=True) for name in ("Started", "Status", "Verdict", "Trials", "Cost")
    )
    table = Table(*headings, Column("Run", overflow="fold"), box=None)
    for each in found[:SHOWN]:
        started = time.strftime("%Y-%m-%d %H:%M", time.localtime(each.started))
        cells = each.status, each.verdict or "", str(each.trials), f"${each.cost_usd:.2f}"
        table.add_row(started, *cells, Text(each.run))
    if not terminal.as_json:
        terminal.out.print(table if found else "No campaigns yet.", soft_wrap=False)
    if len(found) > SHOWN:
        terminal.say(f"{len(found) - SHOWN} older ones are listed by --json.")
    terminal.answer({"campaigns": [asdict(each) for each in found]})


def show_campaign(terminal: Terminal, folder: Path) -> None:
    require_ledger(folder)
    try:
        state = glance(folder)
    except sqlite3.DatabaseError as error:
        raise InputError.at(folder / NAME, "", str(error), "restore it from a copy") from None
    terminal.say(state.title, "bold")
    for name, text in details(state).items():
        if text:
            terminal.say(f"  {name + ':':<11}{text}")
    terminal.answer(asdict(state), state.status == "completed")


def details(state: Glance) -> dict[str, str | None]:
    stopped = state.status in ("interrupted", "failed")
    return {
        "Status": state.status,
        "Reason": state.reason,
        "Last step": state.last_step,
        "Verdict": state.verdict,
        "Trials": str(state.trials),
        "Cost": f"${state.cost_usd:.2f}",
        "Report": str(Path(state.run, "report.html")) if state.verdict else None,
        "To go on": f"labwright resume {shlex.quote(state.run)}" if stopped else None,
    }
