"""Text that stays text in LaTeX. The writer and the audit share this, to compare what is set."""

import hashlib
import itertools
import re
import unicodedata
from collections.abc import Callable

from pylatexenc.latexencode import get_builtin_uni2latex_dict

LONG_WORD = 20
VIRAMA = 9  # The combining class of a sign that joins two consonants.
ASCII = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "]": "{]}",
}
# Beyond ASCII, what pdfLaTeX sets with the paper's fonts: Latin, Greek, punctuation, common signs.
SETTABLE = {
    *range(0xA1, 0x180),
    *range(0x391, 0x3AA),
    *range(0x3B1, 0x3CA),
    *map(ord, "–—‘’“”…•†‰€™←↑→↓↔⇒∀∂∃∈∑−√∝∞∩∪∼≈≠≡≤≥⊂ℓ"),  # noqa: RUF001
} - {*map(ord, "¤ĦħĸĿŀŉŦŧſ")}
SYMBOLS = {code: tex for code, tex in get_builtin_uni2latex_dict().items() if code in SETTABLE}
# pylatexenc has the wrong accent for the first two, and an empty root for the third.
SYMBOLS |= {ord("Ű"): r"\H{U}", ord("ű"): r"\H{u}", ord("√"): r"\ensuremath{\surd}"}

SCRIPT = re.compile(r"\\script\{([a-p]+)\}\{([^{}]*)\}")
# Controls, direction overrides and surrogates: they have no shape, and must not reach the source.
SHAPELESS = r"\x00-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
FOREIGN = f"[^{SHAPELESS}{''.join(map(chr, SYMBOLS))}]"
GREEK = r"[\u0391-\u03c9]"  # Set as symbols, unless their word has an accent.
RIGHT = r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
BETWEEN = r"(?:[- ,.:;!?'/\u200c-\u200f]|\n(?!\s*\n))"
PHRASE = rf"{RIGHT}(?:{BETWEEN}*(?:{RIGHT}|[0-9]|\((?:{RIGHT}|{BETWEEN}|[0-9])*\)))*"
STEM = rf"(?:[A-Za-z](?=[\u0300-\u036f])|{GREEK}{{0,{LONG_WORD}}})"  # An accent needs its letter.
WORD = rf"{STEM}(?!{RIGHT}){FOREIGN}(?:(?!{RIGHT}){FOREIGN}|{GREEK})*"
UNSETTABLE = re.compile(f"(?P<phrase>{PHRASE})|{WORD}")
# Where a line may end in scripts without spaces: around an ideograph, before a leading Thai vowel.
WIDE = re.compile(r"[\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef\U0001f300-\U0003ffff]")
THAI_LEADING = re.compile(r"[\u0e40-\u0e44]")
OPENERS, CLOSERS = "（「『【《〈", "、。，．：；！？）」』】》〉ー々\u200c\u200d"  # noqa: RUF001


def to_tex(text: str) -> str:
    """What pdfLaTeX cannot set is left to `paper/scripts.py`."""
    words = " ".join(unicodedata.normalize("NFC", text).split())
    return with_scripts(words, plain_to_tex)


def settable(source: str) -> str:
    """LaTeX without raw characters that pdfLaTeX would refuse. Its ASCII is kept as it is."""

    def symbols(text: str) -> str:
        return "".join(each if each.isascii() else escape(each) for each in text)

    def convert(text: str) -> str:
        return with_scripts(unicodedata.normalize("NFC", text), symbols)

    return around(SCRIPT, source, lambda done: done[0], convert)


def around(
    pattern: re.Pattern[str],
    text: str,
    inside: Callable[[re.Match[str]], str],
    outside: Callable[[str], str],
) -> str:
    parts, position = [], 0
    for match in pattern.finditer(text):
        parts += [outside(text[position : match.start()]), inside(match)]
        position = match.end()
    return "".join(parts) + outside(text[position:])


def with_scripts(text: str, convert_rest: Callable[[str], str]) -> str:
    def scripts(match: re.Match[str]) -> str:
        tex = re.sub(r"[^ \n]+", lambda word: "".join(map(script, pieces(word[0]))), match[0])
        # TeX orders the words of a phrase after it has broken the lines.
        return f"\\rtl{{{tex}}}" if match["phrase"] else tex

    return around(UNSETTABLE, text, scripts, convert_rest)


def script(piece: str) -> str:
    """The name has no digits, which the audit would take for a typed number."""
    digest = hashlib.sha256(piece.encode()).hexdigest()[:12]
    return f"\\script{{{''.join(chr(97 + int(digit, 16)) for digit in digest)}}}{{{piece}}}"


def pieces(word: str) -> list[str]:
    found = [word[0]]
    for before, character in itertools.pairwise(word):
        if may_break(before, character, len(found[-1])):
            found.append("")
        found[-1] += character
    return found


def may_break(before: str, after: str, length: int) -> bool:
    table = unicodedata.ucd_3_2_0  # The one table that every Python has, so that machines agree.
    joined = table.category(after).startswith("M") or table.combining(before) == VIRAMA
    if joined or after in CLOSERS or before in OPENERS or THAI_LEADING.match(before):
        return length >= 2 * LONG_WORD
    return bool(WIDE.search(before + after) or THAI_LEADING.match(after)) or length >= LONG_WORD


def plain_to_tex(text: str) -> str:
    return " ".join(map(word_to_tex, text.split(" "))).replace("--", "-{}-")


def word_to_tex(word: str) -> str:
    """A long name may break after its separators."""
    parts = re.split(r"(?<=[_/])", word) if len(word) > LONG_WORD else [word]
    return "\\allowbreak{}".join("".join(map(escape, part)) for part in parts)


def escape(character: str) -> str:
    if " " <= character <= "~":
        return ASCII.get(character, character)
    symbol = SYMBOLS.get(ord(character))
    return f"{{{symbol}}}" if symbol else f"{{{code_point(character)}}}\\allowbreak{{}}"


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"
