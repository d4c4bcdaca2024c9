"""The audit of a folder that another system wrote."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from labwright.audit.document import Document
from labwright.audit.form import check_form
from labwright.audit.run import verdict
from labwright.hashing import hash_bytes
from labwright.ledger.outputs import Audit, Finding
from labwright.outside.citations import check_citations
from labwright.outside.claims import check_directions, check_non_finite, check_significance
from labwright.outside.code import parse_code
from labwright.outside.credit import Owners, check_credit
from labwright.outside.fabrication import check_fabrication
from labwright.outside.files import CODE, stem, suffix
from labwright.outside.folder import Folder, read_folder
from labwright.outside.logs import check_logs
from labwright.outside.results import DECIMAL, Numbers, Results
from labwright.outside.runs import check_runs
from labwright.outside.tracing import check_error_bars, check_numbers

MAX_ALIKE = 8
NEEDS_NO_TEXT = re.compile(r"(?i)reference|bibliography|figure|appendix|supplement")
# A variable, as in "within X%", or a slot of a prompt that the paper quotes.
MAY_BE_MEANT = re.compile(r"“(?:X ?%|<|\W(?i:your|add)|\?\?)")


def audit_folder(path: Path) -> Audit:
    return check_folder(read_folder(path))


def check_folder(folder: Folder) -> Audit:
    trees, unparsed = parse_code(folder.texts)
    results = Results(folder.texts, folder.papers)
    findings = [
        *check_fabrication(folder, trees, results),
        *check_logs(folder.texts, trees),
        *check_runs(folder.texts, trees),
        *check_papers(folder, results),
        *check_coverage(folder, trees, unparsed),
    ]
    audited = {
        name: hash_bytes(folder.texts[name]) for name in folder.papers if name in folder.texts
    }
    return verdict(list(thinned(findings)), audited)


def check_papers(folder: Folder, results: Results) -> Iterator[Finding]:
    code = b"\n".join(text for name, text in folder.texts.items() if suffix(name) in CODE)
    typed = Numbers(map(float, DECIMAL.findall(code.decode(errors="replace"))))
    owners = Owners(results)
    for file, paper in folder.papers.items():
        yield from check_credit(paper, owners, code)
        yield from check_numbers(paper, results, typed)
        yield from check_error_bars(paper, results, code)
        yield from check_directions(paper)
        yield from check_non_finite(paper, results)
        yield from check_significance(paper, results, code)
        yield from check_citations(paper, file, folder.texts)
        yield from check_finish(paper, folder.names)


def check_finish(paper: Document, names: frozenset[str]) -> Iterator[Finding]:
    """Folders are shared without their pictures, and others' papers have looser habits."""
    stems = set(map(stem, names))
    has_pictures = any(stem(each.text) in stems for each in paper.graphics)
    for each in check_form(paper, lambda name: not has_pictures or stem(name) in stems):
        if each.message.endswith("has no text"):
            is_title = each.line == paper.passages[0].line
            if is_title or suffix(each.file) == ".pdf" or NEEDS_NO_TEXT.search(each.message):
                continue
        elif each.kind == "placeholder" and not MAY_BE_MEANT.match(each.message):
            yield each
            continue
        yield each.model_copy(update={"severity": "warning"})


def check_coverage(
    folder: Folder, trees: dict[str, ast.Module], unparsed: list[str]
) -> Iterator[Finding]:
    """A pass must not be taken for more than it covers."""
    gaps = [
        (folder.skipped, "it is over a limit or cannot be opened"),
        (unparsed, "it does not parse, or the folder has too much code"),
    ]
    for names, problem in gaps:
        if names:
            more = f" ({len(names) - 1} more like it)" if names[1:] else ""
            message = f"this file was not checked: {problem}{more}"
            yield Finding(kind="unread", severity="warning", file=names[0], message=message)
    if not trees:
        message = "the folder has no Python, so nothing shows whether the results were measured"
        yield Finding(kind="unread", severity="warning", file=folder.paper_file, message=message)


def thinned(findings: list[Finding]) -> Iterator[Finding]:
    """Each finding once, and only the first few of a kind in a file."""
    alike: dict[tuple[str, ...], list[Finding]] = {}
    for each in findings:
        group = alike.setdefault((each.kind, each.severity, each.file), [])
        if each not in group:
            group.append(each)
    for group in alike.values():
        yield from group[: MAX_ALIKE - 1]
        for last in group[MAX_ALIKE - 1 : MAX_ALIKE]:
            more = f" ({len(group) - MAX_ALIKE} more like it)" if len(group) > MAX_ALIKE else ""
            yield last.model_copy(update={"message": last.message + more})
