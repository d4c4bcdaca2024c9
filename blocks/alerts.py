"""The events of a campaign on which a Prefect automation can act."""

from collections.abc import Iterator

from prefect.events import emit_event
from prefect.runtime import flow_run

from labwright.campaign import budget
from labwright.campaign.campaign import Campaign
from labwright.campaign.progress import Progress
from labwright.ledger.entries.campaign import End

LOW_SHARE = 0.75


class Alerts:
    def __init__(self, progress: Progress):
        self.progress = progress
        self.campaign = progress.campaign
        self._since = len(self.campaign.record.entries)
        self._told: set[object] = set()

    def send_new(self) -> None:
        for name, once, message in self._due():
            if (name, once) not in self._told:
                self._told.add((name, once))
                emit(self.campaign, name, message)

    def _due(self) -> Iterator[tuple[str, object, str]]:
        record = self.campaign.record
        for best in self.progress.standings()[:1]:
            if best.seq > self._since and best.purpose == "search":
                name = record.spec.metric.name
                yield (
                    "new-best",
                    best.seq,
                    f"A search trial reached {best.metrics[name]:.5g} {name}.",
                )
        for limit, share in budget.shares_used(self.campaign).items():
            if share >= LOW_SHARE:
                yield "budget-low", limit, f"{share:.0%} of {limit} is used."
        for end in record.all(End)[-1:]:
            audit = record.step("audit")
            if end.seq > self._since and end.status == "waiting":
                yield "waiting", end.seq, str(end.reason)
            if audit and audit.seq > self._since and not audit.output["passed"]:
                yield "audit-failed", audit.seq, f"The audit {audit.summary}."


def emit(campaign: Campaign, name: str, message: str) -> None:
    """As the flow run's own, which is what a new automation listens for."""
    start = campaign.record.start
    resource = {
        "prefect.resource.id": f"prefect.flow-run.{flow_run.id}",
        "prefect.resource.name": campaign.folder.name,
    }
    payload = {"message": message, "study": start.spec.title, "run": str(campaign.folder)}
    emit_event(f"labwright.campaign.{name}", resource, payload=payload)
