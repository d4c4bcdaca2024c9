"""What a campaign shows in Prefect's UI, as Markdown made from its ledger."""

from collections import defaultdict

from labwright.blocks import markdown
from labwright.campaign.campaign import Campaign
from labwright.campaign.progress import Progress
from labwright.facts.labels import label
from labwright.facts.summary import cost_usd
from labwright.facts.text import counted, duration
from labwright.ledger.entries.trials import Trial
from labwright.ledger.entries.turns import Call
from labwright.ledger.outputs import Audit
from labwright.ledger.record import Record

Board = tuple[str, str]
"""A line for the artifact's card, and its page."""


def leaderboard(progress: Progress) -> Board | None:
    record, name = progress.record, progress.record.spec.metric.name
    rows = [
        (place, f"{trial.metrics[name]:.5g}", trial.program[:8], label(record, trial.program))
        for place, trial in enumerate(progress.standings(), 1)
    ]
    listing = markdown.table(["", markdown.text(name), "Program", "What it is"], rows)
    note = "One trial each, on the search seed that all share. This selects; it is not evidence."
    return (f"Best search trial: {rows[0][1]}", f"{listing}\n\n{note}") if rows else None


def cost(campaign: Campaign) -> Board:
    record = campaign.record
    seconds: dict[str, list[float]] = defaultdict(list)
    calls = defaultdict(list)
    for trial in record.all(Trial):
        seconds[trial.purpose].append(trial.seconds)
    for call in record.all(Call):
        calls[call.model].append(call)
    rows = [(name, counted(len(own), "trial"), duration(sum(own))) for name, own in seconds.items()]
    for model, own in calls.items():
        tokens = counted(sum(call.input_tokens + call.output_tokens for call in own), "token")
        rows.append((model, tokens, f"${sum(call.cost_usd or 0 for call in own):.2f}"))
    money = f", and ${cost_usd(record):.2f} of ${campaign.usd_cap:g}" * campaign.has_agents
    trials = counted(len(record.all(Trial)), "trial")
    return trials + money, markdown.table(["For", "Used", "Cost"], rows)


def audit(record: Record) -> Board | None:
    if not (step := record.step(Audit.step)):
        return None
    findings = record.output(Audit).findings
    rows = [(each.severity, each.file, each.line or "", each.message) for each in findings]
    listing = markdown.table(["Severity", "File", "Line", "Finding"], rows)
    return step.summary.capitalize(), listing if rows else "There are no findings."


def overview(campaign: Campaign, outcome: str | None, mlflow: str | None) -> Board:
    spec = campaign.record.spec
    lines = filter(None, [spec.title, spec.question, outcome, f"Run folder: {campaign.folder}"])
    link = f"[This campaign in MLflow]({mlflow})" if mlflow else ""
    return link, f"{markdown.paragraphs(lines)}\n\n{link}"
