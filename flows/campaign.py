"""The campaign flow."""

from contextlib import suppress
from typing import Any

from prefect import State, flow

from labwright.blocks.prefect_client import patiently
from labwright.blocks.settings import Agent, Literature, Sandbox, with_parts
from labwright.blocks.tracking import Tracking
from labwright.campaign.campaign import Campaign
from labwright.campaign.gates import approve_study, choose_direction, sign_off
from labwright.campaign.rerun import StepName
from labwright.campaign.revision import revisions, rounds
from labwright.configure import parse_assignment
from labwright.errors import AuditError
from labwright.flows.audit import audit_flow
from labwright.flows.entry import Target, absolute, run_name
from labwright.flows.hosting import host
from labwright.settings import Plan, Settings
from labwright.tasks.ablation import ablate
from labwright.tasks.analysis import analyse
from labwright.tasks.drafting import draft
from labwright.tasks.exploration import explore
from labwright.tasks.final_evaluation import evaluate_final
from labwright.tasks.literature import look_up
from labwright.tasks.outline import write_study
from labwright.tasks.replay import replay
from labwright.tasks.review import review
from labwright.tasks.screening import screen
from labwright.tasks.selection import select
from labwright.tasks.writing import write


def steps(campaign: Campaign) -> None:
    qualification = draft(campaign)
    approve_study(campaign)
    exploration = explore(campaign, qualification)
    choose_direction(campaign)
    selection = select(campaign, exploration)
    if campaign.settings.autonomy == "screen":
        screen(campaign, selection)
        return
    ablations = ablate(campaign, selection)
    final = evaluate_final(campaign, selection, ablations)
    analysis = analyse(campaign, final)
    replays = replay(campaign, selection)
    library = look_up(campaign, selection)
    for _ in revisions(campaign):
        for _ in rounds(campaign):
            manuscript = write(campaign, analysis, replays, library)
            with suppress(AuditError):  # The next round answers it.
                verdict = patiently(audit_flow)(campaign.folder, manuscript)
        review(campaign, verdict)
    sign_off(campaign)


@flow(name="labwright-campaign", flow_run_name=run_name)
def campaign_flow(
    study: str | None = None,
    runs: str | None = None,
    outline: str | None = None,
    data: str | None = None,
    run: str | None = None,
    rerun: StepName | None = None,
    reopen: bool = False,
    changes: list[str] | None = None,
    plan: Plan | None = None,
    agent: Agent | None = None,
    sandbox: Sandbox | None = None,
    tracking: Tracking | None = None,
    literature: Literature | None = None,
) -> State[Any]:
    """Takes a study to an audited paper, going on from the study's last scheduled campaign.

    Args:
        study: The study's folder.
        runs: The folder of its series of campaigns. Else runs/scheduled in the study.
        outline: A few sentences, from which an agent drafts the study if it is not there yet.
        data: The file or folder of data for that draft.
        plan: What a new campaign does, and how much of it.
        agent: Who proposes programs.
        sandbox: Where trials and turns run.
        tracking: The MLflow store.
        literature: The services against which references are checked.
        run: A run folder to continue, instead of starting a campaign.
        rerun: The step of that run to repeat, with what depends on it.
        reopen: Allows that rerun another, counted, look at the final split.
        changes: Settings to change, such as paper.author=Ada.
    """

    def configure(recorded: Settings | None) -> Settings:
        """A campaign keeps the plan that it began with, but takes the blocks as they are now."""
        parts = None if recorded else plan, agent, sandbox, literature
        settings = with_parts(recorded or Settings(), *parts)
        for change in [*(changes or []), *([] if recorded else left)]:
            settings = settings.changed(parse_assignment(change), "changes")
        return settings

    if agent:
        agent.export_secrets()
    left: list[str] = []
    if outline and not run:
        given = absolute(data, "data") if data else None
        left = write_study(outline, given, absolute(study, "study"), configure(None))
    return host(steps, Target(study, runs, run, rerun, reopen), configure, tracking or Tracking())
