"""Whether a long search slows down, and the controller's memory."""

from functools import cache

from figure import Figure
from helpers import entries
from problems import TRIVIAL
from rig import pace, run_campaign
from searches import search_ends

from labwright.ledger.entries.campaign import End


@cache
def long_campaign(rig):
    """A whole campaign. Each search trial is of a new candidate, from the tuner."""
    count, study = rig.size(10_000, 400), TRIVIAL.study(rig, tuned=True)
    run, ran = run_campaign(rig, study, f"budget.trials={count}", "control.share=0", watch=True)
    return run, ran, count


def measure(rig):
    run, ran, count = long_campaign(rig)
    ends, span = search_ends(run, count), rig.size(500, 100)
    first, last = pace(ends[:span]), pace(ends[-span:])
    yield Figure(
        f"The last {span} of {count:,} trials against the first", last / first, "times", 1.2
    )
    yield Figure(f"a trial, in the first {span}", first, "ms")
    yield Figure(f"a trial, in the last {span}", last, "ms")
    late = ran.began + ran.seconds - entries(run, End)[-1].time
    yield Figure("from the campaign's end to the command's, for MLflow", late, "s")
    yield Figure("The controller's peak memory in that campaign", ran.peak_mb, "MB", 500)
