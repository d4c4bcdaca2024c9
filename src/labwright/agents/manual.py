"""A turn that waits in a folder, for a person or an outside assistant."""

import json
import logging
import shutil
import threading
import time
from pathlib import Path

from labwright.agents.base import Assignment, Reply
from labwright.agents.session import EndedError
from labwright.guest import desk
from labwright.guest.workspace import MAX_BYTES, read_start
from labwright.sandbox.base import Sandbox

log = logging.getLogger(__name__)

SETTLE_SECONDS = 3
PACKAGES = f"{desk.OWN}/packages"
OWN_SHELL = f"\nYour shell is your own. For the installed packages, set PYTHONPATH={PACKAGES}.\n"


class Manual:
    def check(self, sandbox: Sandbox) -> str:
        return "turns will wait in the run folder, under turns/"

    def take_turn(self, assignment: Assignment) -> Reply:
        folder = assignment.run_folder / "turns" / assignment.key
        prompt = folder / desk.OWN / "prompt.md"
        if not prompt.exists():  # Else it is left from before a stop, with someone's work in it.
            shutil.rmtree(folder, ignore_errors=True)
            public = assignment.job.mounts.get("public")
            desk.lay_out(folder, assignment.files, str(public) if public else None)
            (folder / PACKAGES).symlink_to(assignment.job.mounts["packages"])
            prompt.write_text(assignment.prompt + OWN_SHELL, encoding="utf-8")
        log.warning("Waiting for you: follow %s", prompt)
        stopped = threading.Event()
        assignment.on_stop(stopped.set)
        while not is_answered(folder / desk.ANSWER):
            desk.serve_try(folder, assignment.run_trial)
            if stopped.wait(0.1):
                raise EndedError("the campaign stopped")
        (folder / PACKAGES).unlink(missing_ok=True)  # Or a zipped run folder would hold them all.
        return Reply(desk.collect(folder))


def is_answered(path: Path) -> bool:
    """A file that is not JSON may be half written, so it must lie still first."""
    try:
        if not path.is_file():
            return False
        json.loads(read_start(path, MAX_BYTES))
    except OSError:
        return False
    except (ValueError, RecursionError):
        return path.stat().st_size > 0 and time.time() - path.stat().st_mtime > SETTLE_SECONDS
    return True
