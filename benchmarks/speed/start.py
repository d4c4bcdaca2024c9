"""From `labwright run` to the ledger's first trial."""

from statistics import median

from figure import Figure
from helpers import entries
from problems import TRIVIAL
from rig import labwright, run_campaign
from searches import SEARCH_ONLY

from labwright.home import home
from labwright.ledger.entries.trials import Trial


def measure(rig):
    def usual():
        return median(short_campaign(rig)[1] for _ in range(rig.size(3, 1)))

    if not any(home("environments").iterdir()):
        short_campaign(rig)  # Installs the study's packages.
    yield Figure("run to its first trial, from cold", usual(), "s", 8)
    try:
        labwright("up")
        yield Figure("run to its first trial, with the servers up", usual(), "s", 3)
    finally:
        labwright("down")


def short_campaign(rig):
    """Its run folder, and the seconds until its first trial was recorded."""
    run, ran = run_campaign(rig, TRIVIAL.study(rig, tuned=True), "budget.trials=2", *SEARCH_ONLY)
    return run, entries(run, Trial)[0].time - ran.began
