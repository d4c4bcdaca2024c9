"""A LaTeX table as an HTML one."""

from collections.abc import Callable

from labwright.latex import Node, arguments_of, verbatim
from labwright.report.syntax import alignments, key_of, name_of, split_at

Inline = Callable[[list[Node]], str]
CLASSES = {"r": "number", "c": "centre"}


def table(node: Node, inline: Inline) -> str:
    columns = alignments(verbatim(arguments_of(node)[-1:]))
    lines = [line for _, line in split_at(without_repeats(node), "\\", "tabularnewline")]
    rules = (n for n, line in enumerate(lines[1:-1], 1) if has(line, "midrule", "hline"))
    head = next(rules, 0)
    caption, rows = "", []
    for number, line in enumerate(lines):
        if has(line, "caption"):  # A longtable's is a row.
            caption += inline(line)
        else:
            rows.append(row(line, columns, "th" if number < head else "td", inline))
    return f'{caption}<div class="scroll"><table>{"".join(rows)}</table></div>'


def without_repeats(node: Node) -> list[Node]:
    """A longtable has a head for its later pages, and a foot for all but the last."""
    parts = split_at(list(filter(None, node.nodelist or [])), "endfirsthead", "endhead", "endfoot")
    return parts[0][1] + (parts[-1][1] if parts[1:] else [])


def has(line: list[Node], *names: str) -> bool:
    return any(name_of(node) in names for node in line)


def row(line: list[Node], columns: list[str], tag: str, inline: Inline) -> str:
    cells, place, empty = "", 0, True
    for _, nodes in split_at(line, "cell"):
        span, letters = 1, columns[place:]
        for given in (arguments_of(node) for node in nodes if name_of(node) == "multicolumn"):
            span = int(count) if (count := key_of(given[:1])[:3]).isdecimal() else 1
            letters = alignments(verbatim(given[1:2]))
        text, style = inline(nodes).strip(), CLASSES.get("".join(letters[:1]), "")
        cells += f'<{tag} class="{style}" colspan="{span}">{text}</{tag}>'
        place, empty = place + span, empty and not text
    return "" if empty else f"<tr>{cells}</tr>"
