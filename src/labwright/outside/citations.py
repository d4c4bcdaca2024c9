"""Faults of the bibliography that can be seen without a library."""

import re
from collections.abc import Iterator

from labwright.audit.document import Document, Passage
from labwright.ledger.outputs import Finding
from labwright.outside.files import beside, decode, suffix

KIND = "citation"
ENTRY = re.compile(r"(?im)^[ \t]*@(?!string|comment|preamble)\w+\s*[{(]\s*([^,\s]+)\s*,")
INVENTED = re.compile(
    r"(?i:arxiv\W{0,3}\d{4}\.(?:x{4,5}|[01]234\d|(?:23456|34567|45678|56789|67890|00000))\b)"
    r"|\b(?:J(?:ohn|ane|\.) Doe|Doe, J(?:ohn|ane|\.)|Author [AB]\b|First ?Author)"
)


def check_citations(paper: Document, file: str, texts: dict[str, bytes]) -> Iterator[Finding]:
    keys, reported = set(map(str.lower, paper.bibliography)), set()
    entries = dict(paper.bibliography)
    for source in sources(paper, file, texts):
        seen: dict[str, int] = {}
        for key, entry in entries_of(source, decode(texts[source])):
            if key in seen and key not in reported:
                reported.add(key)
                yield entry.finding(KIND, f"the key {key} is repeated: line {seen[key]} has it too")
            seen.setdefault(key, entry.line)
            entries.setdefault(key, entry)
        keys.update(map(str.lower, seen))
    yield from check_cited(paper, file, keys)
    cited = {key for key, _ in paper.cited()} | paper.bibliography.keys()
    if fake := [
        entry for key, entry in entries.items() if key in cited and INVENTED.search(entry.text)
    ]:
        sign = next(INVENTED.finditer(fake[0].text))[0]
        message = f"{len(fake)} of the references look invented: this one has “{sign}”"
        yield fake[0].finding(KIND, message, "warning")


def sources(paper: Document, file: str, texts: dict[str, bytes]) -> list[str]:
    """The LaTeX itself may hold the entries, in `filecontents`."""
    if suffix(file) != ".tex":
        return []
    wanted = (f"{name.removesuffix('.bib')}.bib" for name in paper.bibliography_files)
    paths = (beside(file, name) for name in wanted)
    return [file, *(path for path in paths if path in texts)]


def entries_of(file: str, text: str) -> Iterator[tuple[str, Passage]]:
    line, position = 1, 0
    for match in ENTRY.finditer(text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        body = text[match.end() : match.end() + 2000].partition("@")[0]
        yield match[1], Passage(body, file, line, "reference")


def check_cited(paper: Document, file: str, keys: set[str]) -> Iterator[Finding]:
    missing: dict[str, Passage] = {}
    for key, passage in paper.cited():
        if key and key.lower() not in keys:
            missing.setdefault(key, passage)
    if suffix(file) == ".tex" and keys:
        for key, passage in missing.items():
            yield passage.finding(KIND, f"{key[:80]} is cited, but is not in the bibliography")
    elif missing and (suffix(file) == ".tex" or any(map(str.isdigit, keys))):
        # In Markdown, [3] may as well be an index.
        message = f"the folder has no reference for {', '.join(list(missing)[:5])[:200]}"
        yield next(iter(missing.values())).finding(KIND, message, "warning")
