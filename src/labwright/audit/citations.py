"""Citations, against the records that the campaign retrieved."""

import re
from collections.abc import Iterator

from labwright.audit.document import Document
from labwright.facts.tex import to_tex
from labwright.ledger.outputs import Finding, Library


def check_citations(document: Document, library: Library, keys: set[str]) -> Iterator[Finding]:
    """`keys` are those of a person's own .bib files."""
    for key, passage in dict(reversed(list(document.cited()))).items():
        source, entry = library.sources.get(key), document.bibliography.get(key)
        if not entry and key not in keys:
            yield passage.finding("broken_reference", f"{key[:80]} is cited, but not listed")
        elif not source:
            problem = f"{key[:80]} is not among the campaign's records, so it is unchecked"
            yield passage.finding("citation", problem, "warning")
        elif not source.citable:
            yield passage.finding("citation", f"{key} is {source.status}. {source.detail}")
        elif entry and not is_titled(entry.text, source.title):
            yield entry.finding("citation", f"{key} was retrieved as “{source.title[:200]}”")


def is_titled(entry: str, title: str) -> bool:
    """By the words that LaTeX sets as they are."""
    words = [word for word in title.lower().split() if word.isalpha() and to_tex(word) == word]
    return set(words) <= set(re.findall("[a-z]+", entry.lower()))
