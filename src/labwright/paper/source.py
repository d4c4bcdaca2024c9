"""The paper's source folder: a writer's draft or the template's text, with the ledger's facts."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from labwright.facts.agents import listed_ideas
from labwright.facts.exploring import pool_of, profiles
from labwright.facts.fact import Facts
from labwright.facts.people import disclosures
from labwright.facts.summary import Summary, script_figures
from labwright.facts.tex import to_tex
from labwright.ledger.outputs import Library, Source
from labwright.paper.draft import filled
from labwright.paper.scripts import PREAMBLE, script_files
from labwright.paper.venue import Venue
from labwright.study.tree import Files

BACKGROUND = 12


def as_tex(value: object) -> Markup:
    """Markup is LaTeX of our own. Every other value that a template prints is escaped."""
    return value if isinstance(value, Markup) else Markup(to_tex(str(value)))


TEMPLATES = Environment(
    loader=PackageLoader("labwright.paper"),
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<<",
    variable_end_string=">>",
    comment_start_string="<#",
    comment_end_string="#>",
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=StrictUndefined,
    autoescape=True,  # So that a macro's output is Markup.
    finalize=as_tex,
)
TEMPLATES.globals["scripts"] = Markup(PREAMBLE)


class Composer:
    """Sets any number of drafts from the same facts and figures."""

    def __init__(self, summary: Summary, venue: Venue | None):
        from labwright.figures import draw_figures  # matplotlib is slow to load.

        self.summary = summary
        self.venue = venue
        self.library = summary.record.output(Library).sources
        self.figures = draw_figures(summary, "pdf")
        self.floats = floats_of(summary, list(self.figures))

    def compose(self, facts: Facts, draft: str) -> Files:
        """With no draft, the template writes the text."""
        cited: dict[str, Source] = {}
        placed: set[str] = set()

        def cite(*keys: str) -> Markup:
            known = {
                k: self.library[k] for k in keys if k in self.library and self.library[k].citable
            }
            cited.update(known)
            return Markup(f"\\citep{{{','.join(known)}}}" if known else "")

        def place(name: str) -> Markup:
            """Each table or figure once, however often it is asked for."""
            if name in placed or name not in self.floats:
                return Markup()
            placed.add(name)
            return render(f"floats/{name.replace(':', '-')}")

        def render(name: str, **more: Any) -> Markup:
            return Markup(TEMPLATES.get_template(f"{name}.tex.j2").render(values | more))

        values = self._values(facts) | {
            "body": bool(draft),
            "cite": cite,
            "place": place,
            "cited": cited,
        }
        body = Markup(filled(draft, facts, place, cite, render("limitations")) if draft else "")
        source = re.sub(r"\n{3,}", "\n\n", str(render("paper", body=body)))
        return {**self._files(), **script_files(source), "paper.tex": source.encode()}

    def _values(self, facts: Facts) -> dict[str, Any]:
        summary, venue = self.summary, self.venue
        own = [k for k, s in self.library.items() if s.origin in ("bib", "pdf") and s.citable]
        return {
            "f": lambda *parts: Markup(facts.macro(".".join(map(str, parts)))),
            "has": lambda *parts: bool(getattr(facts.get(".".join(map(str, parts))), "text", "")),
            "numbered": lambda *parts: numbered(facts, *parts),
            "preamble": venue and Markup(venue.preamble),
            "title_block": venue and venue.title and Markup(venue.title),
            "key": Markup,
            "background": own[:BACKGROUND],
            "figures": self.figures,
            "floats": self.floats,
            "listed": listed_ideas(summary),
            "pooled": pool_of(summary),
            "profiles": profiles(summary),
            "people": range(1, len(disclosures(summary.record)) + 1),
            "lineage": summary.ideas.ancestry(summary.final.winner),
            "knob_number": {name: number for number, name in enumerate(summary.spec.knobs, 1)},
            "summary": summary,
            "spec": summary.spec,
            "final": summary.final,
            "sample": (sample := summary.final.sample),
            "analysis": summary.analysis,
            "arms": summary.opening.arms,
            "versus": summary.final.comparisons,
            "timed": any(trial.timed for trial in summary.record.baseline_trials),
            "searched": summary.trials["search"] > 0,
            "halved": len({trial.seed for trial in summary.search.arm("search")}) > 1,
            "continued": summary.series and summary.series.previous,
            "exact": summary.spec.deterministic and sample.basis == "scalar",
        }

    def _files(self) -> Files:
        files = {f"figures/{name}.pdf": content for name, content in self.figures.items()}
        images = script_figures(self.summary.record)
        files |= {f"figures/{Path(name).name}": png for name, png in images.items()}
        return (self.venue.files if self.venue else {}) | files


def numbered(facts: Facts, stem: str, part: str = "") -> list[int]:
    """The numbers N for which there is a fact `stem.N.part`."""
    pattern = re.compile(rf"{re.escape(stem)}\.(\d+)" + (rf"\.{part}" if part else ""))
    return [int(match[1]) for name in facts if (match := pattern.fullmatch(name))]


def floats_of(summary: Summary, figures: list[str]) -> dict[str, str]:
    """The tables and figures that this campaign has, by label, with what each shows."""
    tuned = summary.trials["control" if summary.by_agents else "search"]
    candidates = {
        "tab:final": (not summary.sealed, "each program's final score, with its interval"),
        "tab:gains": (summary.has_winner, "the winner's gain and verdict over each other program"),
        "tab:conditions": (
            summary.final.conditions,
            "the scores and the verdict in each condition",
        ),
        "fig:gains": ("gains" in figures, "those gains as a plot of intervals"),
        "fig:search": ("search" in figures, "each candidate's search score, beside the control's"),
        "tab:profile": (profiles(summary), "how widely the ideas spread, beside human papers"),
        "tab:knobs": (
            tuned and 0 < len(summary.spec.knobs) <= 25,
            "the baseline's knobs, as tuned",
        ),
    }
    return {label: about for label, (exists, about) in candidates.items() if exists}


def sample_page(venue: Venue) -> Files:
    """The venue's preamble and ours, around one word."""
    preamble = TEMPLATES.get_template("preamble.tex.j2").render(preamble=Markup(venue.preamble))
    source = f"{preamble}\\begin{{document}}{venue.title or ''}\nText.\\end{{document}}"
    return venue.files | {"paper.tex": source.encode()}
