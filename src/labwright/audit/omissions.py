"""What was tested, or must be disclosed, and the paper leaves out."""

import re
from collections.abc import Iterator

from labwright.audit.cast import Cast
from labwright.audit.document import FACT, Document
from labwright.facts.exploring import winners_reach
from labwright.facts.people import disclosures
from labwright.facts.writing import standing_errors
from labwright.ledger.entries.writing import FollowUp
from labwright.ledger.outputs import Finding


def check_complete(document: Document, cast: Cast, file: str) -> Iterator[Finding]:
    """Nothing that was tested may be dropped, and the abstract must give the verdict."""
    printed = {name for passage in document.passages for name in FACT.findall(passage.text)}
    for what, names in owed(cast).items():
        if not printed.intersection(names):
            message = f"{what} is left out: print {names[0]}"
            yield Finding(kind="left_out", file=file, message=message)
    abstract = " ".join(each.text for each in document.passages if each.section == "Abstract")
    if cast.summary.has_winner and not re.search(
        r"⟦versus\.baseline\.(?:verdict|relation)⟧", abstract
    ):
        message = "the abstract leaves out the verdict: print versus.baseline.relation"
        yield Finding(kind="left_out", file=file, message=message)


def owed(cast: Cast) -> dict[str, list[str]]:
    """Each thing that the paper must tell, with the facts of which any one tells it."""
    summary, record, facts = cast.summary, cast.summary.record, cast.facts
    found = {f"the score of the {arm}": [f"{arm}.mean"] for arm in summary.distinct_arms}
    for who in cast.comparisons if summary.has_winner else ():
        name = who if "." in who else f"versus.{who}"
        if "." in who or who in summary.distinct_arms:
            found[f"the verdict against {cast.name(who)}"] = [f"{name}.verdict", f"{name}.relation"]
            found[f"the gain over {cast.name(who)}"] = [f"{name}.mean"]
    for number, guard in enumerate(summary.final.guards, 1):
        found[f"the guard on {guard.guard.name}"] = [f"guard.{number}.state"]
    for who in cast.conditions if summary.has_winner else ():
        found[f"the verdict in {cast.name(who)}"] = [f"{who}.verdict", f"{who}.relation"]
    for number in range(1, len(record.all(FollowUp)) + 1):
        found[f"follow-up {number}"] = [f"followup.{number}.question"]
    for number in range(1, len(disclosures(record)) + 1):
        found[f"a person's part ({number})"] = [f"people.{number}"]
    conditional = {
        "the number of search trials": ("search.trials", summary.trials["search"]),
        "the number of ideas that were tried": ("ideas", summary.by_agents),
        "that the winner is a local extension": ("winner.reach", winners_reach(summary) == "local"),
        "the number of failed trials": ("failed", summary.failures),
        "the repeated opening of the final split": ("openings.own", summary.openings > 1),
        "the series' openings": ("series.openings", summary.opening.number > summary.openings),
        "other campaigns' openings": ("openings.earlier", summary.opening.earlier),
        "the failed audit": ("findings", standing_errors(record)),
    }
    found |= {what: [name] for what, (name, applies) in conditional.items() if applies}
    return {what: names for what, names in found.items() if names[0] in facts}
