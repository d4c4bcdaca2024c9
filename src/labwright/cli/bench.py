"""The `bench` group. Each benchmark's command is in a file of its own, and imports late."""

import typer

from labwright.cli import bench_aaar, bench_mlr

app = typer.Typer(no_args_is_help=True, help="Measure a model in a role, on a public benchmark.")
app.add_typer(bench_aaar.app)
app.add_typer(bench_mlr.app)
