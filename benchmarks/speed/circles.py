"""Time a candidate on circle packing, beside OpenEvolve."""

from statistics import median

from figure import Figure
from peer import evolve
from problems import CIRCLES
from searches import by_agents, by_tuner, cycles_of, settled


def measure(rig):
    count, rounds = rig.size(60, 16), []
    for _ in range(rig.size(3, 1)):
        peer_ends, peer_calls = evolve(rig, CIRCLES, count)
        ends, calls = cycles_of(by_agents(rig, CIRCLES, count)[0])
        rounds.append((settled(peer_ends), peer_calls, settled(ends), calls))
    theirs, peer_calls, ours, calls = map(median, zip(*rounds, strict=True))
    yield Figure(f"Circles, {count} candidates, api agent: a candidate", ours, "ms", theirs / 2)
    yield Figure("OpenEvolve: a candidate", theirs, "ms")
    yield Figure("OpenEvolve: model calls a candidate", peer_calls)
    yield Figure("api agent: model calls a candidate", calls)
    yield Figure("api agent: time over model calls", ours / calls, "ms")
    yield Figure("tuner, with no model: a candidate", settled(by_tuner(rig, CIRCLES, count)), "ms")
