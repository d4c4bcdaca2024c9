"""Time a candidate on circle packing, beside OpenEvolve."""

from comparison import Search, compare
from peer import evolve
from problems import CIRCLES
from searches import by_agents, by_tuner


def measure(rig):
    count = rig.size(60, 16)
    rounds = [
        (evolve(rig, CIRCLES, count), by_agents(rig, CIRCLES, count, "lean")[0])
        for _ in range(rig.size(3, 1))
    ]
    theirs, ours = (middle(searches) for searches in zip(*rounds, strict=True))
    yield from compare("Circles", ours, theirs)
    yield from theirs.details()
    yield from compare("Circles", by_agents(rig, CIRCLES, count)[0], theirs)
    yield from compare("Circles", by_tuner(rig, CIRCLES, count), theirs)
    ours, theirs = by_agents(rig, CIRCLES, 10 * count, "lean")[0], evolve(rig, CIRCLES, 10 * count)
    yield from compare("Circles", ours, theirs)
    yield from theirs.details()


def middle(searches):
    return sorted(searches, key=Search.each)[len(searches) // 2]
