"""The commands that should feel instant."""

from figure import Figure
from problems import TRIVIAL
from rig import usual_seconds
from start import short_campaign


def measure(rig):
    times, (run, _) = rig.size(9, 3), short_campaign(rig)
    yield Figure("--help", usual_seconds(times, "--help"), "s", 0.3)
    yield Figure("status on a trivial study's run", usual_seconds(times, "status", run), "s", 0.3)
    seconds = usual_seconds(times, "evaluate", TRIVIAL.study(rig))
    yield Figure("evaluate on a trivial study", seconds, "s", 1)
