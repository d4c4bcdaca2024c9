"""The audit subflow."""

from pathlib import Path

from prefect import flow

from labwright.campaign.campaign import open_campaign
from labwright.errors import AuditError
from labwright.ledger.outputs import Audit, Manuscript
from labwright.tasks.audit import audit


# A retried flow reuses a subflow's stored result by position, so a changed paper would inherit
# an old verdict. This one stores none.
@flow(name="labwright-audit", flow_run_name="audit", persist_result=False)
def audit_flow(run: Path, manuscript: Manuscript) -> Audit:
    """Verifies the ledger, recomputes every fact, and compares the paper with them."""
    with open_campaign(run) as campaign:
        verdict = audit(campaign, manuscript)
    if not verdict.passed:
        raise AuditError(f"the audit failed: {verdict.findings[0].message}")
    return verdict
