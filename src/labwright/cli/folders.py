"""Where a command writes when it is given no --out."""

import itertools
import time
from pathlib import Path


def dated_folder(parent: str, stem: str) -> Path:
    """One that does not exist yet."""
    name = f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(folder for name in names if not (folder := Path(parent, name)).exists())
