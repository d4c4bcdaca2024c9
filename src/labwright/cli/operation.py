"""The commands that schedule, watch and supervise campaigns."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from labwright.cli.options import GUIDING, OPERATING, By, Config, Json, Run, Set, Study
from labwright.cli.terminal import reporting

app = typer.Typer()


@app.command(rich_help_panel=OPERATING)
def status(
    run: Annotated[Path | None, typer.Argument(metavar="RUN", help="A run folder.")] = None,
    as_json: Json = False,
) -> None:
    """List the campaigns of this machine, or show one."""
    from labwright.cli.status import list_campaigns, show_campaign

    with reporting(as_json) as terminal:
        show_campaign(terminal, run) if run else list_campaigns(terminal)


@app.command(rich_help_panel=OPERATING)
def up(
    docker: Annotated[
        bool, typer.Option("--docker", help="Also a worker that runs campaigns in containers.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Start Prefect, a worker and the MLflow UI on loopback. Campaigns then use them."""
    from labwright.cli import servers

    with reporting(as_json) as terminal:
        servers.up(terminal, docker)


@app.command(rich_help_panel=OPERATING)
def down(as_json: Json = False) -> None:
    """Stop what `up` started."""
    from labwright.cli import servers

    with reporting(as_json) as terminal:
        servers.down(terminal)


@app.command(rich_help_panel=OPERATING)
def deploy(
    study: Study,
    cron: Annotated[str | None, typer.Option(help="When to run, as in '0 2 * * *'.")] = None,
    interval: Annotated[
        str | None, typer.Option(help="Or how often, as in 30m, 12h or 1d.")
    ] = None,
    timezone: Annotated[str | None, typer.Option(help="Default: this machine's.")] = None,
    now: Annotated[bool, typer.Option("--now", help="Also start a campaign at once.")] = False,
    name: Annotated[str | None, typer.Option(help="Default: the study's folder's.")] = None,
    pool: Annotated[str | None, typer.Option(help="The work pool. Default: labwright.")] = None,
    runs: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: runs/scheduled in the study.")
    ] = None,
    secret: Annotated[
        list[str] | None,
        typer.Option(metavar="VARIABLE=BLOCK", help="Take a key from a Prefect Secret block."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Delete the deployment.")] = False,
    config: Config = None,
    assignments: Set = None,
    as_json: Json = False,
) -> None:
    """Schedule campaigns of a study, each going on from the last."""
    from labwright.campaign.checks import checked_study
    from labwright.cli import servers

    with reporting(as_json) as terminal:
        checked = None if remove else checked_study(study)
        servers.require_server(terminal)
        from labwright.cli import deploying  # Prefect reads the server's address as it loads.

        if not checked:
            return deploying.remove(terminal, study, name)
        options = deploying.Options(
            name, cron, interval, timezone, pool, runs, secret or [], config, assignments or [], now
        )
        return deploying.deploy(terminal, checked, options)


@app.command(rich_help_panel=GUIDING)
def screen(
    studies: Annotated[list[Path], typer.Argument(metavar="STUDY", help="Studies' folders.")],
    direction: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Where agents should look. A campaign for each."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the run folders. Default: under ./runs.")
    ] = None,
    config: Config = None,
    assignments: Set = None,
    as_json: Json = False,
) -> None:
    """Search several studies or directions cheaply, and rank them."""
    from labwright.cli import screens

    with reporting(as_json) as terminal:
        screens.screen(terminal, studies, direction or [], out, config, assignments or [])


@app.command(rich_help_panel=GUIDING)
def promote(run: Run, assignments: Set = None, by: By = None, as_json: Json = False) -> None:
    """Take a screened campaign on as a supervised one, with a full budget."""
    from labwright.cli import campaigns

    with reporting(as_json) as terminal:
        campaigns.promote(terminal, run, assignments or [], by or getpass.getuser())


@app.command(rich_help_panel=GUIDING)
def approve(
    run: Run,
    choose: Annotated[
        int | None, typer.Option(metavar="N", help="The direction to test. Default: the first.")
    ] = None,
    reject: Annotated[bool, typer.Option("--reject", help="Say no instead.")] = False,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Your reasons, for the paper.")] = "",
    by: By = None,
    as_json: Json = False,
) -> None:
    """Answer the question at which a supervised campaign waits."""
    from labwright.cli import people

    with reporting(as_json) as terminal:
        people.approve(terminal, run, not reject, choose, note, by or getpass.getuser())


@app.command(rich_help_panel=GUIDING)
def steer(
    run: Run,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A hint, unless marked otherwise.")],
    rule: Annotated[bool, typer.Option("--rule", help="Every program must obey it.")] = False,
    test: Annotated[bool, typer.Option("--test", help="The next cycle tries exactly it.")] = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Give a campaign's agents a hint, a new rule or a test to run."""
    from labwright.cli import people

    with reporting(as_json) as terminal:
        people.steer(terminal, run, text, rule, test, by or getpass.getuser())
