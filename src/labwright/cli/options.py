"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Study = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.")]
Run = Annotated[Path, typer.Argument(metavar="RUN", help="A campaign's run folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in budget.trials=40."),
]
Data = Annotated[
    Path | None, typer.Option(metavar="PATH", help="The file or folder of data for an outline.")
]
Config = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|PRESET",
        help="A YAML file of settings, or quick, lean, thorough, expensive, screen or supervised.",
    ),
]
By = Annotated[
    str | None, typer.Option(metavar="NAME", help="Your name, for the paper. Default: your login.")
]
