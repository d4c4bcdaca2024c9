"""The audit of a run folder."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from labwright.audit.files import check_files, check_result
from labwright.audit.paper import check_paper
from labwright.audit.protocol import check_protocol, in_ledger
from labwright.facts.summary import Summary
from labwright.hashing import hash_bytes
from labwright.ledger import glance
from labwright.ledger.entries import Trial
from labwright.ledger.files import read_plain
from labwright.ledger.outputs import Audit, Finding, Manuscript
from labwright.ledger.record import Record
from labwright.ledger.store import DamageError, Ledger

MAX_FINDINGS = 200


def audit_run(folder: Path, expect: str | None = None) -> Audit:
    audited = {}
    try:
        with closing(Ledger(folder)) as ledger:
            audited[glance.NAME] = ledger.record.head
            ledger.verify_blobs()
            findings = list(check_run(folder, ledger.record, expect))
    except DamageError as error:
        findings = [in_ledger("ledger_changed", error.problem, error.seq)]
    except (LookupError, ValueError) as error:
        findings = [in_ledger("ledger_changed", f"its entries do not fit together: {error!r:.200}")]
    for name in ("paper/paper.tex", "paper/paper.pdf", "winner.patch"):
        if (content := read_plain(folder / name)) is not None:
            audited[name] = hash_bytes(content)
    return verdict(findings, audited)


def verdict(findings: list[Finding], audited: dict[str, str]) -> Audit:
    passed = all(finding.severity != "error" for finding in findings)
    ordered = sorted(findings, key=lambda finding: finding.severity)
    return Audit(passed=passed, findings=ordered[:MAX_FINDINGS], audited=audited)


def audit_mount(paths: dict[str, str]) -> dict[str, Any]:
    """The audit as a sandbox runs it. The verdict notes whether it could have written."""
    audit = audit_run(Path(paths["run"]))
    read_only = os.statvfs(paths["run"]).f_flag & os.ST_RDONLY
    audit.audited["mount"] = "read-only" if read_only else "writable"
    return audit.model_dump()


def check_run(folder: Path, record: Record, expect: str | None) -> Iterator[Finding]:
    if not record.step(Manuscript.step):
        yield in_ledger("unfinished", "it records no paper: the campaign is unfinished or cut off")
        return
    head = record.output(Manuscript).head
    if expect and not any(
        each.startswith(expect) for each in record.hashes[record.hashes.index(head) :]
    ):
        yield in_ledger("unexpected_ledger", f"its head at writing is {head}, not {expect}")
    written = record.until(head)
    if later := record.all(Trial)[len(written.all(Trial)) :]:
        message = f"{len(later)} trials ran after the paper was written: resume the campaign"
        yield in_ledger("stale_paper", message, later[0].seq)
    summary = Summary(written)
    yield from check_protocol(summary)
    yield from check_paper(folder, summary)
    yield from check_files(folder, record, summary)
    yield from check_result(folder, record)
