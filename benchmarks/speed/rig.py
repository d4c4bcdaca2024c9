"""What the measurements share: a scratch folder and home, the command, and clocks."""

import os
import platform
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil
from helpers import LABWRIGHT
from scripted_model import KEY

from labwright.collector import collect_seldom
from labwright.sandbox.choose import choose_sandbox
from labwright.settings import usable_cores

WORKERS = 2
NOT_OURS = ("PREFECT_API_URL", "MLFLOW_TRACKING_URI", "ANTHROPIC_", "OPENAI_", "CLAUDE")


@dataclass(frozen=True)
class Rig:
    folder: Path
    small: bool

    def size(self, full, small):
        return small if self.small else full

    def place(self, name):
        """A path that does not exist yet."""
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.folder), name)


@dataclass(frozen=True)
class Ran:
    began: float
    """By the clock of the ledger's rows."""
    seconds: float
    peak_mb: float


@contextmanager
def open_rig(small, keep):
    collect_seldom()  # As the command does.
    for name in [name for name in os.environ if name.startswith(NOT_OURS)]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="labwright-speed-") as scratch:
        folder = (keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        os.environ.update(LABWRIGHT_HOME=str(folder / "home"), OPENAI_API_KEY=KEY)
        yield Rig(folder, small)


def machine():
    sandbox = choose_sandbox("auto", "labwright-sandbox").name
    system = f"{usable_cores()} {platform.machine()} cores, Python {platform.python_version()}"
    return f"{system}, {sandbox}; the load was {os.getloadavg()[0]:.1f} at the start"


def execute(*argv, codes=(0,), watch=False, **options):
    """`watch` samples the memory of the process itself, and makes the time coarser."""
    with tempfile.TemporaryFile() as output:
        began, peak = time.time(), 0
        with subprocess.Popen(
            [*map(str, argv)], stdout=output, stderr=output, **options
        ) as process:
            while watch and process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, psutil.Process(process.pid).memory_info().rss)
                time.sleep(0.05)
        seconds = time.time() - began
        if (code := process.returncode) not in codes:
            output.seek(0)
            text = output.read()[-3000:].decode(errors="replace")
            raise SystemExit(f"{' '.join(map(str, argv))} ended with {code}:\n{text}")
    return Ran(began, seconds, peak / 1e6)


def labwright(*arguments, **options):
    return execute(LABWRIGHT, *arguments, **options)


def run_campaign(rig, study, *settings, **options):
    """The run folder, and how the command went."""
    run = rig.place("run")
    assignments = [word for each in (f"workers={WORKERS}", *settings) for word in ("--set", each)]
    return run, labwright("run", study, "--out", run, *assignments, **options)


def usual_seconds(times, *arguments, **options):
    return median(labwright(*arguments, **options).seconds for _ in range(times))


def pace(ends):
    """The milliseconds from one of these moments to the next."""
    return 1000 * (max(ends) - min(ends)) / (len(ends) - 1)
