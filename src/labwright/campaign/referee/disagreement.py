"""Where the referees part, counted from their answers."""

from labwright.facts.text import counted
from labwright.ledger.reviews import Opinion, Remark


def disagreement(opinions: list[Opinion], remarks: list[Remark]) -> list[str]:
    if len(opinions) < 2:
        return []
    names = [each.name for each in opinions]
    ratings = {each.number: rated(each, names) for each in remarks}
    found = []
    if len({each.recommendation for each in opinions}) > 1:
        said = (f"{o.name} ({o.model}), {o.recommendation.replace('_', ' ')}" for o in opinions)
        found.append(f"The recommendations differ: {'; '.join(said)}.")
    for name in names:
        if alone := [str(n) for n, rating in ratings.items() if rating == {name: "major"}]:
            points = counted(len(alone), "major point")
            found.append(f"Of the referees, only {name} made {points}: {', '.join(alone)}.")
    for number, rating in ratings.items():
        if len(set(rating.values())) > 1:
            said = (f"{severity} to {name}" for name, severity in rating.items())
            found.append(f"Comment {number} is {' and '.join(said)}.")
    return found


def rated(remark: Remark, names: list[str]) -> dict[str, str]:
    """Each referee who made the point, with the gravest weight that they gave it."""
    pairs = [(remark.by, remark.severity), *((each.by, each.severity) for each in remark.also)]
    return {by: severity for by, severity in sorted(pairs, reverse=True) if by in names}
