"""A paper's LaTeX as HTML. Every tag is ours: the source supplies only text, which is escaped."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from html import escape

from markupsafe import Markup
from pylatexenc import latexwalker as walker

from labwright.latex import TABLES, Node, arguments_of, verbatim
from labwright.report import syntax
from labwright.report.maths import mathml
from labwright.report.syntax import key_of, name_of, parse
from labwright.report.tables import table

WRAPPERS = {"quote": "blockquote", "quotation": "blockquote"}
LISTS = {"itemize": "ul", "enumerate": "ol", "description": "ul", "thebibliography": "ol"}
ONE_LINE, MANY_LINES = ("equation", "multline"), ("align", "gather", "eqnarray")
DECLARATIONS = {"bf": "strong", "bfseries": "strong", "em": "em", "it": "em", "itshape": "em"}


class Block(str):
    """HTML that ends a paragraph."""


def paper_html(source: str, fact: Callable[[str, str], str], image: Callable[[str], str]) -> Markup:
    """`fact` wraps a fact's HTML, given its name, and `image` gives the HTML for a path."""
    try:
        nodes, labels = parse(syntax.body_of(source)), dict[str, str]()
        Writer(fact, image, labels).flow(nodes)  # As in TeX, a first pass finds the labels.
        return Markup(Writer(fact, image, labels).flow(nodes))
    except (IndexError, RecursionError):  # How the parser gives up on broken source.
        return Markup("<pre>{}</pre>").format(source)


class Writer:
    def __init__(
        self, fact: Callable[[str, str], str], image: Callable[[str], str], labels: dict[str, str]
    ):
        self.fact, self.image, self.labels = fact, image, labels
        self.counts: Counter[str] = Counter()
        self.sections = [0, 0, 0]
        self.appendix = False
        self.number = ""  # What a label would refer to.
        self.float = "Figure"

    def flow(self, nodes: list[Node]) -> str:
        done, words = [], ""
        for piece in (*self.walk(nodes), Block()):
            if isinstance(piece, Block):
                done += [f"<p>{words.strip()}</p>" if words.strip() else "", piece]
                words = ""
            else:
                words += piece
        return "".join(done)

    def inline(self, nodes: list[Node]) -> str:
        return "".join(piece or " " * isinstance(piece, Block) for piece in self.walk(nodes))

    def walk(self, nodes: Iterable[Node]) -> Iterator[str]:
        for node in filter(None, nodes or []):
            match node:
                case walker.LatexCharsNode():
                    for place, text in enumerate(re.split(r"\n\s*\n", node.chars)):
                        yield from [Block(), escape(text)] if place else [escape(text)]
                case walker.LatexGroupNode():
                    yield from self.group(node.nodelist or [])
                case walker.LatexMacroNode():
                    yield from self.macro(node)
                case walker.LatexMathNode():
                    yield self.maths(verbatim(node.nodelist), node.displaytype == "display")
                case walker.LatexEnvironmentNode():
                    yield Block(self.environment(node, node.environmentname.rstrip("*")))
                case walker.LatexSpecialsNode():
                    yield escape(syntax.sign_of(node))

    def group(self, nodes: list[Node]) -> Iterable[str]:
        tag = nodes and DECLARATIONS.get(name_of(nodes[0]))
        return [f"<{tag}>{self.inline(nodes[1:])}</{tag}>"] if tag else self.walk(nodes)

    def macro(self, node: Node) -> Iterable[str]:
        name, given = name_of(node), arguments_of(node)
        if name in syntax.SILENT:
            return []
        if name in syntax.HEADINGS:
            return [Block(self.heading(node, syntax.HEADINGS[name]))]
        if name in ("paragraph", "par"):
            return [Block(), f"<strong>{self.inline(given[-1:])}</strong> " if given else ""]
        if name in ("caption", "includegraphics", "title", "author"):
            return [Block(self.block(name, given[-1:]))]
        if name == "appendix":
            self.appendix, self.sections = True, [0, 0, 0]
        if name in syntax.MACROS:
            return [self.phrase(name, given)]
        if given and len(name) > 1 and name != "verb":  # An accent has a one-letter name.
            return self.walk(each for each in given if not verbatim([each]).startswith("["))
        return ["<br>" if name in ("\\", "newline") else escape(syntax.sign_of(node))]

    def block(self, name: str, content: list[Node]) -> str:
        if name == "caption":
            label = f"<b>{self.float} {self.count(self.float)}.</b>"
            return f"<figcaption>{label} {self.inline(content)}</figcaption>"
        if name == "includegraphics":
            return self.image(key_of(content))
        return f'<div class="{name}">{self.inline(content)}</div>'

    def phrase(self, name: str, given: list[Node]) -> str:
        key = key_of(given[-1:])
        if name == "label":
            return self.anchor(f"label:{key}", self.number)
        if name in syntax.REFS:
            return ("({})" if name == "eqref" else "{}").format(self.link(f"label:{key}"))
        if name in syntax.CITES:
            links = [self.link(f"work:{each.strip()}") for each in key.split(",")]
            return f"[{', '.join(filter(None, [*links, self.inline(given[-2:-1])]))}]"
        text = self.inline(given[-1:])
        if name == "fact":
            return self.fact(key_of(given[:1]), text)
        if tag := syntax.STYLES.get(name):
            return f"<{tag}>{text}</{tag}>"
        return f" <small>({text})</small>" if name == "footnote" else text

    def heading(self, node: Node, level: int) -> str:
        number = ""
        if not re.match(r"\\\w+\s*\*", node.latex_verbatim()):
            self.sections[level - 1 :] = [self.sections[level - 1] + 1] + [0] * (3 - level)
            first = chr(64 + self.sections[0]) if self.appendix else self.sections[0]
            number = self.number = ".".join(map(str, [first, *self.sections[1:level]]))
        title = self.inline(arguments_of(node)[-1:])
        return f'<h{level + 2}><span class="dim">{escape(number)}</span> {title}</h{level + 2}>'

    def environment(self, node: Node, name: str) -> str:
        nodes = [each for each in node.nodelist or [] if each]
        if name in ONE_LINE + MANY_LINES:
            return self.equation(name, nodes, numbered=node.environmentname == name)
        if name in ("verbatim", "lstlisting"):
            code = getattr(node.nodeargd, "verbatim_text", verbatim(nodes))
            return f"<pre>{escape(code.strip(chr(10)))}</pre>"
        if name in LISTS:
            return self.items(name, nodes)
        if name in ("table", "longtable", "figure", "algorithm"):
            self.float = name.removeprefix("long").capitalize()
            inside = table(node, self.inline) if name == "longtable" else self.flow(nodes)
            return f"<figure>{inside}</figure>"
        if name in TABLES:
            return table(node, self.inline)
        if name == "abstract":
            return f'<div class="abstract"><h3>Abstract</h3>{self.flow(nodes)}</div>'
        tag = WRAPPERS.get(name, "div")
        return f"<{tag}>{self.flow(nodes)}</{tag}>"

    def items(self, name: str, nodes: list[Node]) -> str:
        items = ""
        for mark, rest in syntax.split_at(nodes, "item", "bibitem")[1:]:
            given = arguments_of(mark)
            if name_of(mark) == "bibitem":
                start = self.anchor(f"work:{key_of(given[-1:])}", self.count("work"))
            else:
                start = f"<b>{self.inline(given)}</b> " if given else ""
            items += f"<li>{start}{self.flow(rest)}</li>"
        heading = "<h3>References</h3>" if name == "thebibliography" else ""
        return f'{heading}<{LISTS[name]} class="{name}">{items}</{LISTS[name]}>'

    def equation(self, name: str, nodes: list[Node], numbered: bool) -> str:
        anchors, numbers, source = "", [], verbatim(nodes)
        lines = [verbatim(line) for _, line in syntax.split_at(nodes, "\\")]
        for line in lines if name in MANY_LINES else [source]:
            if numbered and not re.search(r"\\no(number|tag)", line):
                numbers.append(self.count("equation"))
            for key in re.findall(r"\\label\{([^{}]*)\}", line):
                anchors += self.anchor(f"label:{key}", self.number)
        if lines[1:] or any(name_of(node) == "cell" for node in nodes):
            source = f"\\begin{{aligned}}{source}\\end{{aligned}}"
        tag = f"({', '.join(numbers)})" if numbers else ""
        return f'<div class="equation">{anchors}{self.maths(source, True)}{tag}</div>'

    def maths(self, source: str, block: bool) -> str:
        if source == "-":  # How a negative fact begins.
            return "\N{MINUS SIGN}"
        return mathml(source, block, lambda tex: self.inline(parse(tex)))

    def count(self, kind: str) -> str:
        self.counts[kind] += 1
        self.number = str(self.counts[kind])
        return self.number

    def anchor(self, key: str, number: str) -> str:
        self.labels[key] = number
        return f'<span id="{escape(key)}"></span>'

    def link(self, key: str) -> str:
        return f'<a href="#{escape(key)}">{escape(self.labels.get(key, "?"))}</a>'
