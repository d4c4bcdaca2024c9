"""The campaigns that this machine has opened."""

import os
from pathlib import Path

from labwright.home import home
from labwright.ledger.glance import NAME


def remember(campaign_id: str, folder: Path) -> None:
    """Notes where a campaign was last opened, for `labwright status`."""
    (home("campaigns") / campaign_id).write_bytes(bytes(folder))


def known_folders() -> list[Path]:
    folders = {Path(os.fsdecode(path.read_bytes())) for path in home("campaigns").iterdir()}
    return [folder for folder in folders if (folder / NAME).is_file()]
