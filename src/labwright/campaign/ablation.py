"""Ablation: each change of the winner is reverted in turn.

Here the variants run on search data, as a first look. Their verdicts come from the final split.
"""

from labwright.campaign import budget
from labwright.campaign.campaign import Campaign
from labwright.campaign.lab import Order
from labwright.campaign.stage import Done, Stage
from labwright.facts.scores import by_program, mean_gain
from labwright.facts.search import SearchResult
from labwright.facts.text import counted
from labwright.ledger.outputs import Ablations, Exploration
from labwright.study.spec import Knob, Params


def ablate(campaign: Campaign, exploration: Exploration) -> Done[Ablations]:
    settings, spec = campaign.settings.ablation, campaign.record.spec
    winner, before = campaign.record.tree(exploration.winner), campaign.baseline.params
    changes = largest_first(spec.knobs, before, winner.params)
    # Built on the baseline, so that reverting the only change gives the baseline itself.
    variants = {
        name: campaign.baseline.with_params(winner.params | {name: before[name]})
        for name in changes[: settings.max]
    }
    for variant in variants.values():
        campaign.ledger.add_tree(variant, campaign.baseline)
    count = 1 if spec.deterministic else settings.seeds
    orders = [
        Order("ablation", variant, campaign.search_seed(index))
        for index in range(count)
        for variant in variants.values()
        if variant.hash != campaign.baseline.hash
    ]
    trials = campaign.lab.run(orders if budget.search_has_time(campaign, len(orders)) else [])
    search = SearchResult(campaign.record)
    scores = {campaign.baseline.hash: search.baseline} | by_program(trials)
    effects = {
        f"effect/{name}": mean_gain(spec.metric, search.winner, scores.get(variant.hash, {}))
        for name, variant in variants.items()
    }
    output = Ablations(
        variants={name: variant.hash for name, variant in variants.items()},
        skipped=changes[settings.max :],
        trials=[trial.seq for trial in trials],
    )
    summary = f"{len(variants)} of {counted(len(changes), 'change')} reverted in turn"
    return Done(output, summary if changes else "nothing to revert", effects)


def largest_first(knobs: dict[str, Knob], before: Params, after: Params) -> list[str]:
    def size(name: str) -> float:
        knob = knobs[name]
        return 1 if knob.choices else abs(knob.position(after[name]) - knob.position(before[name]))

    return sorted((name for name in knobs if before[name] != after[name]), key=size, reverse=True)


ABLATION = Stage(Ablations, ablate, lambda campaign: campaign.settings.ablation)
