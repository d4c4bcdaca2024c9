"""Each version of the paper in a run folder: the campaign's own, and those that a person edited."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from labwright.audit.files import PROBLEMS, first_difference, read_json
from labwright.audit.paper import MAIN, check_source
from labwright.facts.catalogue import compute_facts
from labwright.facts.evidence import evidence_map
from labwright.facts.fact import Facts
from labwright.facts.summary import Summary
from labwright.facts.text import counted
from labwright.ledger.entries.campaign import Step
from labwright.ledger.files import differences, is_edited, read_plain
from labwright.ledger.outputs import Edits, Finding, Manuscript
from labwright.ledger.record import Record


def check_version(run: Path, record: Record, step: Step) -> Iterator[Finding]:
    """Against the ledger as it stood when that version was written."""
    manuscript = Manuscript.model_validate(step.output)
    name, summary = manuscript.folder, Summary(record.until(manuscript.head))
    facts = compute_facts(summary)
    if summary.opening != record.opening:
        message = (
            f"it tells of an earlier final evaluation: see {record.output(Manuscript).folder}/"
        )
        yield Finding(kind="stale_paper", file=f"{name}/{MAIN}", message=message)

    def read(file: str) -> bytes | None:
        path = (run / name / file).resolve()
        return (
            read_plain(run / name / file) if path.is_relative_to((run / name).resolve()) else None
        )

    yield from check_source(read, name, summary, facts)
    yield from check_evidence(run, summary, facts, step)
    yield from check_folder(run, step)
    limit = summary.record.setup.settings.paper.pages
    if limit and (manuscript.pages or 0) > limit and not is_edited(run, step):
        message = (
            f"its main text takes {counted(manuscript.pages or 0, 'page')}, of {limit} allowed"
        )
        finding = Finding(kind="too_long", file=f"{name}/{MAIN}", message=message)
        # The template cannot shorten its text.
        yield finding if manuscript.by_agent else finding.model_copy(update={"severity": "warning"})


def check_evidence(run: Path, summary: Summary, facts: Facts, step: Step) -> Iterator[Finding]:
    file = f"{step.output['folder']}/evidence.json"
    expected = evidence_map(summary.record, facts, summary.record.source_of(step))
    if difference := first_difference(expected, read_json(run / file)):
        message = f"it does not match the paper and the ledger: {difference}"
        yield Finding(kind="wrong_evidence", file=file, message=message)


def check_folder(run: Path, step: Step) -> Iterator[Finding]:
    """A person who edits the source may add files and compile it, but not change a figure."""
    edited = is_edited(run, step)
    for file, how in differences(run, step.files).items():
        if edited and file.endswith("/paper.pdf") and how == "changed":
            message = "it was compiled again, and the audit reads only the source"
            yield Finding(kind="edited", severity="warning", file=file, message=message)
        elif not edited or (how == "changed" and "/figures/" in file):
            yield Finding(kind=f"file_{how}", file=file, message=PROBLEMS[how])


def measure_edits(run: Path, record: Record, step: Step) -> Edits:
    file = f"{step.output['folder']}/{MAIN}"
    old = record.source_of(step).split()
    new = (read_plain(run / file) or b"").decode("utf-8-sig", "replace").split()
    kept = sum(
        block.size for block in difflib.SequenceMatcher(None, old, new).get_matching_blocks()
    )
    return Edits(file=file, added=1 - kept / (len(new) or 1), removed=1 - kept / len(old))
