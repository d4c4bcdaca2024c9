"""What the audit and the report share in parsing LaTeX with pylatexenc."""

from typing import Any

from pylatexenc.latexwalker import get_default_latex_context_db
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

Node = Any
# Environments, each with the arguments that it takes.
TABLES = {"tabular": "[{", "longtable": "[{", "tabularx": "{{", "tabular*": "{{"}
BOXES = {"minipage": "[{", "subfigure": "[{", "wrapfigure": "[{{", "thebibliography": "{"}


def context_with(macros: dict[str, str], environments: dict[str, str]) -> Any:
    """The parser's own knowledge, with these before it."""
    context = get_default_latex_context_db()
    context.add_context_category(
        "labwright",
        macros=[MacroSpec(*each) for each in macros.items()],
        environments=[EnvironmentSpec(*each) for each in (TABLES | BOXES | environments).items()],
        prepend=True,
    )
    return context


def arguments_of(node: Node) -> list[Node]:
    found = node.nodeargd.argnlist if node.nodeargd else []
    return [each for each in found or [] if each and each.latex_verbatim() != "*"]


def verbatim(nodes: list[Node]) -> str:
    return "".join(node.latex_verbatim() for node in nodes or [] if node)
