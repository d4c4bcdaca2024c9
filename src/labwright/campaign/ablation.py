"""Ablation: each change of the winner is reverted in turn.

Here the variants run on search data, as a first look. Their verdicts come from the final split.
"""

from labwright.campaign import allotment, budget
from labwright.campaign.campaign import Campaign
from labwright.campaign.lab import Order
from labwright.campaign.series import stays_sealed
from labwright.campaign.stage import Done, Stage
from labwright.campaign.team.variants import Variants, build_variants
from labwright.facts.scores import by_program, mean_gain
from labwright.facts.search import SearchResult
from labwright.facts.text import counted
from labwright.ledger.entries.trials import Trial
from labwright.ledger.outputs import Ablations, Selection
from labwright.study.spec import Knob, Params
from labwright.study.tree import Tree


def ablate(campaign: Campaign, selection: Selection) -> Done[Ablations]:
    record, baseline = campaign.record, campaign.baseline
    if stays_sealed(record, selection.winner):
        nothing = Ablations(variants={}, rivals={}, skipped=[], trials=[])
        return Done(nothing, "there is no new winner to take apart", {})
    winner = record.tree(selection.winner)
    arms = len({baseline.hash, winner.hash, selection.control, *record.start.rivals.values()})
    spare = budget.spare_programs(campaign, arms, budget.room(campaign) + looks_taken(campaign))
    variants = (build_variants if campaign.has_agents else revert_knobs)(campaign, winner, spare)
    variants.rivals |= {name: record.tree(each) for name, each in record.start.rivals.items()}
    count = 1 if record.spec.deterministic else campaign.settings.ablation.seeds
    orders = [
        Order("ablation", program, campaign.search_seed(index))
        for index in range(count)
        for program in (*variants.ablations.values(), *variants.rivals.values())
        if program != baseline
    ]
    final = allotment.least_final_seeds(campaign) * (arms + len(variants.ablations))
    fits = budget.room(campaign) + looks_taken(campaign) >= len(orders) + final
    trials = campaign.lab.run(orders if fits else [])
    search = SearchResult(record)
    scores = {baseline.hash: search.baseline} | by_program(trials)
    effects = {
        f"effect/{name}": mean_gain(record.spec.metric, search.winner, scores.get(program.hash, {}))
        for name, program in variants.ablations.items()
    }
    output = Ablations(
        variants={name: campaign.ledger.add_tree(p) for name, p in variants.ablations.items()},
        rivals={name: program.hash for name, program in variants.rivals.items()},
        skipped=variants.skipped,
        missing=variants.missing,
        trials=[trial.seq for trial in trials],
    )
    return Done(output, describe(output), effects)


def looks_taken(campaign: Campaign) -> int:
    """By an earlier attempt at this step, whose trials will be used again."""
    record = campaign.record
    since = step.seq if (step := record.step(Selection.step)) else 0
    return sum(trial.purpose == "ablation" and trial.seq > since for trial in record.all(Trial))


def describe(output: Ablations) -> str:
    parts = [f"{counted(len(output.variants), 'change')} reverted in turn"]
    parts += [counted(len(output.rivals), "competing baseline")] * bool(output.rivals)
    return "; ".join(parts + [f"{len(output.skipped)} left out"] * bool(output.skipped))


def revert_knobs(campaign: Campaign, winner: Tree, spare: int) -> Variants:
    before, most = campaign.baseline.params, min(campaign.settings.ablation.max, spare)
    changes = largest_first(campaign.record.spec.knobs, before, winner.params)
    # Built on the baseline, so that reverting the only change gives the baseline itself.
    reverted = {
        name: campaign.baseline.with_params(winner.params | {name: before[name]})
        for name in changes[:most]
    }
    return Variants(ablations=reverted, skipped=changes[most:])


def largest_first(knobs: dict[str, Knob], before: Params, after: Params) -> list[str]:
    def size(name: str) -> float:
        knob = knobs[name]
        return 1 if knob.choices else abs(knob.position(after[name]) - knob.position(before[name]))

    return sorted((name for name in knobs if before[name] != after[name]), key=size, reverse=True)


ABLATION = Stage(Ablations, ablate, lambda c: (c.settings.ablation, c.settings.agents.baselines))
