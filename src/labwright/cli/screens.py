"""`screen`: a cheap campaign for each study and direction, then a ranked table."""

import json
import math
import shlex
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from rich.table import Column, Table
from rich.text import Text

from labwright.blocks.prefect_server import prefect_server
from labwright.campaign.checks import checked_study
from labwright.cli.folders import dated_folder
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.errors import InputError, MachineError
from labwright.facts.screening import outlook
from labwright.hashing import hash_values
from labwright.ledger.glance import NAME, glance
from labwright.ledger.store import Ledger
from labwright.settings import Settings
from labwright.study.load import Study

NOTE = "Gains are on search data, so they rank and do not prove. A screen opens no final split."


@dataclass
class Row:
    study: str
    direction: str | None
    run: str
    metric: str
    screen: dict[str, Any] = field(default_factory=dict)
    cost_usd: float = 0
    error: str | None = None

    @property
    def standing(self) -> tuple[bool, float]:
        promise = self.screen.get("promise")
        return bool(self.error), math.inf if promise is None else -promise


def screen(
    terminal: Terminal,
    paths: list[Path],
    directions: list[str],
    out: Path | None,
    config: str | None,
    assignments: list[str],
) -> None:
    base = load_settings(config, assignments, load_settings("screen"))
    plans = [
        base.changed({"autonomy": "screen", "direction": direction}, "--direction")
        for direction in dict.fromkeys(directions) or {base.direction}
    ]
    if base.agent == "tuner" and plans[0].direction:
        raise InputError.at("--direction", "", "the tuner reads no words", "add --set agent=NAME")
    studies = list({(study := checked_study(path)).folder: study for path in paths}.values())
    out = out or dated_folder("runs", "screen")
    with prefect_server() as wait_for_server:
        try:
            rows = [
                screen_one(terminal, s, p, out, wait_for_server) for s in studies for p in plans
            ]
        except KeyboardInterrupt:
            terminal.err.print(f"To go on, repeat the command with --out {shlex.quote(str(out))}")
            raise
    rows.sort(key=lambda row: row.standing)
    result = {"ranking": [asdict(row) for row in rows]}
    out.mkdir(parents=True, exist_ok=True)
    (out / "screen.json").write_text(json.dumps(result, indent=2) + "\n")
    show_ranking(terminal, rows)
    terminal.answer(result, not any(row.error for row in rows))


def screen_one(
    terminal: Terminal, study: Study, settings: Settings, out: Path, wait: Callable[[], None]
) -> Row:
    """One that fails costs the others nothing."""
    from labwright.campaign.begin import continued_campaign, new_campaign
    from labwright.cli.conduct import run_flow

    mark = hash_values(str(study.folder), settings.direction)[:4]
    folder = out / f"{study.folder.name}-{mark}"
    row = Row(study.folder.name, settings.direction, str(folder), study.spec.metric.name)
    if (folder / NAME).exists() and (promoted := outlook_if_promoted(folder)):
        return replace(row, screen=promoted, cost_usd=glance(folder).cost_usd)
    try:
        with (
            continued_campaign(folder, lambda _: settings)
            if (folder / NAME).exists()
            else new_campaign(study, folder, settings)
        ) as campaign:
            run_flow(terminal, campaign, wait)
    except (InputError, MachineError, OSError) as error:
        terminal.err.print(f"Error: {error}", style="red")
        row.error = str(error)
    if (folder / "result.json").exists():
        result = json.loads((folder / "result.json").read_bytes())
        row.screen, row.cost_usd = result.get("screen", {}), result["cost_usd"]
    return row


def outlook_if_promoted(folder: Path) -> dict[str, Any] | None:
    """Such a campaign is left alone, and keeps the place that its screen gave it."""
    with closing(Ledger(folder)) as ledger:
        record, step = ledger.record, ledger.record.step("screening")
        if not step or record.setup.settings.autonomy == "screen":
            return None
        return asdict(outlook(record.until(record.hashes[step.seq - 1])))


def show_ranking(terminal: Terminal, rows: list[Row]) -> None:
    numbers = (Column(name, no_wrap=True) for name in ("Gain", "95% interval", "At least", "Cost"))
    table = Table("", Column("Run", overflow="fold"), "Baseline", *numbers, box=None)
    for place, row in enumerate(rows, 1):
        name = "\n".join(filter(None, [Path(row.run).name, row.direction]))
        table.add_row(str(place), *map(Text, (name, *cells(row), f"${row.cost_usd:.2f}")))
    if not terminal.as_json:
        terminal.out.print("\n", table, NOTE, sep="\n", soft_wrap=False)
    if (rows[0].screen.get("gain") or 0) > 0:
        terminal.say(f"To test the first in full: labwright promote {shlex.quote(rows[0].run)}")


def cells(row: Row) -> tuple[str, str, str, str]:
    if row.error:
        return "", "failed", "", ""
    found = row.screen
    baseline = f"{found['baseline']:.4g} {row.metric}"
    if found["gain"] is None:
        return baseline, "none", "", ""
    interval = f"{found['low']:+.2g} to {found['high']:+.2g}"
    return baseline, f"{found['gain']:+.2g}", interval, f"{found['promise']:+.1%}"
