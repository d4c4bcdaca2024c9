"""Runs one function of the Labwright library in a sandbox that has the library mounted."""

import pkgutil
import sys
from pathlib import Path

from .wire import Channel, Kind


def main(channel: Channel, paths: dict[str, str]) -> None:
    _, function = channel.receive()
    sys.path.insert(0, str(Path(paths["labwright"]).parent))
    channel.send(Kind.RESULT, pkgutil.resolve_name(function)(paths))
