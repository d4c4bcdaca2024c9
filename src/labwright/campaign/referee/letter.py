"""The writer's response letter: what it must answer, and the checks of what it says it did."""

from collections.abc import Iterator

from labwright.audit.quotes import Quotable
from labwright.campaign.referee.answers import Replied
from labwright.campaign.referee.rebuttal import follow_up
from labwright.campaign.referee.wording import listed, objection_of
from labwright.campaign.revision import reviewed_draft
from labwright.facts.agents import FIGURE
from labwright.facts.fact import Facts
from labwright.ledger.entries.writing import Draft, Refereeing
from labwright.ledger.record import Record
from labwright.ledger.reviews import Quoted, Reply, Report
from labwright.paper.draft import FACT

SCEPTIC = "sceptic"


def points_of(report: Report) -> dict[str, Quoted]:
    points: dict[str, Quoted] = {str(each.number): each for each in report.remarks}
    return points | ({SCEPTIC: report.skeptic_critique} if report.skeptic_critique else {})


class Response:
    def __init__(self, record: Record, review: Refereeing, facts: Facts):
        self.review = review
        self.points = points_of(review.report)
        self.facts = facts
        reviewed = reviewed_draft(record, review)
        self.before = self._printed(reviewed.text if reviewed else "")
        self.test = follow_up(record, review, due=True)

    def brief(self, draft: Draft) -> dict[str, str]:
        """For the prompt. It has no verdict or recommendation, which would be one to please."""
        report, sceptic = self.review.report, self.review.report.skeptic_critique
        objection = [f"{objection_of(sceptic)}\nThe harness: {self.test}"] if sceptic else []
        earlier = draft.replies if draft.review == self.review.seq else []
        return {
            "comments": "\n\n".join([*objection, listed(report.remarks)]),
            "points": ", ".join(self.points),
            "letter": "\n".join(each.model_dump_json() for each in earlier),
        }

    def attached(self, draft: Draft, given: list[Replied]) -> Draft:
        replies = [
            Reply(
                to=each.to,
                action=each.action,
                reply=self._printed(each.reply),
                quote=self._printed(each.quote) if each.action != "declined" else "",
            )
            for each in given
        ]
        return draft.model_copy(update={"review": self.review.seq, "replies": replies})

    def flaws(self, given: list[Replied], draft: str) -> Iterator[str]:
        if sorted(each.to for each in given) != sorted(self.points):
            yield f"replies: give exactly one to each of {', '.join(self.points)}"
            return
        after = self._printed(draft)
        old, new = Quotable(self.before), Quotable(after)
        for each in given:
            quote, point = self._printed(each.quote), self.points[each.to]
            problems = list(self._typed(each.reply, f"{after} {point.quote}"))
            is_gone = old.line_of(point.quote) and not new.line_of(point.quote)
            if each.action != "declined" and not new.line_of(quote):
                problems.append("the draft does not have the words that it quotes")
            elif each.action == "revised" and old.line_of(quote) and not is_gone:
                problems.append("it says `revised`, and quotes words that were there before")
            yield from (f"the reply to {each.to}: {problem}" for problem in problems)

    def _typed(self, reply: str, paper: str) -> Iterator[str]:
        """The letter may no more state a result of its own than the paper."""
        yield from (
            f"there is no fact {m[1]}" for m in FACT.finditer(reply) if m[1] not in self.facts
        )
        measured = " ".join(fact.text for fact in self.facts.values())
        known = set(map(str.strip, FIGURE.findall(f"{paper} {measured}")))
        for figure in map(str.strip, FIGURE.findall(FACT.sub("", reply))):
            if figure not in known:
                yield f"it types {figure}: use a \\fact, and call sections by their titles"

    def _printed(self, text: str) -> str:
        return FACT.sub(lambda m: self.facts[m[1]].text if m[1] in self.facts else "", text)
