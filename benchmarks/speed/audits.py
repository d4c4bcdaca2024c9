"""The audit and the report of a long campaign, and the audit of another system's folder."""

import sys

from figure import Figure
from foreign import write_foreign
from growth import long_campaign
from rig import execute, usual_seconds

# In a process of its own, so that imports and the reading of the ledger count.
REPORT = """
import pathlib, sys
from labwright.collector import collect_seldom
collect_seldom()
from labwright.facts.summary import Summary
from labwright.ledger.store import Ledger
from labwright.report.page import report_page
report_page(Summary(Ledger(pathlib.Path(sys.argv[1])).record), None)
"""


def measure(rig):
    run, _, count = long_campaign(rig)
    yield Figure(f"audit on {count:,} trials", usual_seconds(1, "audit", run), "s", 10)
    report = execute(sys.executable, "-c", REPORT, run)
    yield Figure(f"The report on {count:,} trials", report.seconds, "s", 10)
    yield Figure("its size", (run / "report.html").stat().st_size / 1e6, "MB")
    yield Figure(f"status on {count:,} trials", usual_seconds(3, "status", run), "s", 0.3)
    for scale, name in ((1, "an outside folder"), (10, "one ten times its size")):
        seconds = usual_seconds(
            1, "audit", write_foreign(rig.place("outside"), scale), codes=(0, 1)
        )
        yield Figure(f"audit on {name}", seconds, "s", 10)
