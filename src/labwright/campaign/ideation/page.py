"""What `labwright ideas` leaves to be read: ideas.json, and the same as a page."""

import json
from pathlib import Path
from typing import Any

from jinja2 import PackageLoader

from labwright.campaign.ideation.saved import NAME
from labwright.report import templating
from labwright.study.tree import Tree

PAGE = "ideas.html"
MEASURES = {
    "breadth": "Breadth",
    "distance": "Distance from the seeds",
    "coverage": "Recent keywords covered",
    "impact": "Impact of nearest papers",
}
LABELS = {
    "local": "local extension",
    "unmeasured": "local extension, as far as was measured",
    "distant": "distant from the retrieved papers",
}
NARROW = "The pool is narrow: its ideas are closer together than the papers are."
TEMPLATES = templating.TEMPLATES.overlay(loader=PackageLoader("labwright.campaign.ideation"))


def profile_rows(profile: dict[str, Any]) -> list[list[str]]:
    """With a heading first."""
    sides = [profile["ideas"], profile["papers"]]
    rows = [["", f"Ideas ({sides[0]['count']})", f"Papers ({sides[1]['count']})"]]
    for key, name in MEASURES.items():
        rows.append([name, *("not measured" if s[key] is None else f"{s[key]:.3f}" for s in sides)])
    return rows


def write_files(folder: Path, saved: dict[str, Any]) -> None:
    rows = saved["profile"] and profile_rows(saved["profile"])
    page = TEMPLATES.get_template("ideas.html.j2").render(
        saved, rows=rows, labels=LABELS, narrow=NARROW
    )
    texts = {NAME: json.dumps(saved, indent=2, ensure_ascii=False) + "\n", PAGE: page}
    Tree({name: text.encode(errors="replace") for name, text in texts.items()}).replace_in(folder)
