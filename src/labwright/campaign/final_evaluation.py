"""Final evaluation: freezes the comparisons, then opens the sealed split."""

import itertools
import math

from filelock import FileLock

from labwright.campaign import budget
from labwright.campaign.campaign import Campaign
from labwright.campaign.lab import Order
from labwright.campaign.series import stays_sealed
from labwright.campaign.stage import Done, Stage
from labwright.errors import InputError
from labwright.facts.final import FinalResult
from labwright.facts.scores import deviation
from labwright.facts.search import SearchResult
from labwright.facts.summary import count_openings
from labwright.hashing import hash_values
from labwright.home import home
from labwright.ledger.entries.trials import Opening, Trial
from labwright.ledger.outputs import Ablations, FinalEvaluation, Qualification, Selection
from labwright.ledger.record import Record
from labwright.stats.power import power, seeds_needed
from labwright.stats.verdict import ALPHA, opening_alpha

# The search's best is partly luck, so the seeds are planned for half the gain that it showed.
DISCOUNT = 0.5


def evaluate_final(
    campaign: Campaign, selection: Selection, ablations: Ablations
) -> Done[FinalEvaluation]:
    baseline = campaign.baseline.hash
    arms = {"baseline": baseline, "winner": selection.winner, "control": selection.control}
    opening = open_split(campaign, arms, ablations)
    programs = [campaign.record.tree(p) for p in opening.programs]
    # Each seed starts with another program, so that drift in the machine favours none.
    campaign.lab.run(
        Order("final", programs[(turn + place) % len(programs)], seed)
        for turn, seed in enumerate(opening.seeds)
        for place in range(len(programs))
    )
    result = FinalResult(campaign.record, opening)
    summary = "there is no new winner, so the split stays sealed"
    if opening.seeds:
        verdict = result.verdicts["baseline"]
        summary = f"{len(opening.seeds)} fresh seeds; against the baseline: {verdict}"
    output = FinalEvaluation(opening=opening.seq, verdicts=result.verdicts)
    return Done(output, summary, intervals_of(result))


def open_split(campaign: Campaign, arms: dict[str, str], variants: Ablations) -> Opening:
    record, settings = campaign.record, campaign.settings
    ablations, rivals = variants.variants, variants.rivals
    key = hash_values(arms, ablations, rivals, settings.seed, settings.final.model_dump())
    # Only the latest, since going back to an earlier one would be choosing among results.
    for latest in record.all(Opening)[-1:]:
        if latest.key == key:
            return latest
    if record.openings and not campaign.reopen:
        raise reopening_error("final_evaluation")
    noise, target = planning_inputs(campaign)
    opening = Opening(
        number=0,
        earlier=0,
        alpha=ALPHA,
        arms=arms,
        ablations=ablations,
        rivals=rivals,
        seeds=[],
        layout=record.output(Qualification).layout,
        key=key,
        noise=noise,
        target=target,
        power=None,
    )
    sealed = stays_sealed(record, arms["winner"])
    return campaign.ledger.append(opening if sealed else with_seeds(campaign, opening))


def with_seeds(campaign: Campaign, opening: Opening) -> Opening:
    number, earlier = register(campaign.record, opening.key)
    alpha, noise, target = opening_alpha(number), opening.noise, opening.target
    each = alpha / max(1, len(set(opening.arms.values())) - 1)
    most = budget.affordable_seeds(campaign, len(opening.programs))
    count = campaign.settings.final.seeds or seeds_needed(target, noise, each, most)
    plan = {
        "seeds": fresh_seeds(campaign, number, count),
        "power": power(target, noise, count, each) if target else None,
    }
    return opening.model_copy(update={"number": number, "earlier": earlier, "alpha": alpha, **plan})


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


def register(record: Record, key: str) -> tuple[int, int]:
    """Notes an opening. Gives its number in the series, and how many others have been made.

    The machine's count also covers a branch or a copy of the run folder, which no one ledger knows.
    """
    folder, own = home(f"openings/{record.start.sealed}"), hash_values(record.start.id, key)[:12]
    with FileLock(folder.with_suffix(".lock")):
        marks = [path.name.split("-") for path in folder.iterdir()]
        related = [(mark, int(n)) for series, mark, n in marks if series == record.series_id]
        # A mark of these very comparisons was left by a crash, and they get the same seeds again.
        number = 1 + max([count_openings(record), *(n for mark, n in related if mark != own)])
        (folder / f"{record.series_id}-{own}-{number}").touch()
    return number, len(marks) - len(related)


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
