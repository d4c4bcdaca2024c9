"""What every `bench` command does before its items run, and after."""

import shlex
from pathlib import Path

from labwright.agents.prompts import line
from labwright.bench.figures import Figure
from labwright.bench.folder import saved_settings
from labwright.bench.result import FILE, Part, Result
from labwright.campaign.consult import require_agent
from labwright.cli.folders import dated_folder
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.settings import Settings

SHOWN_FAILURES = 3


def prepare(
    terminal: Terminal, benchmark: str, out: Path | None, config: str | None, assignments: list[str]
) -> tuple[Path, Settings]:
    folder = out or dated_folder("bench", benchmark)
    settings = load_settings(config, assignments, saved_settings(folder, benchmark))
    require_agent(settings)
    terminal.folders.append(folder)
    terminal.err.print(f"Turns in {folder}. After a stop, give it as --out to go on.", style="dim")
    return folder, settings


def show(terminal: Terminal, folder: Path, result: Result) -> None:
    for part in result.parts:
        show_part(terminal, part)
    terminal.say()
    for seat in dict.fromkeys(result.seats.values()):
        roles = [role for role, taker in result.seats.items() if taker == seat]
        terminal.say(f"{', '.join(roles)}: {seat}")
    cost = "an unknown price" if result.cost_usd is None else f"${result.cost_usd:.2f}"
    terminal.say(f"{result.tokens:,} tokens, for {cost}. Every item is in {folder / FILE}.")
    if result.cut_short:
        again = f"give the command again with --out {shlex.quote(str(folder))}"
        terminal.say(f"{' and '.join(result.cut_short)} ran out. Raise it, and {again}.", "yellow")
    measured = not result.cut_short and all(part.scored for part in result.parts)
    terminal.answer({"out": str(folder), **result.model_dump(mode="json")}, measured)


def show_part(terminal: Terminal, part: Part) -> None:
    counts = f"{len(part.scored)} scored, {len(part.failed)} failed"
    counts += f", {len(part.unfinished)} unfinished" if part.unfinished else ""
    terminal.say(f"\n{part.name}: {part.drawn} of {part.available} drawn; {counts}", "bold")
    if part.note:
        terminal.say(f"  {part.note}", "dim")
    figures = part.figures | {"failed, %": part.failure_percent}
    width = max(map(len, figures))
    for name, figure in figures.items():
        terminal.say(f"  {name:<{width}}  {worded(figure)}")
    for name, reason in list(part.failed.items())[:SHOWN_FAILURES]:
        terminal.say(f"  {line(name, 60)}: {line(reason)}", "yellow")


def worded(figure: Figure) -> str:
    if figure.value is None:
        return "not measured"
    if figure.low is None:
        return f"{figure.value:6.2f}  (no interval)"
    return f"{figure.value:6.2f}  (95%: {figure.low:.2f} to {figure.high:.2f})"
