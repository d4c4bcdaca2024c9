"""A sandbox whose launchers last, so that an agent's turn need not start an interpreter."""

import threading
from pathlib import Path

from labwright.sandbox.base import Job, Launcher, Sandbox

# A turn's time limit shrinks near a deadline, and then each job is new.
MOST_KEPT = 6


class Lent:
    """A launcher that its owner closes."""

    def __init__(self, launcher: Launcher):
        self.start = launcher.start

    def close(self) -> None:
        """Each sandbox that it started ends by itself."""


class Warm:
    """Only the launcher is shared: each job still gets a new sandbox."""

    def __init__(self, sandbox: Sandbox, entry: str):
        """Jobs with another entry than this start as they would without it."""
        self.name = sandbox.name
        self.python = sandbox.python
        self._sandbox = sandbox
        self._entry = entry
        self._kept: list[tuple[Job, Launcher]] = []
        self._lock = threading.Lock()

    def launcher(self, job: Job) -> Launcher:
        with self._lock:
            found = next((launcher for known, launcher in self._kept if known == job), None)
            if not found and job.entry == self._entry and len(self._kept) < MOST_KEPT:
                self._kept.append((job, found := self._sandbox.launcher(job)))
        return Lent(found) if found else self._sandbox.launcher(job)

    def exposes(self, path: Path) -> bool:
        return self._sandbox.exposes(path)

    def close(self) -> None:
        with self._lock:
            while self._kept:
                self._kept.pop()[1].close()
