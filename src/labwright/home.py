"""Where state lives that is not in a run folder."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def home(name: str) -> Path:
    """A private folder under `LABWRIGHT_HOME`."""
    root = Path(os.environ.get("LABWRIGHT_HOME") or user_data_path("labwright"))
    folder = root.expanduser().resolve() / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def downloads(name: str) -> Path:
    """A folder for public files that can be fetched again. All of a user's homes share it."""
    return user_cache_path("labwright") / name
