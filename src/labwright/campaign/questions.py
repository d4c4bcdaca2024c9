"""What a person is told at each gate. Plain text, for a terminal and for a form."""

from statistics import fmean

from labwright.campaign.campaign import Campaign
from labwright.facts.labels import label
from labwright.facts.scores import deviation, mean_gain, values
from labwright.facts.search import SearchResult
from labwright.facts.summary import Summary
from labwright.facts.text import counted, duration
from labwright.ledger.outputs import Audit, Qualification, Review

REVIEWED = "Models have reviewed it, in review/review.html."
POOL = "The agents first evolve a pool of ideas. They will heed a note that you give now."


def about_study(campaign: Campaign) -> str:
    record, settings = campaign.record, campaign.settings
    spec, plan, trials = record.spec, record.output(Qualification), record.baseline_trials
    mean, noise = fmean(values(trials, spec.metric.name)), deviation(trials, spec.metric.name)
    cost = f"Up to {plan.estimated_trials} trials remain, about {duration(plan.estimated_seconds)}"
    if campaign.has_agents:
        cost += f", and the agents ({settings.agent}) may spend ${campaign.usd_cap:g}"
    lines = [
        "Should the search begin?",
        f"Question: {spec.question}",
        f"Metric: {spec.metric.name}, {'higher' if spec.metric.sign > 0 else 'lower'} is better.",
        *(f"Guard: {guard.name}, within {guard.tolerance:g}." for guard in spec.guards),
        *(f"Rule: {rule}" for rule in spec.rules),
        f"The baseline scores {mean:.4g} on search data, with noise {noise:.2g}.",
        *(f"Rule, by an agent: {each.rule} It closes this: {each.how}" for each in plan.loopholes),
        *filter(None, [*plan.weaknesses, plan.warning]),
        f"{cost}.",
        *([POOL] if settings.ideas.pool and not settings.ideas.source else []),
    ]
    return "\n".join(lines)


def about_directions(campaign: Campaign) -> str:
    search = SearchResult(campaign.record)
    lines = ["Which direction should be tested on the final split? Gains are on search data."]
    for number, program in enumerate(search.exploration.directions, 1):
        trials = search.programs[program]
        gain = mean_gain(search.metric, trials, search.baseline) or 0
        seeds = counted(len(trials.keys() & search.baseline.keys()), "seed")
        lines.append(f"{number}. Gain {gain:+.3g} on {seeds}: {label(campaign.record, program)}")
    return "\n".join(lines)


def about_paper(campaign: Campaign) -> str:
    record = campaign.record
    warnings = record.output(Audit).findings
    lines = [
        "Do you sign off the paper?",
        Summary(record).headline,
        f"The audit passed, with {counted(len(warnings), 'warning')}.",
        *(f"Warning: {finding.message}" for finding in warnings[:10]),
        *(f"{c.name}: {c.detail}" for c in record.output(Review).checks if not c.passed),
        *([REVIEWED] if record.output(Review).refereeing else []),
        f"Read {campaign.folder / 'report.html'} and the paper that it links to.",
    ]
    return "\n".join(lines)
