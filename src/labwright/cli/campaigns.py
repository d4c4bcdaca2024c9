"""`run`, `resume`, `rerun` and `promote`. What is slow to import loads while the server starts."""

from pathlib import Path

from labwright.blocks.prefect_server import prefect_server
from labwright.campaign.checks import checked_study
from labwright.cli.folders import dated_folder
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.ledger.entries.campaign import Rerun
from labwright.ledger.glance import require_ledger
from labwright.settings import Settings


def run(
    terminal: Terminal,
    path: Path,
    out: Path | None,
    previous: Path | None,
    config: str | None,
    assignments: list[str],
) -> None:
    settings = load_settings(config, assignments)
    study = checked_study(path)
    folder = out or dated_folder("runs", study.folder.name)
    terminal.folders.append(folder)
    with prefect_server() as wait_for_server:
        from labwright.campaign.begin import new_campaign, next_campaign
        from labwright.cli.conduct import conduct

        with (
            next_campaign(path, folder, settings, previous)
            if previous
            else new_campaign(study, folder, settings)
        ) as campaign:
            conduct(terminal, campaign, folder, wait_for_server)


def resume(
    terminal: Terminal,
    folder: Path,
    assignments: list[str],
    step: str | None = None,
    reopen: bool = False,
) -> None:
    require_ledger(folder)
    terminal.folders.append(folder)
    with prefect_server() as wait_for_server:
        from labwright.campaign.begin import continued_campaign
        from labwright.campaign.rerun import step_named
        from labwright.cli.conduct import conduct

        def configure(settings: Settings) -> Settings:
            return load_settings(None, assignments, settings)

        rerun = Rerun(step=step_named(step), reopen=reopen) if step else None
        with continued_campaign(folder, configure, rerun) as campaign:
            conduct(terminal, campaign, folder, wait_for_server)


def promote(terminal: Terminal, folder: Path, assignments: list[str], by: str) -> None:
    require_ledger(folder)
    with prefect_server() as wait_for_server:
        from labwright.campaign.promotion import promoted_campaign
        from labwright.cli.conduct import conduct

        with promoted_campaign(folder, assignments, by) as campaign:
            conduct(terminal, campaign, folder, wait_for_server)
