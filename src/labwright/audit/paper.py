"""The checks of a paper's source, whoever wrote it, against facts computed afresh."""

import re
from collections.abc import Callable, Iterator

from labwright.audit.attribution import check_attribution
from labwright.audit.cast import Cast
from labwright.audit.citations import check_citations
from labwright.audit.direction import check_direction
from labwright.audit.document import Document
from labwright.audit.experiments import Experiments
from labwright.audit.form import check_form
from labwright.audit.latex import printed_part, read_latex
from labwright.audit.numbers import Numerals
from labwright.audit.omissions import check_complete
from labwright.audit.reach import Reaches
from labwright.audit.strength import check_strength
from labwright.facts.fact import Facts, claims_in
from labwright.facts.summary import Summary
from labwright.inputs import as_text
from labwright.ledger.outputs import Finding, Library

Read = Callable[[str], bytes | None]
"""Gives a file of the paper's folder, by its name there."""

MAIN = "paper.tex"
FACT_MACRO = r"\newcommand{\fact}[2]{#2}"
REDEFINED = re.compile(r"\\(?:\w*(?:command|def|Command)\*?\s*\{?|let\s*)\\fact\b")


def check_source(read: Read, folder: str, summary: Summary, facts: Facts) -> list[Finding]:
    sources: dict[str, str] = {}

    def include(name: str) -> tuple[str, str] | None:
        for file in (name, f"{name}.tex"):
            if (content := read(file)) is not None:
                sources[path := f"{folder}/{file}"] = as_text(content)
                return path, sources[path]
        return None

    if not (main := include(MAIN)):
        return []  # Reported with the other missing files.
    document, cast = read_latex(*main, include), Cast(summary, facts)
    findings = [each for file, text in sources.items() for each in wrong_facts(file, text, facts)]
    findings += check_prose(document, cast)
    findings += check_complete(document, cast, main[0])
    findings += check_form(
        document, lambda name: any(read(name + e) is not None for e in ("", ".pdf", ".png"))
    )
    bibs = (read(f"{name.removesuffix('.bib')}.bib") or b"" for name in document.bibliography_files)
    keys = {
        key.decode(errors="replace")
        for bib in bibs
        for key in re.findall(rb"@\w+\s*\{\s*([^,\s]+)", bib)
    }
    findings += check_citations(document, summary.record.output(Library), keys)
    return list({each.model_dump_json(): each for each in findings}.values())


def check_prose(document: Document, cast: Cast) -> Iterator[Finding]:
    numerals, experiments, reaches = Numerals(cast), Experiments(cast), Reaches(cast)
    for passage in cast.with_subjects(document.passages):
        yield from numerals.check(passage)
        yield from check_attribution(passage, cast)
        yield from check_direction(passage, cast)
        yield from check_strength(passage, cast)
        yield from experiments.check(passage)
        yield from reaches.check(passage)


def wrong_facts(file: str, source: str, facts: Facts) -> Iterator[Finding]:
    source = printed_part(source)
    for match in REDEFINED.finditer(source):
        if not source.startswith(FACT_MACRO, match.start()):
            line, message = source.count("\n", 0, match.start()) + 1, "\\fact is redefined"
            yield Finding(kind="wrong_value", file=file, line=line, message=message)
    for claim in claims_in(source):
        if claim.name not in facts:
            message = f"the ledger gives no fact {claim.name}"
            yield Finding(kind="untraced_number", file=file, line=claim.line, message=message)
        elif claim.tex.split() != facts[claim.name].tex.split():
            message = (
                f"{claim.name} is printed as {claim.tex[:100]}, "
                f"but the ledger gives {facts[claim.name].text[:100]}"
            )
            yield Finding(kind="wrong_value", file=file, line=claim.line, message=message)
