"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

# The groups of commands in --help.
MAKING, RUNNING, CHECKING = "Make a study", "Run campaigns", "Check a paper, a machine or a model"
OPERATING, GUIDING = "Watch and schedule", "Supervise"


def set_option(example: str) -> Any:
    """`--set`, with an example that has an effect on the command."""
    help_text = f"Change a setting, as in {example}. May be repeated."
    return typer.Option("--set", metavar="KEY=VALUE", help=help_text)


Study = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.")]
Run = Annotated[Path, typer.Argument(metavar="RUN", help="A campaign's run folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Set = Annotated[list[str] | None, set_option("budget.trials=40")]
SetAgent = Annotated[list[str] | None, set_option("agent=api or model=anthropic:NAME")]
Data = Annotated[
    Path | None, typer.Option(metavar="PATH", help="The file or folder of data for an outline.")
]
Config = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|PRESET",
        help="Settings from a YAML file, or the preset quick, lean, thorough, expensive, screen, "
        "supervised or internagent.",
    ),
]
By = Annotated[
    str | None, typer.Option(metavar="NAME", help="Your name, for the paper. Default: your login.")
]
