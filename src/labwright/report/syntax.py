"""Parses a paper's LaTeX, knowing which arguments its commands take and which of them print."""

import re

from pylatexenc import latex2text, latexwalker

from labwright.facts.fact import closing_brace
from labwright.latex import Node, context_with, verbatim

HEADINGS = {"section": 1, "subsection": 2, "subsubsection": 3}
CITES = ("cite", "citep", "citet", "citealp", "parencite", "textcite")
REFS = ("ref", "eqref", "autoref", "cref", "Cref")
STYLES = {"emph": "em", "textit": "em", "textbf": "strong", "texttt": "code", "url": "code"}
STYLES |= {"textsuperscript": "sup", "textsubscript": "sub", "underline": "u", "rtl": "bdi"}
# Arguments that print nothing. A group that follows them is read as text.
SILENT = {
    **dict.fromkeys(["vspace", "hspace", "color", "textcolor", "cellcolor", "rowcolor"], "*[{"),
    **dict.fromkeys(["href", "cline", "scalebox", "raisebox", "parbox", "script"], "[{"),
    **dict.fromkeys(["pagestyle", "thispagestyle", "bibliographystyle", "bibliography"], "{"),
    **dict.fromkeys(["multirow", "resizebox", "setlength", "addtolength", "setcounter"], "{{"),
    **dict.fromkeys(["addlinespace", "toprule", "midrule", "bottomrule", "linebreak"], "["),
    **dict.fromkeys(["date", "input"], "[{"),
    **dict.fromkeys(["rule", "fontsize"], "[{{"),
    "maketitle": "",
}
MACROS = {
    **SILENT,
    **dict.fromkeys(
        [*HEADINGS, "paragraph", "title", "author", "caption", "includegraphics"], "*[{"
    ),
    **dict.fromkeys(CITES, "*[[{"),
    **dict.fromkeys([*REFS, *STYLES, "label"], "{"),
    **{"fact": "{{", "multicolumn": "{{{", "bibitem": "[{", "footnote": "[{", "item": "["},
}
DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand)\*?\s*\{?\\([A-Za-z]+)\}?((?:\[[^]]*\])*)\s*\{"
)
UNPRINTED = re.compile(
    r"(\\[\\%]|\\begin\{verbatim\}.*?\\end\{verbatim\})"  # Here % is no comment.
    r"|%[^\n]*(?:\n(?![ \t]*\n)[ \t]*)?|\\cmidrule(?:\(\w*\))?\{[^}]*\}",
    re.DOTALL,
)
URL = re.compile(r"\\(?:url|href)\{[^{}]*\}")
TITLE = re.compile(r"\\(?:title|author)\s*\{")
MAX_DEFINITION = 500
SIGNS = {"textquotedbl": '"', "textless": "<", "textgreater": ">", "textasciigrave": "`"}
SIGNS |= {"textasciicircum": "^", "textasciitilde": "~", "LaTeX": "LaTeX", "newblock": " "}
SIGNS |= {"surd": "√", "textperiodcentered": "·"}

CONTEXT = context_with(MACROS, {})
PLAIN = latex2text.LatexNodes2Text()


def parse(source: str) -> list[Node]:
    walker = latexwalker.LatexWalker(source, CONTEXT, tolerant_parsing=True)
    return [node for node in walker.get_latex_nodes()[0] or [] if node]


def body_of(source: str) -> str:
    """What prints, with the author's shorthands written out."""
    source = URL.sub(lambda url: re.sub(r"(?<!\\)[%&]", r"\\\g<0>", url[0]), source)
    source = UNPRINTED.sub(lambda match: match[1] or "", source)
    shorthands = {}
    while match := DEFINITION.search(source):
        end = closing_brace(source, match.end())
        if not match[2] and end - match.end() < MAX_DEFINITION:
            shorthands[match[1]] = f"{{{source[match.end() : end]}"
        source = source[: match.start()] + source[end:]
    preamble, _, body = source.partition("\\end{document}")[0].rpartition("\\begin{document}")
    titles = TITLE.finditer(preamble)
    body = "".join(preamble[t.start() : closing_brace(preamble, t.end())] for t in titles) + body
    for _ in range(2):  # One may use another, or itself.
        body = re.sub(r"\\([A-Za-z]+|.)", lambda use: shorthands.get(use[1], use[0]), body)
    return body


def name_of(node: Node) -> str:
    """A command's name. The `&` between cells is `cell`, since `\\&` is a command."""
    between = getattr(node, "specials_chars", "") == "&"
    return "cell" if between else str(getattr(node, "macroname", ""))


def key_of(nodes: list[Node]) -> str:
    return verbatim(nodes).strip("{} \n")


def sign_of(node: Node) -> str:
    """The character that a command or a ligature stands for, if any."""
    if name_of(node) == "verb":
        return str(getattr(node.nodeargd, "verbatim_text", ""))
    try:
        return SIGNS.get(name_of(node)) or str(PLAIN.node_to_text(node))
    except (AttributeError, IndexError, KeyError, TypeError):  # It lacks its arguments.
        return ""


def split_at(nodes: list[Node], *names: str) -> list[tuple[Node, list[Node]]]:
    """Each separator with what follows it. The first part has none."""
    parts: list[tuple[Node, list[Node]]] = [(None, [])]
    for node in nodes:
        if name_of(node) in names:
            parts.append((node, []))
        else:
            parts[-1][1].append(node)
    return parts


def alignments(columns: str) -> list[str]:
    """The letter of each column in a table's `{lrp{2cm}}`."""
    columns = re.sub(r"\*\{(\d\d?)\}\{(\w+)\}", lambda many: many[2] * int(many[1]), columns[1:-1])
    while (shorter := re.sub(r"\{[^{}]*\}", "", columns)) != columns:
        columns = shorter
    return re.findall("[A-Za-z]", columns)
