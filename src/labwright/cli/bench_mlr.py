"""`bench mlr`."""

from pathlib import Path
from typing import Annotated

import typer

from labwright.cli.bench_options import Limit, Out
from labwright.cli.options import Config, Json, Set
from labwright.cli.terminal import reporting

app = typer.Typer()


@app.command()
def mlr(
    path: Annotated[
        Path, typer.Argument(metavar="TASKS", help="MLR-Bench's checkout, its tasks/, or one file.")
    ],
    stages: Annotated[
        str,
        typer.Option(metavar="NAMES", help="Of idea, proposal, experiment, writeup, overall; all."),
    ] = "idea,proposal",
    limit: Limit = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Has a task's data in a folder of its name.")
    ] = None,
    campaign_usd: Annotated[
        float, typer.Option(metavar="USD", min=0, help="For each task's draft and campaign.")
    ] = 5,
    campaign_tokens: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Likewise, if budget.tokens is set.")
    ] = None,
    listing: Annotated[
        bool, typer.Option("--list", help="Only load the tasks, and name those that are drawn.")
    ] = False,
    out: Out = None,
    config: Config = None,
    assignments: Set = None,
    as_json: Json = False,
) -> None:
    """Take MLR-Bench's tasks through the stages, and have roles.scorer score each."""
    from labwright.bench.mlr.experiments import Allowance
    from labwright.bench.mlr.tasks import load_tasks
    from labwright.bench.mlr.terms import parse_stages
    from labwright.cli import benching, mlr_running
    from labwright.configure import load_settings

    with reporting(as_json) as terminal:
        wanted, tasks = parse_stages(stages), load_tasks(path, data)
        if listing:
            mlr_running.list_tasks(terminal, tasks, limit, load_settings(config, assignments or []))
        else:
            folder, settings = benching.prepare(terminal, "mlr", out, config, assignments or [])
            allowance = Allowance(campaign_usd, campaign_tokens)
            mlr_running.run(terminal, tasks, limit, wanted, allowance, folder, settings)
