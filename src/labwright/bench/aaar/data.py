"""Reads the benchmark's published files."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AliasPath, BaseModel, BeforeValidator, Field, ValidationError

from labwright.errors import InputError
from labwright.outside.files import decode

M = TypeVar("M", bound=BaseModel)

MAX_BYTES = 1 << 30
# The authors' settings, in words.
AROUND_EQUATION, BEFORE_EXPERIMENTS = 1000, 3000
PAPER = "data_text.json"
WHAT, WHY = "What experiments do you suggest doing?", "Why do you suggest these experiments?"
REMEDY = "give the benchmark's files as they were published"

# The PDF parser left null, and pandas NaN, where there is no text.
Words = Annotated[str, BeforeValidator(lambda text: text if isinstance(text, str) else "")]


class EquationSet(BaseModel):
    context_before: str
    context_after: str
    options_list: list[str] = Field(min_length=4, max_length=4)
    answer: Literal["A", "B", "C", "D"]

    @property
    def truths(self) -> list[bool]:
        return [letter == self.answer for letter in "ABCD"]


class Design(BaseModel):
    input: Annotated[
        str, BeforeValidator(lambda v: "".join(map(str, v)) if isinstance(v, list) else v)
    ]
    experiments: list[str] = Field(validation_alias=AliasPath("output", WHAT), min_length=1)
    reasons: list[str] = Field(validation_alias=AliasPath("output", WHY), min_length=1)


class ParsedSection(BaseModel):
    heading: Words = ""
    text: Words = ""


class Parsed(BaseModel):
    title: Words = ""
    abstract: Words = Field(default="", validation_alias="abstractText")
    sections: Annotated[list[ParsedSection], BeforeValidator(lambda found: found or [])]

    @property
    def markdown(self) -> str:
        parts = [ParsedSection(heading="Abstract", text=self.abstract), *self.sections]
        texts = (f"## {s.heading}\n\n{s.text}" if s.heading else s.text for s in parts)
        return "\n\n".join([f"# {self.title}", *texts])


def some_weakness(lists: Any) -> Any:
    return [each for each in lists if each] if isinstance(lists, list) else lists


class Reviewed(BaseModel):
    input: Parsed
    output: Annotated[list[list[str]], Field(min_length=1), BeforeValidator(some_weakness)]
    """The weaknesses that each reviewer found."""


class Segment(BaseModel):
    segment_text: Words
    reliability: Words

    @property
    def is_deficient(self) -> bool:
        return self.reliability.strip().lower() == "no"


class LabelledReview(BaseModel):
    body_text: str
    review: list[Segment] = Field(min_length=1)


def read_equations(file: Path) -> dict[str, EquationSet]:
    sets = json_in(file, text_of(file))
    if not isinstance(sets, list):
        raise InputError.at(file, "", "it is not a list of equations", REMEDY)
    found = {str(n): fitted(EquationSet, each, file, f"item {n}") for n, each in enumerate(sets, 1)}
    for each in found.values():
        each.context_before = " ".join(each.context_before.split()[-AROUND_EQUATION:])
        each.context_after = " ".join(each.context_after.split()[:AROUND_EQUATION])
    return found


def read_designs(folder: Path) -> dict[str, Design]:
    found = papers(Design, folder)
    for each in found.values():
        each.input = " ".join(each.input.split()[:BEFORE_EXPERIMENTS])
    return found


def read_reviewed(folder: Path) -> dict[str, Reviewed]:
    return papers(Reviewed, folder)


def papers(kind: type[M], folder: Path) -> dict[str, M]:
    files = sorted(folder.glob(f"*/{PAPER}"))
    return {file.parent.name: fitted(kind, json_in(file, text_of(file)), file) for file in files}


def read_reviews(file: Path) -> dict[str, LabelledReview]:
    return dict(reviews_in(file))


def reviews_in(file: Path) -> Iterator[tuple[str, LabelledReview]]:
    for number, line in enumerate(text_of(file).split("\n"), 1):
        paper = json_in(file, line, f"line {number}") if line.strip() else {}
        if not isinstance(paper, dict):
            raise InputError.at(file, f"line {number}", "it is not a paper with reviews", REMEDY)
        for name, review in paper.items():
            if isinstance(review, dict) and review.get("review"):
                values = review | {"body_text": paper.get("body_text")}
                yield f"{number} {name}", fitted(LabelledReview, values, file, f"line {number}")


def text_of(file: Path) -> str:
    if file.stat().st_size > MAX_BYTES:
        raise InputError.at(file, "", "it is over 1 GB", REMEDY)
    text = decode(file.read_bytes())
    if text.startswith("version https://git-lfs"):
        raise InputError.at(file, "", "it is only a pointer to the file", "run `git lfs pull`")
    return text


def json_in(file: Path, text: str, place: str = "") -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError.at(file, place, f"it is not JSON: {error}", REMEDY) from None


def fitted(kind: type[M], values: Any, file: Path, place: str = "") -> M:
    try:
        return kind.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[0]
        field = ", ".join(filter(None, [place, ".".join(map(str, error["loc"]))]))
        raise InputError.at(file, field, error["msg"], REMEDY) from None


# For each task: its reader, and where its data may lie in the folder that the user names.
SOURCES: dict[str, tuple[Callable[[Path], dict[str, Any]], list[str]]] = {
    "equations": (read_equations, ["Equation_Inference/equation.1049.json", "equation.1049.json"]),
    "experiments": (read_designs, ["Experiment_Design"]),
    "weaknesses": (read_reviewed, ["Paper_Weakness/ICLR_2023", "ICLR_2023"]),
    "critique": (
        read_reviews,
        [f"{folder}ReviewCritique.jsonl" for folder in ("", "data/", "ReviewCritique/data/")],
    ),
}


def load(path: Path, wanted: list[str]) -> dict[str, dict[str, Any]]:
    """The items of each task that is wanted. If none is named, of each whose files are there."""
    if unknown := [task for task in wanted if task not in SOURCES]:
        raise InputError.at("--task", unknown[0], "there is none", f"use {', '.join(SOURCES)}")
    if not path.exists():
        raise InputError.at(path, "", "there is no such folder or file", "check the path")
    places = {task: place_of(task, path) for task in wanted or SOURCES}
    found = {task: SOURCES[task][0](place) for task, place in places.items() if place}
    if lacking := [t for t in (wanted or found or SOURCES) if not found.get(t)]:
        names = " or ".join(SOURCES[task][1][0] for task in lacking)
        remedy = "name the folder of Reza8848/AAAR-1.0 or of jiangshdd/ReviewCritique"
        raise InputError.at(path, "", f"it has no items in {names}", remedy)
    return found


def place_of(task: str, path: Path) -> Path | None:
    """A file may be named itself, and so may a task's own folder."""
    places = [path / name for name in SOURCES[task][1]]
    if path.is_file():
        return path if path.suffix == places[0].suffix != "" else None
    if path.resolve().name == places[0].name:
        return path
    return next((place for place in places if place.exists()), None)
