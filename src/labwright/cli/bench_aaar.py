"""`bench aaar`."""

from pathlib import Path
from typing import Annotated

import typer

from labwright.cli.bench_options import Limit, Out
from labwright.cli.options import Config, Json, Set
from labwright.cli.terminal import reporting

app = typer.Typer()


@app.command()
def aaar(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="The folder of AAAR-1.0 or of ReviewCritique.")
    ],
    task: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="equations, experiments, weaknesses or critique. Default: all that DATA has.",
        ),
    ] = None,
    limit: Limit = None,
    out: Out = None,
    config: Config = None,
    assignments: Set = None,
    as_json: Json = False,
) -> None:
    """Measure a model as a referee: equations, experiments, weaknesses and critique."""
    from labwright.bench.aaar.data import load
    from labwright.bench.aaar.tasks import Tasks
    from labwright.bench.result import conclude
    from labwright.bench.runner import contest
    from labwright.cli.benching import prepare, show

    with reporting(as_json) as terminal:
        items = load(data, [name for each in task or [] for name in each.split(",")])
        folder, settings = prepare(terminal, "aaar", out, config, assignments or [])
        tasks = Tasks(items, limit)
        with contest(folder, "aaar", settings) as panel:
            show(terminal, folder, conclude(panel, "aaar", list(tasks.run(panel))))
