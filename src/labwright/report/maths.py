"""LaTeX's maths as MathML, of which only known elements and attributes reach the page."""

import html
import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from labwright.facts.fact import claims_in
from labwright.facts.tex import SCRIPT

TAGS = {"math", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle"}
TAGS |= {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent"}
ATTRIBUTES |= {"width", "linethickness", "columnalign", "movablelimits", "minsize", "maxsize"}
UNPRINTED = re.compile(r"\\(?:label|tag)\{[^{}]*\}|\\(?:nonumber|notag|rtl|allowbreak)\b")
ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|split|gathered)\}")
SLOT = re.compile("\ue000(\\d+)\ue001")


def mathml(source: str, block: bool, as_html: Callable[[str], str]) -> str:
    """`as_html` renders LaTeX text, which is how a fact stays clickable inside a formula."""
    source = SCRIPT.sub(r"\\text{\2}", UNPRINTED.sub("", source)).replace("\ue000", "")
    facts: list[str] = []
    for claim in reversed(list(claims_in(source))):
        slot = f"{{\\text{{\ue000{len(facts)}\ue001}}}}"
        facts.append(as_html(source[claim.start : claim.end]))
        source = source[: claim.start] + slot + source[claim.end :]
    source = ALIGNED.sub(r"\1{align*}", source)
    try:
        text = cleaned(convert_to_element(source, display="block" if block else "inline"))
    except Exception:  # Its errors share no base, and a formula must not cost us the page.
        text = f"<code>{html.escape(source)}</code>"
    text = SLOT.sub(lambda slot: "".join(facts[int(slot[1]) :][:1]), text)
    return f'<span class="display">{text}</span>' if block else text


def cleaned(element: Element) -> str:
    tag = element.tag if element.tag in TAGS else "mrow"
    kept = (
        f' {name}="{value}"'
        for name, value in element.attrib.items()
        if name in ATTRIBUTES and re.fullmatch(r"[a-z0-9. -]+", value)
    )
    text = html.unescape(element.text or "")
    if tag == "mi" and len(text) > 1:
        text = text.removeprefix("\\")  # A command that the library does not know.
    inside = html.escape(text) + "".join(map(cleaned, element))
    return f"<{tag}{''.join(kept)}>{inside}</{tag}>"
