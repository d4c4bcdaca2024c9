"""Where state lives that is not in a run folder."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home(name: str) -> Path:
    """A private folder under `LABWRIGHT_HOME`."""
    root = Path(os.environ.get("LABWRIGHT_HOME") or user_data_path("labwright"))
    folder = root.expanduser().resolve() / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
