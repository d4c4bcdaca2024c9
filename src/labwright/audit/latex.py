"""Reads LaTeX into a document, with what it includes and what its own macros print."""

import bisect
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from pylatexenc import latexwalker as walker

from labwright.audit.document import MARKS, Document, Kind, Passage, sentence_spans
from labwright.facts.fact import closing_brace
from labwright.latex import TABLES, Node, arguments_of, context_with, verbatim

HEADINGS = {"chapter": 1, "section": 1, "subsection": 2, "subsubsection": 3, "paragraph": 4}
CITES = """
cite citep citet citealp citeauthor citeyear parencite textcite autocite citealt citeyearpar
footcite Citet Citep
""".split()
REFS = ("ref", "eqref", "autoref", "cref", "Cref", "pageref")
# For each command, the arguments that print nothing. What follows them is read as text.
SILENT = {
    **dict.fromkeys(["vspace", "hspace", "color", "textcolor", "cellcolor", "rowcolor"], "*[{"),
    **dict.fromkeys(["url", "href", "cline", "scalebox", "raisebox", "pagestyle", "parbox"], "[{"),
    **dict.fromkeys(["multicolumn", "multirow", "resizebox", "setlength", "addtolength"], "{{"),
    **dict.fromkeys(["fontsize", "setcounter", "addtocounter", "rule"], "[{{"),
    **dict.fromkeys(["bibliographystyle", "graphicspath", "script", "typeout"], "{"),
    **dict.fromkeys(["addlinespace", "toprule", "midrule", "bottomrule", "linebreak"], "["),
}
OWN = {
    **dict.fromkeys(HEADINGS, "*[{"),
    **dict.fromkeys(CITES, "*[[{"),
    **dict.fromkeys([*REFS, "label", "input", "include", "bibliography"], "{"),
    **{"fact": "{{", "caption": "*[{", "includegraphics": "*[{", "bibitem": "[{", "item": ""},
}
LISTS = dict.fromkeys(["algorithm", "algorithmic", "itemize", "enumerate"], "[")
DISPLAYS = ("equation", "align", "gather", "multline", "eqnarray", "displaymath")
SIGNS = {"%": "%", "&": "and", "_": "_", "times": "×", "pm": "±", "dots": "…", "ldots": "…"}  # noqa: RUF001
DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|[gex]?def)\*?\s*\{?\\(\w+)\}?(?:\[[^]]*\]|#\d|\s)*\{"
)
UNPRINTED = re.compile(
    r"\\[\\%]|(%[^\n]*|\\iffalse\b.*?\\fi\b|\\cmidrule(?:\(\w*\))?\{[^}]*\}"
    r"|\\begin\{(comment|tikzpicture|filecontents\*?)\}.*?\\end\{\2\})",
    re.DOTALL,
)
MAX_DEPTH = 8
MAX_EXPANSIONS = 20_000

CONTEXT = context_with(SILENT | OWN, LISTS)


def read_latex(
    file: str, source: str, include: Callable[[str], tuple[str, str] | None]
) -> Document:
    """`include` gives the path and the text of a file that `\\input` names."""
    reader = Reader(include)
    reader.read(file, source, top=True)
    reader.flush()
    return reader.document


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def printed_part(source: str) -> str:
    """Without comments and the like, and with every character in its place."""
    return UNPRINTED.sub(lambda match: blank(match[0]) if match[1] else match[0], source)


class Reader:
    def __init__(self, include: Callable[[str], tuple[str, str] | None]):
        self.include = include
        self.document = Document()
        self.macros: dict[str, str] = {}
        self.place = Passage("", "", 1)
        self.pieces: list[tuple[str, Passage]] = []
        self.item: str | None = None
        self.depth = self.expansions = 0
        self.line_of: Callable[[int], int] = lambda position: 1

    def read(self, file: str, source: str, top: bool = False) -> None:
        source = self.without_definitions(printed_part(source))
        if top and (start := source.find("\\begin{document}")) >= 0:
            for name in re.findall(r"\\input\{([^}]*)\}", source[:start]):
                self.without_definitions(printed_part((self.include(name) or ("", ""))[1]))
            source = blank(source[:start]) + source[start:].partition("\\end{document}")[0]
        breaks = [match.start() for match in re.finditer("\n", source)]
        outer = self.line_of, self.place.file
        self.line_of = lambda position: bisect.bisect_left(breaks, position) + 1
        self.place = replace(self.place, file=file)
        self.parse(source)
        self.line_of, self.place = outer[0], replace(self.place, file=outer[1] or file)

    def without_definitions(self, source: str) -> str:
        kept, position = [], 0
        while match := DEFINITION.search(source, position):
            end = closing_brace(source, match.end())
            self.macros[match[1]] = re.sub(r"#\d", "", source[match.end() : end - 1])
            kept += [source[position : match.start()], blank(source[match.start() : end])]
            position = end
        return "".join(kept) + source[position:]

    def parse(self, source: str) -> None:
        self.depth += 1
        self.expansions += 1
        if self.depth < MAX_DEPTH and self.expansions < MAX_EXPANSIONS:
            self.walk(
                walker.LatexWalker(source, CONTEXT, tolerant_parsing=True).get_latex_nodes()[0]
            )
        self.depth -= 1

    def walk(self, nodes: Iterable[Node]) -> None:
        for node in filter(None, nodes):
            self.place = replace(self.place, line=self.line_of(node.pos))
            match node:
                case walker.LatexCharsNode():
                    self.characters(node)
                case walker.LatexGroupNode():
                    self.walk(node.nodelist)
                case walker.LatexMacroNode():
                    self.macro(node.macroname, arguments_of(node))
                case walker.LatexMathNode():
                    self.maths(node.nodelist)
                case walker.LatexEnvironmentNode():
                    self.environment(node)
                case walker.LatexSpecialsNode():
                    self.say({"&": " & ", "~": " "}.get(node.specials_chars, node.specials_chars))

    def characters(self, node: Node) -> None:
        for match in re.finditer(r"(\n\s*\n)|[^\n]+|\n", node.chars):
            self.place = replace(self.place, line=self.line_of(node.pos + match.start()))
            self.flush() if match[1] else self.say(match[0].translate(MARKS))

    def macro(self, name: str, arguments: list[Node]) -> None:
        if name in HEADINGS or name == "caption":
            self.titled(name, arguments[-1:])
        elif name in OWN and arguments:
            self.keyed(name, key_of(arguments[0 if name == "fact" else -1]))
        elif name in ("item", "par") or (name == "\\" and self.place.kind == "row"):
            self.flush()
        elif name in self.macros and name not in SILENT:
            line_of, line = self.line_of, self.place.line
            self.line_of = lambda position: line
            self.parse(self.macros[name])
            self.line_of = line_of
        elif name not in SILENT and name != "\\":
            self.say(SIGNS.get(name, "" if arguments else " "))
            self.walk(arguments)
        else:
            self.say(" ")

    def keyed(self, name: str, key: str) -> None:
        here = replace(self.place, text=key)
        if name == "label":
            self.document.labels.add(key)
        elif name == "includegraphics":
            self.document.graphics.append(here)
        elif name == "bibliography":
            self.document.bibliography_files += map(str.strip, key.split(","))
        elif name == "bibitem":
            self.flush()
            self.item = key
        elif name in ("input", "include"):
            self.read(*found) if (found := self.include(key)) else self.document.unread.append(here)
        else:
            self.say(f"⟦{key}⟧" if name == "fact" else f"⟪{key}⟫" if name in CITES else f"⟨{key}⟩")

    def titled(self, name: str, title: list[Node]) -> None:
        level, count = HEADINGS.get(name, 0), len(self.document.passages)
        self.within("heading" if level else "caption", title, level)
        if level == 1 and (new := self.document.passages[count:]):
            self.place = replace(self.place, section=new[0].text)

    def environment(self, node: Node) -> None:
        name = node.environmentname
        if name.rstrip("*") in DISPLAYS:
            return self.maths(node.nodelist)
        if name == "abstract":
            self.flush()
            self.place = replace(self.place, section="Abstract")
            self.document.passages.append(
                replace(self.place, text="Abstract", kind="heading", level=1)
            )
        kind: Kind = "row" if name in TABLES else "reference" if "bibliography" in name else "prose"
        return self.within(kind, node.nodelist)

    def within(self, kind: Kind, nodes: list[Node], level: int = 0) -> None:
        self.flush()
        outer = self.place.kind
        self.place = replace(self.place, kind=kind, level=level)
        self.walk(nodes)
        self.flush()
        self.place = replace(self.place, kind=outer, level=0)

    def maths(self, nodes: list[Node]) -> None:
        text = verbatim(nodes).translate(MARKS)
        self.document.labels.update(re.findall(r"\\label\{([^}]*)\}", text))
        text = re.sub(r"\\label\{[^}]*\}", "", text)
        while match := re.search(r"\\fact\{([\w.]+)\}\{", text):
            text = f"{text[: match.start()]}⟦{match[1]}⟧{text[closing_brace(text, match.end()) :]}"
        text = re.sub(r"\\(\w+)", lambda m: self.macros.get(m[1], m[0]).replace("$", ""), text)
        self.say(f"${text}$")

    def say(self, text: str) -> None:
        self.pieces.append((text, self.place))

    def flush(self) -> None:
        pieces, self.pieces = self.pieces, []
        whole = "".join(text for text, _ in pieces)
        places = [place for text, place in pieces for _ in text]
        split = self.place.kind in ("prose", "caption")
        for start, end in sentence_spans(whole) if split else [(0, len(whole))]:
            if text := " ".join(whole[start:end].split()):
                passage = replace(places[whole.index(text[0], start)], text=text)
                if passage.kind != "reference":
                    self.document.passages.append(passage)
                elif self.item:
                    self.document.bibliography[self.item] = passage


def key_of(argument: Node) -> str:
    return str(argument.latex_verbatim()).strip("{}").strip().translate(MARKS)
