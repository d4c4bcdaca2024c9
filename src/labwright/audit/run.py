"""The audit of a run folder."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from labwright.audit.files import check_artefacts, check_files, check_result
from labwright.audit.protocol import check_protocol, in_ledger
from labwright.audit.quotes import line_of
from labwright.audit.versions import check_version, measure_edits
from labwright.facts.summary import Summary
from labwright.hashing import hash_bytes
from labwright.ledger import glance
from labwright.ledger.entries.campaign import Step
from labwright.ledger.entries.trials import Trial
from labwright.ledger.files import is_edited, read_plain
from labwright.ledger.outputs import Audit, Finding, Manuscript
from labwright.ledger.record import Record
from labwright.ledger.store import DamageError, Ledger

MAX_FINDINGS = 200


def audit_run(folder: Path, expect: str | None = None, own: bool = False) -> Audit:
    """With `own`, only the campaign's latest paper, which an agent is about to read afresh."""
    audited, edits = {}, []
    try:
        with closing(Ledger(folder)) as ledger:
            record = ledger.record
            audited[glance.NAME] = record.head
            ledger.verify_blobs()
            steps = versions(folder, record, own)
            findings = list(check_run(folder, record, expect, steps))
            findings += [] if own else agents_findings(folder, record)
            edits = [measure_edits(folder, record, s) for s in steps if is_edited(folder, s)]
            papers = [name for step in steps for name in step.files if "/paper." in name]
        for name in (*papers, "winner.patch"):
            if (content := read_plain(folder / name)) is not None:
                audited[name] = hash_bytes(content)
    except DamageError as error:
        findings = [in_ledger("ledger_changed", error.problem, error.seq)]
    except (LookupError, ValueError) as error:
        findings = [in_ledger("ledger_changed", f"its entries do not fit together: {error!r:.200}")]
    return verdict(findings, audited).model_copy(update={"edits": edits})


def versions(folder: Path, record: Record, own: bool) -> list[Step]:
    latest = record.step(Manuscript.step)
    steps = record.versions.values()
    return [step for step in steps if step is latest or (not own and is_edited(folder, step))]


def agents_findings(folder: Path, record: Record) -> Iterator[Finding]:
    """What the audit agent last found holds for as long as the words that it quoted stand."""
    for finding in record.output(Audit).findings if record.step(Audit.step) else []:
        source = (read_plain(folder / finding.file) or b"") if finding.quote else b""
        if finding.quote and (line := line_of(finding.quote, source.decode(errors="replace"))):
            yield finding.model_copy(update={"line": line})


def verdict(findings: list[Finding], audited: dict[str, str]) -> Audit:
    passed = all(finding.severity != "error" for finding in findings)
    ordered = sorted(findings, key=lambda finding: finding.severity)
    return Audit(passed=passed, findings=ordered[:MAX_FINDINGS], audited=audited)


def audit_mount(paths: dict[str, str]) -> dict[str, Any]:
    """The audit as a sandbox runs it. The verdict notes whether it could have written."""
    audit = audit_run(Path(paths["run"]), own=True)
    read_only = os.statvfs(paths["run"]).f_flag & os.ST_RDONLY
    audit.audited["mount"] = "read-only" if read_only else "writable"
    return audit.model_dump()


def check_run(
    folder: Path, record: Record, expect: str | None, steps: list[Step]
) -> Iterator[Finding]:
    if not record.step(Manuscript.step):
        yield in_ledger("unfinished", "it records no paper: the campaign is unfinished or cut off")
        return
    head = record.output(Manuscript).head
    heads = [*(step.output["head"] for step in steps), *record.hashes[record.hashes.index(head) :]]
    if expect and not any(each.startswith(expect) for each in heads):
        yield in_ledger("unexpected_ledger", f"its head at writing is {head}, not {expect}")
    written = record.until(head)
    if later := record.all(Trial)[len(written.all(Trial)) :]:
        message = f"{len(later)} trials ran after the paper was written: resume the campaign"
        yield in_ledger("stale_paper", message, later[0].seq)
    summary = Summary(written)
    yield from check_protocol(summary)
    for step in steps:
        yield from check_version(folder, record, step)
    yield from check_files(folder, summary)
    yield from check_artefacts(folder, record)
    yield from check_result(folder, record)
