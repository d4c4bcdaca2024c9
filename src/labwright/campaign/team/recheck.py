"""A rule binds programs that were accepted before it, too."""

from functools import partial

from labwright.campaign.team.briefing import STANDING, guidance_values
from labwright.campaign.team.build import Plan, Verdict, inspect
from labwright.campaign.team.crew import Crew
from labwright.campaign.team.panel import SpentError
from labwright.facts.ideas import Ideas
from labwright.hashing import hash_values
from labwright.ledger.entries.search import Dismissal

BRIEF = "This program was accepted before the study had all of these rules."


def recheck(crew: Crew) -> None:
    """The best come first, in case the money runs out."""
    record, rules = crew.campaign.record, guidance_values(crew.campaign)["rules"]
    ideas, series = Ideas(record), record.series
    stale = [idea.programs[0] for idea in ideas.ended if idea.programs and idea.rules < len(rules)]
    if series and ideas.inherited(ideas.origin.program):
        known = {*series.rules, *STANDING}
        stale += [] if known.issuperset(rules) else [ideas.origin.program]
    stale.sort(key=ideas.merit, reverse=True)
    crew.together([partial(judge, crew, program, rules) for program in stale])


def judge(crew: Crew, program: str, rules: list[str]) -> None:
    campaign = crew.campaign
    plan = Plan(f"recheck-{hash_values(program, rules)[:8]}", campaign.baseline, BRIEF, [])
    try:
        verdict = inspect(crew, plan, campaign.record.tree(program), {})
    except SpentError as limit:
        verdict = Verdict("unchecked", f"{limit} ran out before it was checked against a new rule")
    if verdict.outcome != "accepted":
        dismissal = Dismissal(program=program, outcome=verdict.outcome, reason=verdict.reason)
        campaign.ledger.append(dismissal)
