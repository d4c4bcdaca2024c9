"""Time a candidate on an evaluator that costs nothing, beside OpenEvolve."""

from figure import Figure
from peer import evolve
from problems import TRIVIAL
from searches import by_trivial_agents, by_tuner, cycles_of, settled


def measure(rig):
    count = rig.size(2000, 150)
    tuner = settled(by_tuner(rig, TRIVIAL, count))
    peer_ends, peer_calls = evolve(rig, TRIVIAL, count)
    ends, calls = cycles_of(by_trivial_agents(rig)[0])

    theirs = settled(peer_ends)
    yield Figure(f"Trivial, {count:,} candidates, tuner: a candidate", tuner, "ms", theirs / 2)
    yield Figure("OpenEvolve: a candidate", theirs, "ms")
    yield Figure("OpenEvolve: model calls a candidate (the tuner makes none)", peer_calls)

    ours, theirs = settled(ends), settled(peer_ends[: len(ends)])
    yield Figure(f"Trivial, {len(ends)} candidates, api agent: a candidate", ours, "ms", theirs / 2)
    yield Figure(f"OpenEvolve: a candidate, in its first {len(ends)}", theirs, "ms")
    yield Figure("api agent: model calls a candidate", calls)
    yield Figure("api agent: time over model calls", ours / calls, "ms")
