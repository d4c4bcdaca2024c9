"""Where a study came from: a paper with its repository, and a model that drafted it."""

from labwright.facts.fact import Facts
from labwright.facts.reproduction import reproduction
from labwright.facts.summary import Summary
from labwright.facts.text import Numbers, literal
from labwright.ledger.record import Record
from labwright.study.tree import Tree


def winner_patch(record: Record, winner: Tree) -> bytes:
    """Against the user's own files, if the study keeps them, and then it removes none."""
    if not record.start.original:
        return winner.patch_from(record.tree(record.start.baseline))
    original = record.tree(record.start.original).files
    return winner.patch_from(Tree({n: original[n] for n in original if n in winner.files}))


def add_origin_facts(facts: Facts, summary: Summary) -> None:
    if drafted := summary.spec.drafted:
        facts.add("drafted.by", drafted.by, "Who drafted the study")
        for number, caveat in enumerate(drafted.caveats, 1):
            facts.add(f"caveat.{number}", caveat, "A limit that the study's judge noted")
    if not (paper := summary.spec.paper):
        return
    facts.add("published.title", paper.title, "The paper that the baseline comes from")
    for number, difference in enumerate(paper.differences, 1):
        facts.add(f"difference.{number}", difference, "A departure from that paper's protocol")
    trials = summary.record.baseline_trials
    if found := reproduction(summary.record, trials, paper):
        meaning = "The score that the baseline's paper reports, on its own test set"
        facts.add("published.score", literal(paper.score), meaning)
        facts.add("published.tolerance", literal(paper.tolerance), "The gap that is allowed")
        for part in ("low", "high"):
            value, meaning = getattr(found.measured, part), f"The reproduced score: {part}"
            text = Numbers([found.measured]).plain(value)
            facts.add(f"reproduced.{part}", text, meaning, value, [t.seq for t in trials])
