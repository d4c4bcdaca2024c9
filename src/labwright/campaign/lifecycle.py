"""The start and the end of a command's work on a campaign."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from labwright.campaign.auditing import audit_packages
from labwright.campaign.campaign import Campaign, open_campaign
from labwright.campaign.doctor import check_agents, no_tex
from labwright.campaign.gates import GateError
from labwright.campaign.ideation.campaigning import check_source
from labwright.campaign.reviewing import has_turns_left
from labwright.campaign.team import scripts
from labwright.campaign.writing import check_venue
from labwright.errors import AuditError, InputError, MachineError
from labwright.facts.result import full_result, progress_result, screen_result
from labwright.facts.summary import Summary
from labwright.ledger import inbox
from labwright.ledger.entries.campaign import End, Rerun
from labwright.ledger.entries.people import Decision, Guidance
from labwright.sandbox.packages import install
from labwright.study.tree import Tree

log = logging.getLogger(__name__)


def preflight(campaign: Campaign) -> None:
    """Finds what is missing before any work is done."""
    if not campaign.checked:
        check_means(campaign)
        campaign.checked = True


def check_means(campaign: Campaign) -> None:
    if not campaign.has_tex:
        log.warning(no_tex(campaign.tools))
    if not campaign.record.spec.knobs and not campaign.has_agents:
        log.warning("The study has no knobs, so the tuner can only measure the baseline.")
    check_venue(campaign)
    check_source(campaign)
    if agents_have_work(campaign):
        checks = list(check_agents(campaign.settings, campaign.sandbox))
        if failed := [check.detail for check in checks if not check.passed]:
            raise InputError("\n".join(dict.fromkeys(failed)))
        for check in checks[1:]:
            log.info("%s: %s", check.name, check.detail)
        if campaign.has_agents:
            install(scripts.PACKAGES, campaign.sandbox.python)
    audit_packages(campaign.tools)
    if not campaign.record.step("drafting"):
        campaign.executor()


def agents_have_work(campaign: Campaign) -> bool:
    """Auditing a paper again needs no key, and nor does the template."""
    record, writer = campaign.record, campaign.settings.has_writer
    last = record.step("review" if writer else "analysis")
    later = {rerun.step for rerun in record.all(Rerun) if last and rerun.seq > last.seq}
    free = {"replay", "audit", "review"} | (set() if writer else {"literature", "writing"})
    return not last or bool(later - free) or has_turns_left(campaign)


@contextmanager
def working(campaign: Campaign) -> Iterator[None]:
    """Around the steps. However they end, `result.json` and the ledger say so."""
    # The report is made of the ledger alone, and an old one would mislead.
    (campaign.folder / "report.html").unlink(missing_ok=True)
    write_files(campaign, progress_result(campaign.record, "running"))
    try:
        inbox.collect(campaign.ledger, Decision)
        if not campaign.record.openings:
            inbox.collect(campaign.ledger, Guidance)
        yield
    except AuditError:
        conclude(campaign, "failed")
        raise
    except GateError as stop:
        if stop.wait.gate == "audit":
            conclude(campaign, stop.status, str(stop))
        else:
            end(campaign, progress_result(campaign.record, stop.status, str(stop)))
        raise
    except BaseException as error:
        campaign.stop_trials()
        status = "failed" if isinstance(error, Exception) else "interrupted"
        reason = str(error) if isinstance(error, Exception) else None
        with suppress(OSError, MachineError):  # The first fault is the one to report.
            end(campaign, progress_result(campaign.record, status, reason or None))
        raise
    if campaign.settings.autonomy == "screen":
        end(campaign, screen_result(campaign.record))
    else:
        conclude(campaign, "completed")


def give_up(folder: Path, reason: str) -> None:
    with open_campaign(folder) as campaign:
        end(campaign, progress_result(campaign.record, "interrupted", reason))


def conclude(campaign: Campaign, status: str, reason: str | None = None) -> None:
    from labwright.report.page import report_page  # matplotlib is slow to load.

    campaign.stop_trials()
    if inbox.letters(campaign.folder, Guidance):
        log.warning("Some guidance came after the search had ended, and was not used.")
    summary = Summary(campaign.record)
    end(campaign, full_result(summary, status, reason), report_page(summary, reason))


def end(campaign: Campaign, result: dict[str, Any], report: str | None = None) -> None:
    files = write_files(campaign, result, report)
    campaign.ledger.append(
        End(status=result["status"], reason=result["reason"], files=files.hashes)
    )


def write_files(campaign: Campaign, result: dict[str, Any], report: str | None = None) -> Tree:
    texts = {"result.json": json.dumps(result, indent=2) + "\n", "report.html": report}
    files = Tree({name: text.encode() for name, text in texts.items() if text})
    files.replace_in(campaign.folder)
    return files
