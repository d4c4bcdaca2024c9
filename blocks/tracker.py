"""Feeds MLflow from the ledger in the background, so that tracking never holds up a trial."""

import logging
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Self

from labwright.blocks.tracking import Tracking
from labwright.ledger.record import Record

log = logging.getLogger(__name__)

INTERVAL_SECONDS = 2
PATIENCE_SECONDS = 30
SILENT_SECONDS = 20
MLFLOW_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    # We try again ourselves, and MLflow's own back-off lasts minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}


class Tracker:
    def __init__(self, tracking: Tracking, record: Record, folder: Path):
        self._arguments = tracking, record, folder
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="tracker", daemon=True)
        self._problem: Exception | None = None
        self._progress: Callable[[], int] = lambda: -1
        self.link: str | None = None
        """The campaign's page in MLflow, once there is one."""

    def __enter__(self) -> Self:
        for name, value in MLFLOW_DEFAULTS.items():
            os.environ.setdefault(name, value)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join(SILENT_SECONDS)
        if self._thread.is_alive():
            log.warning(
                "The results are written. Waiting for MLflow; Ctrl-C leaves it to `resume`."
            )
        progress = None
        while self._thread.is_alive() and progress != self._progress():
            progress = self._progress()
            self._thread.join(PATIENCE_SECONDS)
        if self._problem or self._thread.is_alive():
            cause = str(self._problem or "it is not answering")[:300]
            log.warning("MLflow is behind, and `labwright resume` will catch it up: %s", cause)

    def _follow(self) -> None:
        from labwright.blocks.mlflow_mirror import Mirror  # Slow, and it reads the defaults above.

        mirror = None
        while True:
            last = self._closing.is_set()
            try:
                mirror = mirror or Mirror(*self._arguments)
                self._progress = mirror.progress
                while mirror.sync():
                    pass
                self._problem, self.link = None, mirror.link
            except Exception as error:  # Tracking that is down never costs a result.
                mirror, self._problem = None, error
            if last:
                return
            self._closing.wait(INTERVAL_SECONDS)
