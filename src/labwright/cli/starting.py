"""What `run` starts from: a study, or an outline that is drafted first."""

from pathlib import Path
from typing import NamedTuple

from labwright.campaign.drafter.outline import is_outline
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.errors import InputError


class Start(NamedTuple):
    study: Path
    assignments: list[str]


def starting_point(
    terminal: Terminal,
    source: str,
    data: Path | None,
    config: str | None,
    assignments: list[str],
    out: Path | None,
) -> Start | None:
    """None if no draft qualified."""
    if not is_outline(source):
        if data:
            remedy = "put it in the study's data folder, or give an outline instead of a study"
            raise InputError.at("--data", "", "it is only for an outline", remedy)
        return Start(Path(source), assignments)
    from labwright.campaign.drafter.delivery import budget_left
    from labwright.campaign.drafter.material import gather
    from labwright.campaign.freezing import check_unused
    from labwright.cli.drafting import drafted

    if out:
        check_unused(out)
    settings = load_settings(config, assignments)
    result = drafted(terminal, gather(source, data, None, None), None, settings)
    if result["status"] != "qualified":
        terminal.answer(result, yes=False)
        return None
    return Start(Path(result["study"]), [*assignments, *budget_left(settings, result)])
