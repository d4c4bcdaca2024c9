"""An experiment that the audit or the sceptic asks for is run on search data, if it can be."""

from labwright.campaign import budget
from labwright.campaign.campaign import Campaign
from labwright.campaign.lab import Order
from labwright.ledger.entries.writing import Asker, FollowUp
from labwright.ledger.outputs import Experiment


def follow_up(campaign: Campaign, experiments: list[Experiment], by: Asker = "audit") -> None:
    """The audit's, if it cannot run, becomes a limitation. The writer answers the sceptic's."""
    for experiment in experiments:
        if experiment.question not in {each.question for each in campaign.record.all(FollowUp)}:
            trials = [trial.seq for trial in campaign.lab.run(orders_for(campaign, experiment, by))]
            if trials or by == "audit":
                campaign.ledger.append(FollowUp(**experiment.model_dump(), trials=trials, by=by))


def orders_for(campaign: Campaign, experiment: Experiment, by: Asker) -> list[Order]:
    """The harness can change values in params.json. Anything else would need new code."""
    record, settings = campaign.record, campaign.settings
    program = record.tree(record.opening.arms[experiment.arm])
    changed = program.with_params(experiment.changes)
    seeds = [campaign.seed("followup", index) for index in range(settings.drafting.seeds)]
    possible = changed != program and experiment.changes.keys() <= program.params.keys()
    run = [each for each in record.all(FollowUp) if each.trials and each.by == by]
    allowed = len(run) < settings.paper.followups
    fits = budget.room(campaign) >= 2 * len(seeds)
    orders = [Order("followup", each, seed) for seed in seeds for each in (changed, program)]
    return orders if possible and allowed and fits else []
