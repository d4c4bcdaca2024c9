"""The exploration gate's facts. They describe ideas' wording, and are no evidence of a gain."""

from labwright.facts.fact import Facts
from labwright.facts.ideas import is_untested
from labwright.facts.summary import Summary
from labwright.facts.text import counted
from labwright.ledger.entries.pools import Generation, Pool
from labwright.ledger.entries.search import Idea
from labwright.ledger.exploring import Measures, Profile, Reach
from labwright.ledger.record import Record

REACHES = {
    "local": "local extension",
    "distant": "distant from the retrieved work",
    "unmeasured": "reach not measured",
}
WINNERS = {
    "local": "a local extension of published work",
    "distant": "in part distant from the work that was retrieved",
    "unmeasured": "at most a local extension",
}
MEASURES = {
    "breadth": "mean cosine distance between two of them",
    "distance": "mean cosine distance from the seed papers' centroid",
    "coverage": "share of recent papers' keywords that they use",
    "impact": "their nearest papers' mean rank by citations a year, from 0 to 1",
}


def pool_in(record: Record, seed: int) -> Pool | None:
    return next((pool for pool in reversed(record.all(Pool)) if pool.seed == seed), None)


def generations_in(record: Record, seed: int) -> list[Generation]:
    return [each for each in record.all(Generation) if each.seed == seed]


def pool_of(summary: Summary) -> Pool | None:
    return pool_in(summary.record, summary.record.setup.settings.seed)


def profiles(summary: Summary) -> dict[str, tuple[str, Profile]]:
    """Each under its name in facts, with its title."""
    pool = pool_of(summary)
    found = {
        "pool": ("The pool's ideas", pool.profile if pool else None),
        "tried": ("Ideas taken up", summary.search.exploration.profile),
    }
    return {name: (title, profile) for name, (title, profile) in found.items() if profile}


def winners_reach(summary: Summary) -> str:
    """That of its furthest idea. Ideas from earlier campaigns were not measured in this one."""
    ideas, winner = summary.ideas, summary.final.winner
    labels = {idea.reach.label for idea in ideas.ancestry(winner)}
    if "distant" in labels:
        return "distant"
    return "local" if labels == {"local"} and not ideas.inherited(winner) else "unmeasured"


def nearest_work(reach: Reach) -> str:
    works = (f"{w.title.rstrip('.')}{f' ({w.year})' if w.year else ''}" for w in reach.nearest)
    return next(works, "")


def add_gate_facts(facts: Facts, summary: Summary) -> None:
    for name, (title, profile) in profiles(summary).items():
        add_profile(facts, f"profile.{name}", title, profile)
    pool = pool_of(summary)
    gaps = [*summary.search.exploration.unmeasured, *(pool.unmeasured if pool else [])]
    facts.add("gate.unmeasured", " ".join(dict.fromkeys(gaps)), "What the gate could not measure")
    add_counts(facts, summary)
    if summary.has_winner and summary.ideas.ancestry(summary.final.winner):
        meaning = "How far the winner's ideas are from published work. Call it no more"
        facts.add("winner.reach", WINNERS[winners_reach(summary)], meaning)
    for idea in summary.ideas.ended:
        add_standing(facts, idea)


def add_profile(facts: Facts, stem: str, title: str, profile: Profile) -> None:
    facts.add(f"{stem}.title", title, "A set of ideas that the gate measured")
    facts.add("profile.model", profile.model, "The embedding model")
    if profile.seeds:
        facts.add("profile.seeds", counted(profile.seeds, "seed paper"), "Seeds", profile.seeds)
    add_measures(facts, f"{stem}.ideas", title, profile.ideas)
    add_measures(facts, f"{stem}.papers", "The retrieved papers beside them", profile.papers)
    if profile.narrow:
        facts.add(f"{stem}.narrow", "narrow", f"{title}, beside the retrieved papers")


def add_measures(facts: Facts, stem: str, title: str, measures: Measures) -> None:
    if measures.count:
        facts.add(f"{stem}.count", f"{measures.count:,}", f"{title}: how many", measures.count)
    for name, meaning in MEASURES.items():
        if (value := getattr(measures, name)) is not None:
            text = f"{value:.0%}" if name == "coverage" else f"{value:.2f}"
            facts.add(f"{stem}.{name}", text, f"Exploratory. {title}: {meaning}", value)


def add_counts(facts: Facts, summary: Summary) -> None:
    seed, ended = summary.record.setup.settings.seed, summary.ideas.ended
    generations = generations_in(summary.record, seed)
    dropped = sum(s.duplicate_of is not None for each in generations for s in each.sketches)
    counts = {
        "duplicates": (dropped + sum(i.duplicates for i in ended), "proposal", "Dropped unbuilt"),
        "reframed": (sum(g.reframed for g in generations), "generation", "Sent back as narrow"),
        "untested": (sum(map(is_untested, ended)), "idea", "Untested, and so not refuted"),
    }
    for name, (count, noun, meaning) in counts.items():
        if count:
            facts.add(f"gate.{name}", counted(count, noun), meaning, count)


def add_standing(facts: Facts, idea: Idea) -> None:
    stem = f"idea.{idea.cycle}"
    if idea.title and idea.reach.label != "unmeasured":
        facts.add(f"{stem}.reach", REACHES[idea.reach.label], "Beside the retrieved papers")
    if work := nearest_work(idea.reach):
        facts.add(f"{stem}.nearest", work, "The retrieved work that is nearest to it")
    if is_untested(idea):
        facts.add(f"{stem}.untested", "untested", "No sound program tried it: it is not refuted")
