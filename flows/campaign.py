"""The campaign flow."""

from pathlib import Path

from prefect import flow

from labwright.blocks.tracker import Tracker
from labwright.blocks.tracking import Tracking
from labwright.campaign.campaign import open_campaign
from labwright.campaign.lifecycle import working
from labwright.flows.audit import audit_flow
from labwright.tasks.ablation import ablate
from labwright.tasks.analysis import analyse
from labwright.tasks.drafting import draft
from labwright.tasks.exploration import explore
from labwright.tasks.final_evaluation import evaluate_final
from labwright.tasks.replay import replay
from labwright.tasks.review import review
from labwright.tasks.writing import write


@flow(name="labwright-campaign", flow_run_name="{run.name}")
def campaign_flow(run: Path, tracking: Tracking | None = None) -> None:
    """Takes the study that is frozen in a run folder to an audited paper."""
    with (
        open_campaign(run) as campaign,
        Tracker(tracking or Tracking(), campaign.record, campaign.folder),
        working(campaign),
    ):
        qualification = draft(campaign)
        exploration = explore(campaign, qualification)
        ablations = ablate(campaign, exploration)
        final = evaluate_final(campaign, exploration, ablations)
        analysis = analyse(campaign, final)
        replays = replay(campaign, exploration)
        manuscript = write(campaign, analysis, replays)
        verdict = audit_flow(run, manuscript)
        review(campaign, verdict)
