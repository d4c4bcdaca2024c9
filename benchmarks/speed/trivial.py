"""Time a candidate on an evaluator that costs nothing, beside OpenEvolve."""

from comparison import compare
from peer import evolve
from problems import TRIVIAL
from searches import by_agents, by_trivial_agents, by_tuner


def measure(rig):
    count = rig.size(2000, 150)
    ours, theirs = by_tuner(rig, TRIVIAL, count), evolve(rig, TRIVIAL, count)
    yield from compare("Trivial", ours, theirs)
    yield from theirs.details()
    yield from compare("Trivial", by_agents(rig, TRIVIAL, count, "lean")[0], theirs)
    yield from compare("Trivial", by_trivial_agents(rig)[0], theirs)
