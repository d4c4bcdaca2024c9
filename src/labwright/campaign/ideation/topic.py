"""What ideas are sought for, and the papers that seed them."""

from dataclasses import dataclass, field
from typing import Any

from labwright.agents.prompts import line
from labwright.campaign.literature import own_works
from labwright.ideas.papers import distinct
from labwright.literature.work import Work
from labwright.study.spec import StudySpec
from labwright.study.tree import Tree


@dataclass(frozen=True)
class Topic:
    title: str
    text: str
    """A study's question, or an outline."""
    seeds: list[Work] = field(default_factory=list)
    program: Tree = field(default_factory=lambda: Tree({}))
    tried: list[str] = field(default_factory=list)
    """What earlier campaigns of a series tried."""


def title_of(outline: str) -> str:
    return line(outline.strip().splitlines()[0].lstrip("# "), 120)


def seeds_of(spec: StudySpec, references: str, papers: list[dict[str, Any]]) -> list[Work]:
    """The baseline's paper, and the study's references."""
    published = [Work(title=spec.paper.title, source="study")] if spec.paper else []
    own = own_works(references, papers, f"{spec.title} {spec.question}")
    return distinct([*published, *(work for _, work in own)])
