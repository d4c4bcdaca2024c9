"""Python's garbage collector, in the processes that are Labwright's own."""

import atexit
import gc


def collect_seldom() -> None:
    """Imports make millions of objects and no garbage. Searching them takes seconds."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # The last searches, as the process ends, would free nothing.
