"""A referee's comments. Each rests on words that code has found, and is made once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, Field

from labwright.agents.answers import Answer, Prose, Sentence
from labwright.audit.quotes import Quotable
from labwright.campaign.referee.submission import Submission
from labwright.ideas.wording import marks, telling
from labwright.trials.outcome import printable

# The share of their telling words that two comments have in common, at one line and anywhere.
SAME_HERE, SAME_ANYWHERE = 0.5, 0.8

Text = Annotated[Prose, Field(min_length=1)]


class Quoting(Answer):
    """Whatever an agent says about some words of a submission."""

    quote: Annotated[str, Field(max_length=2000), AfterValidator(printable)]
    file: Sentence | Literal[""] | None = None
    """If the quote is not from the paper."""
    section: str = ""
    line: int | None = None
    """Of `file`, or of the submission's text."""
    place: str = ""
    """Where the author finds it: a page, or a file and line. `grounded` fills in these three."""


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
    return Dropped(comment=getattr(each, "comment", ""), quote=each.quote, why=why)


def grounded(comments: Iterable[Q], submission: Submission) -> Sifted[Q]:
    """Those whose quote is really there, each with its place."""
    files = submission.files.files

    @cache
    def source(name: str) -> Quotable:
        return Quotable(files[name].decode(errors="replace"))

    kept, dropped = [], []
    for each in comments:
        name = (each.file or submission.file).removeprefix("./")
        if name != submission.file and name in files and (line := source(name).line_of(each.quote)):
            place = {"file": name, "section": "", "place": f"{name}:{line}"}
        elif line := source(submission.file).line_of(each.quote):
            section, origin = submission.section_at(line), submission.origin(line)
            place = {"file": "", "section": section, "place": origin}
        else:
            why = f"{name} does not have these words" if name in files else f"there is no {name}"
            dropped.append(drop(each, why))
            continue
        kept.append(each.model_copy(update=place | {"file": place["file"] or None, "line": line}))
    return Sifted(kept, dropped)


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
