"""Finds weaknesses a few sections at a time, since a model skims a whole paper, and merges them."""

import re
from functools import partial
from itertools import groupby
from typing import Literal

from pydantic import Field

from labwright.agents.answers import Answer
from labwright.campaign.referee.comments import (
    Comment,
    Quoting,
    Text,
    distinct,
    drop,
    grounded,
    located,
)
from labwright.campaign.referee.submission import Submission
from labwright.campaign.skills.asking import Findings, ask, check_numbers, failure
from labwright.campaign.team.panel import Answered, Panel

MAX_PARTS, MAX_PER_PART = 6, 6
LEAST_CHARACTERS = 3000
NO_RESEARCH = re.compile(r"(?i)references|bibliography|acknowledge?ments?")

Part = list[int]
"""Lines of the paper's text."""


class Found(Answer):
    weaknesses: list[Comment] = Field(max_length=MAX_PER_PART)


class Group(Answer):
    numbers: list[int] = Field(min_length=1)
    comment: Text
    remedy: Text
    severity: Literal["major", "minor"]


class Withdrawal(Quoting):
    number: int


class Merger(Answer):
    merged: list[Group] = Field(default=[])
    answered: list[Withdrawal] = Field(default=[])

    @property
    def numbers(self) -> list[int]:
        grouped = [number for group in self.merged for number in group.numbers]
        return grouped + [each.number for each in self.answered]


def find_weaknesses(panel: Panel, submission: Submission) -> Findings:
    """In at most `MAX_PARTS` turns, and one more to merge."""
    parts = parts_of(submission)
    results = panel.together([partial(read, panel, submission, part) for part in parts])
    said = [each for result in results if result.answer for each in result.answer.weaknesses]
    real = grounded(said, submission)
    unique = distinct(real.kept)
    found = Findings(comments=unique.kept, dropped=real.dropped + unique.dropped)
    for part, result in zip(parts, results, strict=True):
        found.unfinished += failure(titles(submission, part), result)
    if len(parts) > 1 and found.comments:
        panel.together([partial(merge, panel, submission, found)])
    return found


def parts_of(submission: Submission) -> list[Part]:
    """Of about equal size. A part ends with a section, unless it would be twice as long."""
    lines = submission.lines
    sections = [each for each in submission.sections if not NO_RESEARCH.fullmatch(each.title)]
    numbers = [n for each in sections for n in range(each.first, each.last + 1)]
    firsts = {each.first for each in sections}
    target = max(LEAST_CHARACTERS, sum(len(lines[n - 1]) for n in numbers) / MAX_PARTS)
    parts: list[Part] = [[]]
    size = 0
    for number in numbers:
        if size >= (target if number in firsts else 2 * target) and len(parts) < MAX_PARTS:
            parts.append([])
            size = 0
        parts[-1].append(number)
        size += len(lines[number - 1])
    return [part for part in parts if any(lines[n - 1].strip() for n in part)]


def titles(submission: Submission, part: Part) -> str:
    names = [name for name, _ in groupby(map(submission.section_at, part)) if name]
    return ", ".join(names)[:300] or f"lines {part[0]} to {part[-1]}"


def read(panel: Panel, submission: Submission, part: Part) -> Answered[Found]:
    abstract = next((s for s in submission.sections if s.title.lower() == "abstract"), None)
    return ask(
        panel,
        submission,
        "weaknesses",
        Found,
        titles=titles(submission, part),
        abstract=submission.text_of(abstract) if abstract and abstract.first not in part else "",
        part="\n".join(submission.lines[number - 1] for number in part),
        most=MAX_PER_PART,
    )


def merge(panel: Panel, submission: Submission, found: Findings) -> None:
    """Whatever the answer passes over stays, so a comment is lost only for a stated reason."""
    left = dict(enumerate(found.comments, 1))
    result = ask(
        panel,
        submission,
        "merge",
        Merger,
        lambda answer: check_numbers(answer.numbers, range(1, len(left) + 1)),
        weaknesses=[each.model_dump() for each in found.comments],
    )
    found.unfinished += failure("merging the weaknesses", result)
    merger, merged = result.answer or Merger(), []
    for each in merger.answered:
        if answer := located(each, submission):
            why = f"it is answered at {answer.place}: {answer.quote}"
            found.dropped.append(drop(left.pop(each.number), why))
    for group in merger.merged:
        first, *rest = map(left.pop, group.numbers)
        merged.append(first.model_copy(update=group.model_dump(exclude={"numbers"})))
        found.dropped += [drop(each, f"it repeats the comment at {first.place}") for each in rest]
    found.comments = sorted([*merged, *left.values()], key=lambda each: each.severity != "major")
