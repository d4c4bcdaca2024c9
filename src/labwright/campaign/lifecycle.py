"""The start and the end of a command's work on a campaign."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from labwright.campaign.auditing import audit_packages
from labwright.campaign.campaign import Campaign
from labwright.campaign.doctor import check_agents, no_tex
from labwright.campaign.team.scripts import analysis_packages
from labwright.errors import AuditError, InputError, MachineError
from labwright.facts.result import full_result, progress_result
from labwright.facts.summary import Summary
from labwright.ledger.entries import End, Rerun
from labwright.ledger.record import Record
from labwright.report.page import report_page
from labwright.study.tree import Tree

log = logging.getLogger(__name__)


def preflight(campaign: Campaign) -> None:
    """Finds what is missing before any work is done."""
    if not campaign.has_tex:
        log.warning(no_tex(campaign.sandbox))
    if not campaign.record.spec.knobs and not campaign.has_agents:
        log.warning("The study has no knobs, so the tuner can only measure the baseline.")
    if agents_have_work(campaign.record):
        checks = list(check_agents(campaign.settings, campaign.sandbox))
        if failed := [check.detail for check in checks if not check.passed]:
            raise InputError("\n".join(dict.fromkeys(failed)))
        if campaign.has_agents:
            for check in checks[1:]:
                log.info("%s: %s", check.name, check.detail)
            analysis_packages(campaign.sandbox)
    audit_packages(campaign.sandbox)
    if not campaign.record.step("drafting"):
        campaign.executor()


def agents_have_work(record: Record) -> bool:
    """Rewriting or auditing a paper needs no key."""
    last = record.step("analysis")
    later = [rerun.step for rerun in record.all(Rerun) if last and rerun.seq > last.seq]
    return not last or any(step not in ("replay", "writing", "audit", "review") for step in later)


@contextmanager
def working(campaign: Campaign) -> Iterator[None]:
    """Around the steps. However they end, `result.json` and the ledger say so."""
    # The report is made of the ledger alone, and an old one would mislead.
    (campaign.folder / "report.html").unlink(missing_ok=True)
    write_files(campaign, progress_result(campaign.record, "running"))
    try:
        yield
    except AuditError:
        conclude(campaign)
        raise
    except BaseException as error:
        campaign.stop_trials()
        status = "failed" if isinstance(error, Exception) else "interrupted"
        with suppress(OSError, MachineError):  # The first fault is the one to report.
            end(campaign, progress_result(campaign.record, status, str(error) or None))
        raise
    conclude(campaign)


def conclude(campaign: Campaign) -> None:
    campaign.stop_trials()
    summary = Summary(campaign.record)
    end(campaign, full_result(summary), report_page(summary))


def end(campaign: Campaign, result: dict[str, Any], report: str | None = None) -> None:
    files = write_files(campaign, result, report)
    campaign.ledger.append(
        End(status=result["status"], reason=result["reason"], files=files.hashes)
    )


def write_files(campaign: Campaign, result: dict[str, Any], report: str | None = None) -> Tree:
    texts = {"result.json": json.dumps(result, indent=2) + "\n", "report.html": report}
    files = Tree({name: text.encode() for name, text in texts.items() if text})
    files.write(campaign.folder)
    return files
