"""A time on a usual input, beside that on one ten times as large."""

from figure import Figure

SCALES = 1, 10


def growth(what, usual, large, unit="s"):
    times = " and ".join(Figure(what, each, unit).amount(each) for each in (usual, large))
    return Figure(f"{what}: {times}", large / usual, "times", SCALES[1])
