"""The figures of the paper and the report, drawn from the ledger."""

import io
import itertools
import re
import textwrap
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager, get_font
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from labwright.facts.scores import values
from labwright.facts.summary import Summary
from labwright.facts.tex import code_point
from labwright.ledger.entries.search import Arm

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#666666"
STYLE = {
    "font.size": 9,
    "font.family": "STIXGeneral",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.columnspacing": 1,
    "legend.handlelength": 1.4,
    "pdf.fonttype": 42,
    "svg.hashsalt": "labwright",
}
# A browser sets the labels itself, in any script.
SCREEN = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "svg.fonttype": "none",
    "savefig.transparent": True,
}
NO_DATE: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
MAX_DOTS = 2000
INVISIBLE = re.compile(r"[\n\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]")
# Tried before the machine's other fonts. scripts/setup installs those that matplotlib lacks.
PREFERRED = ["STIXGeneral", "Lohit Devanagari", "FreeSerif", "WenQuanYi Micro Hei", "DejaVu Sans"]


def draw_figures(summary: Summary, kind: str) -> dict[str, bytes]:
    """Those that have something to show, as `pdf` or `svg`."""
    figures = {}
    if rows := gain_rows(summary):
        figures["gains"] = render(lambda axes: gains(axes, summary), 0.6 + 0.3 * len(rows), kind)
    if any(trial.ok for trial in summary.search.first_trials("search")):
        figures["search"] = render(lambda axes: trajectory(axes, summary), 2.5, kind)
    return figures


def render(draw: Callable[[Axes], None], height: float, kind: str, width: float = 6.2) -> bytes:
    style = STYLE | (SCREEN if kind == "svg" else {})
    with rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure.subplots())
        for label in figure.findobj(Text) if kind == "pdf" else []:
            if not label.get_text().isascii():
                label.set_fontfamily(fonts_for(label.get_text())[0])
        figure.savefig(output := io.BytesIO(), format=kind, metadata=NO_DATE[kind])
    return output.getvalue()


def drawable(text: str) -> str:
    """A character that no font has becomes its code point."""
    missing = set() if text.isascii() else fonts_for(text)[1]
    return "".join(code_point(each) if each in missing else each for each in text)


def fonts_for(text: str) -> tuple[list[str], set[str]]:
    """The font families that draw a text, and the characters that no font has."""
    missing, chosen = set(INVISIBLE.sub("", text)), []
    # One font for the whole, if there is one: letters join only within a font.
    whole = (name for name in font_families()[: len(PREFERRED)] if missing <= characters_of(name))
    for name in [*itertools.islice(whole, 1), *font_families()]:
        if missing and (found := missing & characters_of(name)):
            chosen.append(name)
            missing -= found
    return chosen or PREFERRED[:1], missing


@cache
def font_families() -> list[str]:
    # matplotlib's cache never learns of a font that was installed after it was made.
    for path in set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(OSError, RuntimeError):  # A bitmap font, or a damaged one.
            fontManager.addfont(path)
    names = {
        font.name
        for font in fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        and font.fname.lower().endswith((".ttf", ".ttc", "freeserif.otf"))
        and (font.name in PREFERRED or "mpl-data" not in font.fname)  # Its others are for maths.
    }
    return [*(name for name in PREFERRED if name in names), *sorted(names - {*PREFERRED})]


@cache
def characters_of(family: str) -> frozenset[str]:
    font = get_font(fontManager.findfont(FontProperties(family=[family])))
    return frozenset(map(chr, font.get_charmap()))


def gain_rows(summary: Summary) -> list[tuple[str, float, float, float, bool]]:
    final = summary.final
    named = {f"over the {arm}": each for arm, each in final.comparisons.items()}
    if "control" not in summary.distinct_arms:
        del named["over the control"]
    named |= {f"over {name}": each for name, each in final.rivals.items()}
    named |= {f"from {knob}": each for knob, each in final.ablations.items()}
    return [
        (label, each.gain.mean, each.gain.low, each.gain.high, each.verdict != "inconclusive")
        for label, each in named.items()
        if each.gain and summary.has_winner
    ]


def gains(axes: Axes, summary: Summary) -> None:
    rows = gain_rows(summary)
    if margin := summary.spec.metric.margin:
        axes.axvspan(-margin, margin, color=GREY, alpha=0.15, linewidth=0)
    axes.axvline(0, color=GREY, linewidth=0.8)
    for place, (_, mean, low, high, decided) in enumerate(rows):
        colour = BLUE if decided else GREY
        axes.plot([low, high], [place, place], color=colour, linewidth=1.4)
        axes.plot(mean, place, "o", color=colour, markerfacecolor=colour if decided else "white")
    labels = [textwrap.fill(drawable(row[0]), 42, max_lines=2, placeholder="…") for row in rows]
    axes.set_yticks(range(len(rows)), labels)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlabel(f"The winner's gain in {drawable(summary.spec.metric.name)}")


def trajectory(axes: Axes, summary: Summary) -> None:
    metric, search = summary.spec.metric, summary.search
    baseline = search.baseline[search.first_seed].metrics[metric.name]
    axes.axhline(baseline, color=GREY, linestyle="--", linewidth=0.9, label="baseline")
    arms: list[tuple[Arm, str, str]] = [("control", ORANGE, "s"), ("search", BLUE, "o")]
    everything = []
    for arm, colour, marker in arms:
        trials = search.first_trials(arm)
        places = [place for place, trial in enumerate(trials, 1) if trial.ok]
        if scores := values(trials, metric.name):
            best = metric.sign * np.maximum.accumulate(metric.sign * np.array(scores))
            every = len(scores) // MAX_DOTS + 1
            dots = places[::every], scores[::every]
            axes.plot(*dots, marker, color=colour, markersize=3, alpha=0.45, markeredgewidth=0)
            axes.step(places, best, where="post", color=colour, linewidth=1.3, label=arm)
            everything += scores
    hidden = focus(axes, metric.sign, everything, baseline)
    note = f" ({hidden:,} worse lie off the scale)" if hidden else ""
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=f"Candidate{note}", ylabel=drawable(metric.name))
    legend(axes)


def legend(axes: Axes) -> None:
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderpad=0, frameon=False)


def focus(axes: Axes, sign: int, scores: list[float], baseline: float) -> int:
    """A few diverged runs would flatten all the rest, so they are counted instead of drawn."""
    merits = sign * np.array([*scores, baseline])
    best, usual = merits.max(), min(float(np.quantile(merits, 0.35)), sign * baseline)
    floor = usual - 1.5 * (best - usual)
    if usual < best and (hidden := int((merits < floor).sum())):
        axes.set_ylim(*sorted([sign * floor, sign * (best + 0.1 * (best - usual))]))
        return hidden
    return 0
