"""The options that the `bench` commands share."""

from pathlib import Path
from typing import Annotated

import typer

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where the turns are kept. Give it again to go on."),
]
Limit = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Draw this many items, by --set seed. Default: all."),
]
