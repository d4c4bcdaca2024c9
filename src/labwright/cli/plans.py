"""`run --plan`."""

import tempfile
from pathlib import Path

from labwright.blocks.prefect_server import connect_to_server
from labwright.campaign.begin import new_campaign
from labwright.campaign.checks import checked_study
from labwright.campaign.forecast import Forecast, forecast
from labwright.campaign.ideation.pool import most_turns
from labwright.campaign.ideation.saved import read_finalists
from labwright.campaign.reviewing import review_turns
from labwright.campaign.series import inherit
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.facts.text import counted, duration
from labwright.settings import Settings

SERVER_SECONDS = 6


def plan(
    terminal: Terminal, path: Path, previous: Path | None, config: str | None, changes: list[str]
) -> None:
    settings, study = load_settings(config, changes), checked_study(path)
    terminal.err.print("Timing a few trials, which are not kept.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "plan")
        legacy = inherit(previous, study, settings, folder) if previous else None
        with new_campaign(study, folder, settings, legacy) as campaign:
            found = forecast(campaign)
            agents = f", besides agents' turns for up to ${campaign.usd_cap:g}"
    seconds = found.seconds + (0 if connect_to_server() else SERVER_SECONDS)
    show(terminal, found, duration(seconds) + agents * bool(settings.active_roles))
    pool = show_pool(terminal, settings) | show_review(terminal, settings)
    terminal.answer(
        {
            "trials": found.trials | {"total": sum(found.trials.values())},
            "most_trials": found.most_trials,
            "seconds": round(seconds, 1),
            "hours": seconds / 3600,
            "final_seeds": found.final_seeds,
            "detectable_gain": found.sensitivity.detectable,
            "warning": found.sensitivity.warning,
            **pool,
        }
    )


def show_pool(terminal: Terminal, settings: Settings) -> dict[str, int]:
    options = settings.ideas
    if settings.agent == "tuner" or not options.wanted:
        return {}
    cycles = options.top * options.components
    if options.source:
        cycles = sum(len(each.methodology.components) for each in read_finalists(options.source))
    turns = most_turns(settings)
    before = f"about {counted(turns, 'turn')} before any code"
    terminal.say(f"Pool of ideas: {before}, then up to {counted(cycles, 'cycle')}", "bold")
    return {"pool_turns": turns, "pool_cycles": cycles}


def show_review(terminal: Terminal, settings: Settings) -> dict[str, int]:
    if not settings.has_referees or settings.autonomy == "screen":
        return {}
    turns = review_turns(settings)
    terminal.say(f"Review: about {counted(turns, 'turn')}, with what the paper leaves", "bold")
    return {"review_turns": turns}


def show(terminal: Terminal, found: Forecast, time: str) -> None:
    terminal.say(f"Trials: about {sum(found.trials.values())}, at most {found.most_trials}", "bold")
    for purpose, count in found.trials.items():
        terminal.say(
            f"  {purpose:<10}{count:>6}" + f"  on {found.final_seeds} seeds" * (purpose == "final")
        )
    terminal.say(f"Time: about {time}", "bold")
    least = found.sensitivity.detectable
    terminal.say(f"Smallest detectable gain: {f'about {least:.2g}' if least else 'any'}", "bold")
    if found.sensitivity.warning:
        terminal.say(found.sensitivity.warning, "yellow")
