"""A referee's comments. Each rests on words that code has found, and is made once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, Field

from labwright.agents.answers import Answer, Prose, Sentence
from labwright.campaign.referee.submission import Submission
from labwright.ideas.wording import marks, telling
from labwright.trials.outcome import printable

# The share of their telling words that two comments have in common, at one line and anywhere.
SAME_HERE, SAME_ANYWHERE = 0.5, 0.8

Text = Annotated[Prose, Field(min_length=1)]
Quote = Annotated[str, Field(max_length=2000), AfterValidator(printable)]


class Quoting(Answer):
    """Whatever an agent says about some words of a submission."""

    quote: Quote
    file: Sentence | Literal[""] | None = None
    """If the quote is not from the paper."""
    section: str = ""
    line: int | None = None
    """Of `file`, or of the submission's text."""
    place: str = ""
    """Where the author finds it: a page, or a file and line. `grounded` fills in these three."""

    @property
    def where(self) -> dict[str, Any]:
        """For something else that is said of the same words."""
        return self.model_dump(include=set(Quoting.model_fields))


class Comment(Quoting):
    comment: Text
    remedy: Text
    """What would settle or mend it."""
    severity: Literal["major", "minor"]


Q = TypeVar("Q", bound=Quoting)
C = TypeVar("C", bound=Comment)


class Dropped(BaseModel):
    comment: str
    quote: str
    why: str


@dataclass(frozen=True)
class Sifted(Generic[Q]):
    kept: list[Q]
    dropped: list[Dropped]


def drop(each: Quoting, why: str) -> Dropped:
    said = getattr(each, "comment", "") or getattr(each, "claim", "")
    return Dropped(comment=said, quote=each.quote, why=why)


def grounded(comments: Iterable[Q], submission: Submission) -> Sifted[Q]:
    """Those whose quote is really there, each with its place."""
    kept, dropped = [], []
    for each in comments:
        if found := located(each, submission):
            kept.append(found)
        else:
            dropped.append(drop(each, f"{each.file or 'the paper'} does not have these words"))
    return Sifted(kept, dropped)


def located(each: Q, submission: Submission) -> Q | None:
    """In the file that it names, or else in the paper."""
    name = (each.file or submission.file).removeprefix("./")
    if name != submission.file and (line := submission.line_of(each.quote, name)):
        place = {"file": name, "section": "", "line": line, "place": f"{name}:{line}"}
    elif line := submission.line_of(each.quote, submission.file):
        section, origin = submission.section_at(line), submission.origin(line)
        place = {"file": None, "section": section, "line": line, "place": origin}
    return each.model_copy(update=place) if line else None


def distinct(comments: Iterable[C]) -> Sifted[C]:
    """Major ones first, so that of two alike the graver stays. Only close wording counts."""
    kept: list[C] = []
    dropped = []
    for each in sorted(comments, key=lambda each: each.severity != "major"):
        if first := next((other for other in kept if repeats(each, other)), None):
            dropped.append(drop(each, f"it repeats the comment at {first.place or first.quote}"))
        else:
            kept.append(each)
    return Sifted(kept, dropped)


def repeats(one: Comment, other: Comment) -> bool:
    left, right = telling(one.comment), telling(other.comment)
    shared = len(left & right) / max(1, len(left | right))
    if one.line and (one.file, one.line) == (other.file, other.line):
        return shared >= SAME_HERE
    # "Table 2 has no error bars" is not "Table 3 has no error bars".
    return shared >= SAME_ANYWHERE and marks(one.comment) == marks(other.comment)
