"""`ideas`."""

import shlex
from pathlib import Path
from typing import Any

from slugify import slugify

from labwright.agents.prompts import line
from labwright.campaign.gates import plain_words
from labwright.campaign.ideation.page import LABELS, NARROW, PAGE, profile_rows
from labwright.campaign.ideation.seminar import earlier_settings, hold_seminar, start_from
from labwright.cli.folders import dated_folder
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.errors import InputError

CUT_SHORT = "The evolution was cut short by {}. Mend that, and give --out again to go on."


def run(
    terminal: Terminal,
    source: str,
    out: Path | None,
    feedback: str | None,
    config: str | None,
    assignments: list[str],
) -> None:
    start = start_from(source)
    stem = slugify(start.topic.title, max_length=30, word_boundary=True) or "ideas"
    folder = out or dated_folder("ideas", stem)
    earlier = earlier_settings(folder, start.topic)
    words = plain_words(feedback or "", "--feedback")
    if feedback is not None and not words:
        raise InputError.at("--feedback", "", "it is empty", "say what you think of the ideas")
    if words and not earlier:
        remedy = "name their folder with --out, or guide a new pool with --set direction=TEXT"
        raise InputError.at("--feedback", "", "there are no ideas to give it on", remedy)
    settings = load_settings(config, assignments, earlier)
    terminal.folders.append(folder)
    terminal.err.print(f"Ideas in {folder}. After a stop, give it as --out to go on.", style="dim")
    saved = hold_seminar(folder, start, settings, words)
    show_ideas(terminal, saved)
    show_profile(terminal, saved)
    terminal.say(f"\nRead {folder / PAGE}. The turns cost ${saved['cost_usd']:.2f}.")
    path = shlex.quote(str(folder))
    terminal.say(f"For another generation, repeat this with: --out {path} --feedback TEXT")
    terminal.say(f"To test them, give `labwright run` an agent and: --set ideas.source={path}")
    terminal.answer({"out": str(folder), **saved}, yes=not saved["cut_short"])


def show_ideas(terminal: Terminal, saved: dict[str, Any]) -> None:
    for idea in saved["ideas"]:
        terminal.say(f"\nIdea {idea['number']}: {idea['title']}", "bold")
        terminal.say(f"  {line(idea['hypothesis'], 600)}")
        terminal.say(f"  Untested; {LABELS[idea['reach']['label']]}.", "dim")
        works = [idea["novelty"]["work"]] if idea["novelty"] else idea["reach"]["nearest"][:1]
        for work in works:
            terminal.say(f"  Nearest retrieved work: {line(work['title'])}", "dim")
        scores = (f"{k} {score}" for k, score in idea["assessment"].items() if k != "critique")
        terminal.say(f"  A model's opinion, of 10: {', '.join(scores)}", "dim")


def show_profile(terminal: Terminal, saved: dict[str, Any]) -> None:
    terminal.say()
    profile = saved["profile"]
    for number, row in enumerate(profile_rows(profile) if profile else []):
        terminal.say("{:<26}{:>14}{:>14}".format(*row), None if number else "bold")
    narrow = [NARROW] if profile and profile["narrow"] else []
    cut = [CUT_SHORT.format(saved["cut_short"])] if saved["cut_short"] else []
    for sentence in [*narrow, *cut, *saved["unmeasured"]]:
        terminal.say(sentence, "yellow")
