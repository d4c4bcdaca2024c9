"""The live line in the terminal, and a line for each step that ends."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from labwright.campaign.campaign import Campaign
from labwright.campaign.progress import Progress
from labwright.cli.terminal import Terminal
from labwright.facts.text import duration
from labwright.ledger.entries.campaign import Step


@contextmanager
def showing_progress(terminal: Terminal, campaign: Campaign) -> Iterator[None]:
    progress, spinner = Progress(campaign), Spinner("dots")

    def show(step: Step) -> None:
        name = step.name.replace("_", " ")
        terminal.err.print(f"  {name:<17}{duration(step.seconds):>8}  {step.summary}")

    def line() -> Spinner:
        spinner.update(text=Text(progress.line(), no_wrap=True, overflow="ellipsis"))
        return spinner

    campaign.listeners.append(show)
    live = Live(get_renderable=line, console=terminal.err, transient=True, redirect_stdout=False)
    with live if terminal.err.is_terminal else nullcontext():
        yield
