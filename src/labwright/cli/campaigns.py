"""`run`, `resume` and `rerun`."""

import itertools
import shutil
import time
from pathlib import Path

from labwright.blocks.prefect_server import prefect_server
from labwright.cli.studies import checked_study
from labwright.cli.terminal import Terminal
from labwright.errors import InputError
from labwright.ledger.entries import Rerun, Setup
from labwright.ledger.glance import require_ledger
from labwright.ledger.record import Record
from labwright.settings import Settings, load_settings
from labwright.study.load import Study


def run(
    terminal: Terminal, path: Path, out: Path | None, config: str | None, assignments: list[str]
) -> None:
    settings = load_settings(config, assignments)
    study = checked_study(path)
    folder = out or default_folder(study)
    with prefect_server() as wait_for_server:
        # Imported while the server starts.
        from labwright.campaign.campaign import freeze, open_campaign
        from labwright.cli.conduct import conduct

        existed = folder.exists()
        freeze(study, folder)
        drafted = False
        try:
            with open_campaign(folder, lambda _: settings) as campaign:
                try:
                    conduct(terminal, campaign, folder, wait_for_server)
                finally:
                    drafted = bool(campaign.record.step("drafting"))
        except InputError:
            # A refused study cannot be resumed, so its folder would only be in the way.
            if not drafted:
                shutil.rmtree(folder.resolve())
                if existed:
                    folder.resolve().mkdir()
            raise


def default_folder(study: Study) -> Path:
    name = f"{study.folder.name}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(folder for name in names if not (folder := Path("runs", name)).exists())


def resume(
    terminal: Terminal,
    folder: Path,
    assignments: list[str],
    step: str | None = None,
    reopen: bool = False,
) -> None:
    require_ledger(folder)
    with prefect_server() as wait_for_server:
        from labwright.campaign.campaign import open_campaign
        from labwright.campaign.rerun import check_change, step_named
        from labwright.cli.conduct import conduct

        step = step and step_named(step)

        def settings(record: Record) -> Settings:
            if not record.all(Setup):
                raise InputError.at(
                    folder, "", "its campaign never began", "remove it and run again"
                )
            changed = load_settings(None, assignments, record.setup.settings)
            check_change(record, changed, step, reopen)
            return changed

        with open_campaign(folder, settings) as campaign:
            campaign.reopen = reopen
            if step:
                campaign.ledger.append(Rerun(step=step))
            conduct(terminal, campaign, folder, wait_for_server)
