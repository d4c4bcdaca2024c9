"""A review's parts as text, for the editor's and the writer's prompts."""

from collections.abc import Iterator

from labwright.ledger.reviews import (
    Objection,
    Remark,
    Report,
)


def told(report: Report) -> Iterator[str]:
    """The referees' and the sceptic's own words, for the editor."""
    for each in report.referees:
        yield (
            f"{each.name.capitalize()} recommends {each.recommendation}.\n{each.summary}\n"
            f"{each.significance}\nWeakest assumption: {each.weakest_assumption}"
        )
    if sceptic := report.skeptic_critique:
        answers = (f"{name} ({q.standing}): {q.answer}" for name, q in sceptic.questions.items())
        yield "\n".join([objection_of(sceptic), *answers])


def objection_of(sceptic: Objection) -> str:
    return (
        f"The sceptic: {sceptic.headline}\nAt {sceptic.section or sceptic.place}: "
        f"“{sceptic.quote}”\n{sceptic.load_bearing_attack}\nTest: {sceptic.concrete_test}"
    )


def listed(remarks: list[Remark]) -> str:
    return "\n\n".join(map(described, remarks))


def described(remark: Remark) -> str:
    others = "".join(f" and {each.by}" for each in remark.also)
    lines = [
        f"Comment {remark.number} ({remark.severity}, by {remark.by}{others})",
        f"At {remark.section or remark.place}: “{remark.quote}”",
        remark.comment,
        f"Remedy: {remark.remedy}",
    ]
    return "\n".join(lines + [f"Disputed by the critic: {remark.disputed}"] * bool(remark.disputed))
