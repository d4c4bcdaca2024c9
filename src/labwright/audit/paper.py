"""Compares the paper with facts that are computed afresh from the ledger."""

import re
from collections.abc import Iterator
from pathlib import Path

from labwright.audit.files import first_difference, read_json
from labwright.facts.catalogue import compute_facts
from labwright.facts.evidence import evidence_map
from labwright.facts.fact import Claim, Facts, claims_in
from labwright.facts.summary import Summary
from labwright.ledger.files import read_plain
from labwright.ledger.outputs import Finding

PAPER = "paper/paper.tex"
EVIDENCE = "paper/evidence.json"
# Where digits are no result: layout, keys, and the years and pages of references.
NOT_PROSE = re.compile(
    r"\A.*?\\begin\{document\}"
    r"|\\begin\{thebibliography\}.*?\\end\{thebibliography\}"
    r"|\\(?:cite|ref|label|includegraphics\[[^]]*\])\{[^{}]*\}",
    re.DOTALL,
)
NUMBER = re.compile(r"\d[\d.,]*\d|\d")


def check_paper(folder: Path, summary: Summary) -> Iterator[Finding]:
    if (content := read_plain(folder / PAPER)) is None:
        return  # Reported with the other missing files.
    source = content.decode(errors="replace")
    facts, claims = compute_facts(summary), list(claims_in(source))
    findings = [*wrong_claims(facts, claims), *typed_numbers(source, claims)]
    yield from findings
    if not findings:
        expected = evidence_map(summary.record, facts, source)
        if difference := first_difference(expected, read_json(folder / EVIDENCE)):
            message = f"it does not match the paper and the ledger: {difference}"
            yield Finding(kind="wrong_evidence", file=EVIDENCE, message=message)


def wrong_claims(facts: Facts, claims: list[Claim]) -> Iterator[Finding]:
    for claim in claims:
        if claim.name not in facts:
            message = f"the ledger gives no fact {claim.name}"
            yield Finding(kind="untraced_number", file=PAPER, line=claim.line, message=message)
        elif claim.tex != facts[claim.name].tex:
            message = (
                f"{claim.name} is printed as {claim.tex[:100]}, "
                f"but the ledger gives {facts[claim.name].text[:100]}"
            )
            yield Finding(kind="wrong_value", file=PAPER, line=claim.line, message=message)


def typed_numbers(source: str, claims: list[Claim]) -> Iterator[Finding]:
    pieces, position = [], 0
    for claim in claims:
        pieces += [source[position : claim.start], only_newlines(source[claim.start : claim.end])]
        position = claim.end
    prose = NOT_PROSE.sub(
        lambda match: only_newlines(match[0]), "".join(pieces) + source[position:]
    )
    for line, text in enumerate(prose.split("\n"), 1):
        for number in NUMBER.findall(text):
            message = f"{number[:40]} is typed, with no fact behind it"
            yield Finding(kind="untraced_number", file=PAPER, line=line, message=message)


def only_newlines(text: str) -> str:
    return "\n" * text.count("\n")
