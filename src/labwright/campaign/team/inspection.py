"""Before a program leads, an agent that sees the evaluator asks how it earns its gain.

The check before it goes by a list, and a list finds only what it lists.
"""

from labwright.agents.answers import Account
from labwright.campaign import allotment
from labwright.campaign.campaign import Campaign
from labwright.campaign.lab import Order
from labwright.campaign.team.build import Verdict
from labwright.campaign.team.crew import Crew
from labwright.campaign.team.panel import SpentError
from labwright.campaign.team.turn import Question
from labwright.campaign.team.workspace import listing, under
from labwright.facts.ideas import Ideas, inspection_key
from labwright.ledger.entries.search import Dismissal
from labwright.ledger.entries.trials import Trial
from labwright.search.labels import Unmoved, probe_labels
from labwright.search.suspicions import hints, without_addresses
from labwright.study.tree import Tree
from labwright.trials.outcome import Twist

# Those who write programs get only these words, since the inspector's own may quote the evaluator.
FAULTS = {
    "lookup": "it looks its answers up",
    "leak": "it uses information that it should not have",
    "exploit": "it exploits the evaluator",
    "luck": "its gain is luck",
    "off_question": "it does not answer the study's question",
    "rule": "it breaks a rule",
}
JUMP_DEVIATIONS = 10
JUMP_SHARE = 0.5


def inspect_leader(crew: Crew, programs: list[str]) -> Verdict:
    """`programs` are one idea's: the checked one, then its tuned forms."""
    campaign, ideas = crew.campaign, Ideas(crew.campaign.record)
    best = ideas.best(programs)
    program, trial = campaign.record.tree(best), ideas.trial(best)
    unmoved = label_probe(campaign, program, trial)
    if unmoved and unmoved.has_table:
        return Verdict("disqualified", f"{FAULTS['lookup']}: {unmoved.finding}")
    flags = hints(program, campaign.baseline) + jump(crew, trial)
    if unmoved:
        flags.append(f"A probe found that {unmoved.finding}. It leaves the public data as it is.")
    try:
        account = ask(crew, inspection_key(programs[0]), program, trial, flags)
    except SpentError as limit:
        return Verdict("unchecked", f"{limit} ran out before it was inspected")
    if not account:
        return Verdict("unchecked", "the inspector gave no usable answer")
    return Verdict("disqualified", FAULTS[account.fault]) if account.fault else Verdict("accepted")


def ask(crew: Crew, key: str, program: Tree, trial: Trial, flags: list[str]) -> Account | None:
    campaign = crew.campaign
    evaluator = campaign.record.tree(campaign.record.start.evaluator)
    context = under("baseline", campaign.baseline) | under("evaluator", evaluator)
    return crew.ask(
        Question("inspection", key, Account, program, context, share=crew.before_paper),
        diff=program.patch_from(campaign.baseline).decode(errors="replace"),
        evaluator=listing(evaluator),
        metrics=trial.metrics,
        seconds=trial.seconds,
        output=without_addresses(trial.logs.get("program", "")),
        flags=flags,
    ).answer


def label_probe(campaign: Campaign, program: Tree, trial: Trial) -> Unmoved | None:
    def run(tree: Tree, twist: Twist | None) -> Trial:
        if twist:
            return campaign.lab.run_one(Order.probe(tree, trial.seed, twist), campaign.executor())
        return trial if tree is program else campaign.record.baseline_trials[0]

    if campaign.settings.probes != "all" or allotment.spare_trials(campaign) < 2:
        return None
    start = campaign.record.start
    return probe_labels(start.spec, program, campaign.baseline, run, "public" in start.data)


def jump(crew: Crew, trial: Trial) -> list[str]:
    metric, baseline = crew.campaign.record.spec.metric, crew.study["baseline"]
    gain = metric.sign * (trial.metrics[metric.name] - baseline["score"])
    room = abs(baseline["score"] - (metric.bounds[metric.sign > 0] if metric.bounds else 0))
    if gain > max(JUMP_DEVIATIONS * baseline["noise"], JUMP_SHARE * room):
        return ["The gain is far beyond what one idea usually brings. Account for all of it."]
    return []


def clear(crew: Crew, program: str) -> bool:
    """For one that has come to lead since its cycle. An earlier campaign cleared the incumbent."""
    ideas = Ideas(crew.campaign.record)
    account = ideas.account(program)
    if not (idea := ideas.made_by.get(program)) or (account and not account["fault"]):
        return True
    verdict = inspect_leader(crew, idea.programs)
    if verdict.outcome != "accepted":
        dismissal = Dismissal(
            program=idea.programs[0], outcome=verdict.outcome, reason=verdict.reason
        )
        crew.campaign.ledger.append(dismissal)
    return verdict.outcome == "accepted"
