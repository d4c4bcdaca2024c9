"""The ablation agent names the winner's components and its rivals, and each is then built."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from pydantic import Field

from labwright.agents.answers import AblationPlan, Title, Variant
from labwright.campaign.campaign import Campaign
from labwright.campaign.skills.experiments import Need
from labwright.campaign.team.bench import Bench
from labwright.campaign.team.build import Build, Plan
from labwright.campaign.team.crew import Crew
from labwright.campaign.team.panel import SpentError
from labwright.campaign.team.turn import Question
from labwright.campaign.team.workspace import under
from labwright.facts.ideas import Ideas
from labwright.hashing import hash_values
from labwright.study.load import ARMS
from labwright.study.tree import Tree


@dataclass(frozen=True)
class Kind:
    aim: str
    start: str
    """The program from which it is built. The other one is there to read."""
    rubric: list[str]


WITHOUT = Kind(
    "Ablation: remove",
    "winner",
    [
        "The component that the plan names is gone, or is as the plan says.",
        "Nothing else is changed, and the program is not made worse on purpose.",
    ],
)
RIVAL = Kind(
    "Competing baseline:",
    "baseline",
    [
        "The program implements the method that the plan names.",
        "It is a fair implementation, and is not made worse on purpose.",
    ],
)


class Named(Need):
    name: Title


class Design(AblationPlan):
    """What the claim of a gain needs, and the programs that can show part of it."""

    experiments: list[Named] = Field(default=[], max_length=100)

    def missing(self, supplied: Iterable[str]) -> dict[str, str]:
        """Those that are neither done nor given a program, each with its reason."""
        planned = [each.name for each in self.components + self.baselines]
        covered = {name.lower() for name in (*planned, *supplied)}
        return {
            each.name: f"{each.experiment} {each.reason}"
            for each in self.experiments
            if each.status != "done" and each.name.lower() not in covered
        }


@dataclass
class Variants:
    ablations: dict[str, Tree] = field(default_factory=dict)
    rivals: dict[str, Tree] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    """Those that were planned, but could not be built or paid for."""
    missing: dict[str, str] = field(default_factory=dict)


def build_variants(campaign: Campaign, winner: Tree, spare: int) -> Variants:
    """No more than `spare` are built, ablations first."""
    most, rivals = campaign.settings.ablation.max, campaign.settings.agents.baselines
    if winner == campaign.baseline or not (most or rivals) or not spare:
        return Variants()
    crew, bench = Crew(campaign), Bench(campaign)
    key = f"ablation-{hash_values(winner.hash, most, rivals)[:6]}"
    (plan,) = crew.together([partial(ask_for_plan, crew, key, winner)])
    jobs = [(each, WITHOUT) for each in plan.components[:most]]
    jobs += [(each, RIVAL) for each in plan.baselines[:rivals]]
    jobs, unbuilt = jobs[:spare], [*plan.components[most:], *(each for each, _ in jobs[spare:])]
    built = crew.together(
        [partial(build, crew, bench, f"{key}-{n}", winner, *job) for n, job in enumerate(jobs, 1)]
    )
    missing = plan.missing(campaign.record.start.rivals)
    variants = Variants(skipped=[each.name for each in unbuilt], missing=missing)
    for (variant, kind), program in zip(jobs, built, strict=True):
        if program:
            (variants.ablations if kind is WITHOUT else variants.rivals)[variant.name] = program
        else:
            variants.skipped.append(variant.name)
    return variants


def ask_for_plan(crew: Crew, key: str, winner: Tree) -> Design:
    campaign = crew.campaign
    supplied = list(campaign.record.start.rivals)

    def check_names(plan: Design, _: Tree) -> None:
        names = [each.name for each in plan.components + plan.baselines] + supplied
        names = [name.lower() for name in (*names, *ARMS)]
        if len(set(names)) < len(names):
            raise ValueError(f"names must differ from each other and from {', '.join(ARMS)}")

    context = under("baseline", campaign.baseline)
    ideas = Ideas(campaign.record)
    own = (f"{idea.title}: {idea.hypothesis}" for idea in ideas.ancestry(winner.hash))
    lineage = "\n".join(f"- {line}" for line in (*ideas.inherited(winner.hash), *own))
    try:
        result = crew.ask(
            Question(
                "ablation",
                key,
                Design,
                winner,
                context,
                share=crew.before_paper,
                validate=check_names,
            ),
            most_components=campaign.settings.ablation.max,
            most_baselines=campaign.settings.agents.baselines,
            rivals=supplied,
            lineage=lineage,
            diff=winner.patch_from(campaign.baseline).decode(errors="replace"),
        )
    except SpentError:
        return Design(components=[])
    return result.answer or Design(components=[])


def build(
    crew: Crew, bench: Bench, key: str, winner: Tree, variant: Variant, kind: Kind
) -> Tree | None:
    programs = {"winner": winner, "baseline": crew.campaign.baseline}
    parent = programs.pop(kind.start)
    name, other = programs.popitem()
    brief = (
        f"{kind.aim} {variant.name}. The folder began as the {kind.start}, and the {name} is in "
        ".labwright/other/. The aim is a fair comparison, not a particular score.\n\n"
        + variant.plan
    )
    attempt = Build(
        crew,
        bench,
        Plan(key, parent, brief, kind.rubric, crew.before_paper, context=under("other", other)),
    )
    try:
        return attempt.program if attempt.run().outcome == "accepted" else None
    except SpentError:
        return None
