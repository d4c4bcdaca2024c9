"""`draft`, which is also how `run` begins when it is given an outline."""

import shlex
from pathlib import Path

from labwright.campaign.drafter.delivery import Result, default_folder, draft_study
from labwright.campaign.drafter.material import Material
from labwright.cli.terminal import Terminal
from labwright.settings import Settings


def draft(terminal: Terminal, material: Material, out: Path | None, settings: Settings) -> None:
    result = drafted(terminal, material, out, settings)
    if ready := result["status"] == "qualified":
        terminal.say("Read the evaluator and the splits, which a model wrote. Then:")
        terminal.say(f"  labwright run {shlex.quote(result['study'])} --set agent=...", "bold")
    terminal.answer(result, ready)


def drafted(terminal: Terminal, material: Material, out: Path | None, settings: Settings) -> Result:
    folder = out or default_folder(material)
    terminal.folders.append(folder)
    terminal.err.print(f"Drafting a study in {folder}", style="bold")
    result = draft_study(material, folder, settings)
    if result["status"] == "failed":
        terminal.say(f"No draft qualified. The last is in {result['attempt']}:", "bold red")
        terminal.say(result["reason"])
        terminal.say("To go on, give the command again with a higher --set drafting.rounds=N.")
    else:
        show(terminal, result)
    if result["cost_usd"]:
        terminal.say(f"Drafting cost ${result['cost_usd']:.2f}.")
    return result


def show(terminal: Terminal, result: Result) -> None:
    baseline, missed = result["baseline"], result["status"] == "unreproduced"
    ending = "does not reproduce its paper" if missed else "qualified"
    terminal.say(f"\nThe study in {result['study']} {ending}.", "bold red" if missed else "bold")
    terminal.say(f"The judge says that it tests: {result['tests']}")
    terminal.say(f"The drafter's notes: {result['notes']}")
    terminal.say(f"Baseline: {baseline['mean']:.4g}, with noise {baseline['noise']:.2g}")
    if result["reproduction"]:
        terminal.say(f"Against the paper: {result['reproduction']}.")
    if missed:
        terminal.say(f"The drafter's explanation: {result['reason']}")
        terminal.say(
            "No campaign builds on it until you mend it, or raise paper.tolerance.", "bold"
        )
