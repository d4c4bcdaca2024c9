"""Everyone's comments in one numbered list, and an account of those that were dropped."""

from typing import Literal

from labwright.campaign.referee.comments import Comment, Dropped, grounded, repeats
from labwright.campaign.referee.submission import Submission
from labwright.ledger.reviews import Discarded, Echo, Remark


class Docket:
    def __init__(self, submission: Submission):
        self.submission = submission
        self.remarks: dict[int, Remark] = {}
        self.discarded: list[Discarded] = []
        self._comments: list[Comment] = []

    def add(self, by: str, comments: list[Comment], dropped: list[Dropped]) -> None:
        """`dropped` are those that a skill has sifted out itself."""
        sifted = grounded(comments, self.submission)
        self.discarded += [discarded(by, each) for each in [*dropped, *sifted.dropped]]
        for comment in sifted.kept:
            alike = [n for n in self.remarks if repeats(comment, self._comments[n - 1])]
            self._comments.append(comment)
            number = len(self._comments)
            self.remarks[number] = Remark(number=number, by=by, **comment.model_dump())
            self.merge([*alike[:1], number])

    def merge(self, numbers: list[int]) -> None:
        """Of comments that make one point the gravest stays, and names who else made it."""
        alike = [self.remarks[number] for number in sorted(self.remarks.keys() & numbers)]
        alike.sort(key=lambda each: (bool(each.disputed), each.severity != "major"))
        for each in alike[1:]:
            echo = Echo(by=each.by, severity=each.severity, number=each.number)
            alike[0].also += [echo, *self.remarks.pop(each.number).also]
            why = f"comment {each.number} repeats comment {alike[0].number}"
            self.discarded.append(
                Discarded(by=each.by, kind="duplicate", comment=each.comment, why=why)
            )

    def counts(self) -> dict[str, int]:
        kinds = [each.kind for each in self.discarded]
        return {kind: kinds.count(kind) for kind in ("ungrounded", "duplicate")}


def discarded(by: str, dropped: Dropped) -> Discarded:
    kind: Literal["duplicate", "ungrounded"]
    kind = "duplicate" if dropped.why.startswith("it repeats") else "ungrounded"
    return Discarded(by=by, kind=kind, comment=dropped.comment, why=dropped.why)
