"""Final evaluation: freezes the comparisons, then opens the sealed split."""

import itertools
import math

from labwright.campaign import budget
from labwright.campaign.campaign import Campaign
from labwright.campaign.lab import Order
from labwright.campaign.stage import Done, Stage
from labwright.errors import InputError
from labwright.facts.final import FinalResult
from labwright.facts.scores import deviation
from labwright.facts.search import SearchResult
from labwright.hashing import hash_values
from labwright.home import home
from labwright.ledger.entries import Opening, Trial
from labwright.ledger.outputs import Ablations, Exploration, FinalEvaluation, Qualification
from labwright.stats.power import power, seeds_needed
from labwright.stats.verdict import opening_alpha

# The search's best is partly luck, so the seeds are planned for half the gain that it showed.
DISCOUNT = 0.5


def evaluate_final(
    campaign: Campaign, exploration: Exploration, ablations: Ablations
) -> Done[FinalEvaluation]:
    baseline = campaign.baseline.hash
    arms = {"baseline": baseline, "winner": exploration.winner, "control": exploration.control}
    opening = open_split(campaign, arms, ablations)
    programs = [campaign.record.tree(p) for p in opening.programs]
    # Each seed starts with another program, so that drift in the machine favours none.
    campaign.lab.run(
        Order("final", programs[(turn + place) % len(programs)], seed)
        for turn, seed in enumerate(opening.seeds)
        for place in range(len(programs))
    )
    result = FinalResult(campaign.record, opening)
    summary = (
        f"{len(opening.seeds)} fresh seeds; against the baseline: {result.verdicts['baseline']}"
    )
    output = FinalEvaluation(opening=opening.seq, verdicts=result.verdicts)
    return Done(output, summary, intervals_of(result))


def open_split(campaign: Campaign, arms: dict[str, str], variants: Ablations) -> Opening:
    settings, openings = campaign.settings, campaign.record.all(Opening)
    ablations, rivals = variants.variants, variants.rivals
    key = hash_values(arms, ablations, rivals, settings.seed, settings.final.model_dump())
    # Only the latest, since going back to an earlier one would be choosing among results.
    if openings and openings[-1].key == key:
        return openings[-1]
    if openings and not campaign.reopen:
        raise reopening_error("final_evaluation")
    number = len(openings) + 1
    alpha = opening_alpha(number)
    family = max(1, len(set(arms.values())) - 1)
    noise, target = planning_inputs(campaign)
    most = budget.affordable_seeds(
        campaign, len({*arms.values(), *ablations.values(), *rivals.values()})
    )
    count = settings.final.seeds or seeds_needed(target, noise, alpha / family, most)
    opening = Opening(
        number=number,
        earlier=register(campaign, number),
        alpha=alpha,
        arms=arms,
        ablations=ablations,
        rivals=rivals,
        seeds=fresh_seeds(campaign, number, count),
        layout=campaign.record.output(Qualification).layout,
        key=key,
        noise=noise,
        target=target,
        power=power(target, noise, count, alpha / family) if target else None,
    )
    return campaign.ledger.append(opening)


def reopening_error(step: str) -> InputError:
    problem = "the final split has been opened, and other comparisons would be another look at it"
    remedy = f"rerun {step} with the same settings and --reopen, which is counted in the paper"
    return InputError.at("--reopen", "", problem, remedy)


def planning_inputs(campaign: Campaign) -> tuple[float, float | None]:
    """The noise of one difference, and the gain to plan for."""
    search, metric = SearchResult(campaign.record), campaign.record.spec.metric
    baseline = deviation(search.baseline.values(), metric.name)
    winner = deviation(search.winner.values(), metric.name) if len(search.winner) > 2 else baseline
    lead = search.gain
    return math.hypot(baseline, winner), lead and max(DISCOUNT * lead, metric.margin or 0)


def fresh_seeds(campaign: Campaign, number: int, count: int) -> list[int]:
    used = {trial.seed for trial in campaign.record.all(Trial)}
    seeds: dict[int, None] = {}
    for index in itertools.count():
        if (seed := campaign.seed("final", number, index)) not in used:
            seeds[seed] = None
        if len(seeds) == count:
            break
    return list(seeds)


def register(campaign: Campaign, number: int) -> int:
    """Notes this opening for later campaigns, and counts those of other campaigns."""
    start = campaign.record.start
    folder = home(f"openings/{start.sealed}")
    (folder / f"{start.id}-{number}").touch()
    return sum(not path.name.startswith(start.id) for path in folder.iterdir())


def intervals_of(result: FinalResult) -> dict[str, float | None]:
    intervals = {
        **result.arms,
        **{f"gain_over_{arm}": each.gain for arm, each in result.comparisons.items()},
        **{f"ablation/{name}": each.gain for name, each in result.ablations.items()},
        **{f"rival/{name}": each.gain for name, each in result.rivals.items()},
    }
    return {
        f"{name}/{part}": getattr(interval, part, None)
        for name, interval in intervals.items()
        for part in ("mean", "low", "high")
    }


FINAL_EVALUATION = Stage(FinalEvaluation, evaluate_final, lambda campaign: campaign.settings.final)
