"""Setting up a job's private folder, and reporting what goes wrong in the user's code."""

import random
import sys
import traceback
from pathlib import Path
from typing import Any

from .wire import Channel, Kind

MAX_BYTES = 50 << 20
MAX_FILES = 5000


def unpack(files: dict[str, bytes], folder: Path = Path()) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def enter(files: dict[str, bytes], seed: int) -> None:
    """Makes the files importable and seeds the global generators."""
    import numpy as np

    unpack(files)
    sys.path.insert(0, str(Path.cwd()))
    random.seed(seed)
    np.random.seed(seed)


def send_point(channel: Channel, name: str, value: Any, step: Any = None) -> None:
    channel.send(Kind.LOG, [str(name), float(value), None if step is None else float(step)])


def failure(error: BaseException, where: str) -> dict[str, str]:
    """Prints the user's part of the traceback, and describes the error for the controller."""
    here = str(Path(__file__).parent)
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [f for f in trace.stack if not f.filename.startswith((here, "<frozen"))]
    print("".join(trace.format()).replace(f"{Path.cwd()}/", ""), end="", file=sys.stderr)
    own = [frame for frame in trace.stack if Path(frame.filename).is_relative_to(Path.cwd())]
    line = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return {
        "status": "out_of_memory" if isinstance(error, MemoryError) else "crashed",
        "reason": f"{where} raised {type(error).__name__}: {str(error)[:500]}{line}",
    }
