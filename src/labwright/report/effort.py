"""What each arm had spent when it reached each score, and the charts of it."""

import base64
from dataclasses import dataclass, field, replace
from functools import partial

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from labwright.facts.summary import Summary
from labwright.figures import BLUE, GREY, ORANGE, legend, render, trajectory
from labwright.ledger.entries.base import Entry
from labwright.ledger.entries.search import Arm
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Call, Turn
from labwright.ledger.outputs import Exploration

COLOURS: dict[Arm, str] = {"search": BLUE, "control": ORANGE}
NARROW = 3.5


@dataclass(frozen=True)
class Point:
    best: float
    trials: int = 0
    failed: int = 0
    seconds: float = 0
    usd: float = 0


@dataclass
class Effort:
    spent: Point
    steps: list[Point] = field(default_factory=list)
    """Where the best score rose."""


def efforts(summary: Summary) -> dict[Arm, Effort]:
    """Of the arms that ran. A score counts if it is on the shared seed and could have won."""
    return {arm: effort(summary, arm) for arm in COLOURS if summary.search.arm(arm)}


def effort(summary: Summary, arm: Arm) -> Effort:
    search, metric = summary.search, summary.spec.metric
    counting = {t.seq for t in search.first_trials(arm) if search.first_gain(t) is not None}
    now = Point(search.baseline[search.first_seed].metrics[metric.name])
    steps = [now]
    for entry in spending(summary, arm):
        if isinstance(entry, Call):
            now = replace(now, usd=now.usd + (entry.cost_usd or 0))
        elif isinstance(entry, Turn):
            now = replace(now, seconds=now.seconds + entry.seconds)
        elif isinstance(entry, Trial):
            counts = now.trials + 1, now.failed + (not entry.ok), now.seconds + entry.seconds
            now = Point(now.best, *counts, now.usd)
            if entry.seq in counting and metric.sign * (entry.metrics[metric.name] - now.best) > 0:
                steps.append(now := replace(now, best=entry.metrics[metric.name]))
    return Effort(now, steps)


def spending(summary: Summary, arm: Arm) -> list[Entry]:
    record, step = summary.record, summary.record.step(Exploration.step)
    assert step
    agents = [*record.all(Call), *record.all(Turn)] if arm == "search" else []
    entries = [*summary.search.arm(arm), *(each for each in agents if each.seq < step.seq)]
    return sorted(entries, key=lambda entry: entry.seq)


def effort_charts(summary: Summary, arms: dict[Arm, Effort]) -> list[Markup]:
    costs = {"trials": "Trials", "seconds": "Seconds of work"}
    if any(each.spent.usd for each in arms.values()):
        costs["usd"] = "Model cost in dollars"
    return [
        Markup('<img class="chart" alt="The best score so far. Across: {}" src="{}">').format(
            label, svg(render(partial(climb, summary, arms, cost, label), 2.5, "svg", NARROW))
        )
        for cost, label in costs.items()
        if arms
    ]


def climb(summary: Summary, arms: dict[Arm, Effort], cost: str, label: str, axes: Axes) -> None:
    for arm, each in arms.items():
        points = [*each.steps, each.spent]
        across, up = [getattr(point, cost) for point in points], [point.best for point in points]
        axes.step(across, up, where="post", color=COLOURS[arm], linewidth=1.6, label=arm)
        axes.plot(across[-1], up[-1], "o", color=COLOURS[arm], markersize=4)
    axes.axhline(up[0], color=GREY, linestyle="--", linewidth=0.9, label="baseline")
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=cost == "trials"))
    axes.set(xlabel=label, ylabel=f"Best {summary.spec.metric.name}")
    legend(axes)


def search_chart(summary: Summary) -> Markup:
    """The paper's figure, drawn again for a phone, where shrinking it would lose its labels."""
    draw = partial(trajectory, summary=summary)
    return Markup(
        '<picture><source media="(max-width: 36rem)" srcset="{}">'
        '<img class="chart" alt="Each candidate, and the best so far" src="{}"></picture>'
    ).format(svg(render(draw, 2.7, "svg", NARROW)), svg(render(draw, 2.6, "svg", 7)))


def svg(data: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(data).decode()}"
