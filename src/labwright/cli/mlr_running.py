"""What `bench mlr` does."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from labwright.agents.prompts import line
from labwright.bench.mlr.experiments import Allowance, Experimenter
from labwright.bench.mlr.stages import BENCHMARK, Stages
from labwright.bench.mlr.tasks import Task
from labwright.bench.mlr.terms import check_settings
from labwright.bench.runner import contest, draw
from labwright.blocks.prefect_server import prefect_server
from labwright.campaign.campaign import Campaign
from labwright.campaign.scoring.stages import LATER
from labwright.cli.benching import show
from labwright.cli.terminal import Terminal
from labwright.facts.text import counted
from labwright.ledger.opinions import StageName
from labwright.settings import Settings


def list_tasks(
    terminal: Terminal, tasks: dict[str, Task], limit: int | None, settings: Settings
) -> None:
    names = draw(list(tasks), limit, settings.seed)
    for name in names:
        terminal.say(f"{line(name, 40):<32}  {line(tasks[name].title, 60)}")
    terminal.say(f"{counted(len(tasks), 'task')} loaded, and {len(names)} drawn.", "bold")
    terminal.answer({"available": len(tasks), "drawn": names})


def run(
    terminal: Terminal,
    tasks: dict[str, Task],
    limit: int | None,
    stages: list[StageName],
    allowance: Allowance,
    folder: Path,
    settings: Settings,
) -> None:
    check_settings(settings, allowance if set(stages) & set(LATER) else None)
    with contest(folder, BENCHMARK, settings) as host, ExitStack() as stack:
        experimenter = Experimenter(host, allowance, conductor(terminal, stack))
        show(terminal, folder, Stages(host, stages, experimenter).run(tasks, limit))


def conductor(terminal: Terminal, stack: ExitStack) -> Callable[[Campaign], None]:
    """Runs the campaign flow, on a server that starts when it is first needed."""
    server = cache(lambda: stack.enter_context(prefect_server()))

    def conduct(campaign: Campaign) -> None:
        wait_for_server = server()  # Before Prefect is imported.
        from labwright.cli.conduct import run_flow

        run_flow(terminal, campaign, wait_for_server)

    return conduct
