"""A review and a revision come on top of an audited paper, so their failure stops nothing else."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from labwright.agents.prompts import line
from labwright.campaign.team.panel import SpentError
from labwright.errors import InputError, MachineError
from labwright.sandbox.process import OutageError


@contextmanager
def surviving(note: Callable[[str], object]) -> Iterator[None]:
    """`note` is told the cause."""
    try:
        yield
    except SpentError as limit:
        note(f"{limit} ran out")
    except (InputError, MachineError) as error:
        if isinstance(error, OutageError) and error.is_short:
            raise  # The step waits it out.
        note(line(str(error), 600))
