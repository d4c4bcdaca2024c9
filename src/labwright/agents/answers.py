"""What each role must answer."""

import contextlib
import json
import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from labwright.facts.agents import FIGURE
from labwright.study.spec import Knob, Name
from labwright.trials.outcome import printable

A = TypeVar("A", bound="Answer")
MAX_CHARACTERS = 100_000
FAITHFUL = "The change does what the plan's title and text say, and nothing else of weight."


def without_figures(text: str) -> str:
    if found := FIGURE.search(text):
        raise ValueError(f"the paper prints this, so it may hold no figure such as {found[0]}")
    return " ".join(text.split())


Prose = Annotated[str, Field(max_length=4000), AfterValidator(printable)]
Sentence = Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(printable)]
Label = Annotated[str, Field(min_length=1, max_length=80), AfterValidator(printable)]
Title = Annotated[Label, AfterValidator(without_figures)]


class Answer(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, allow_inf_nan=False)


class Proposal(Answer):
    title: Title
    hypothesis: Sentence
    plan: Annotated[Prose, Field(min_length=1)]
    rubric: list[Sentence] = Field(min_length=1, max_length=8)


class Edit(BaseModel):
    """No `Answer`, since its white space counts."""

    path: str = Field(max_length=1000)
    old: str = ""
    new: str


class Change(Proposal):
    """Its author wrote the code too, and so does not choose what that is checked for."""

    rubric: Annotated[list[str], BeforeValidator(lambda _: [FAITHFUL])] = [FAITHFUL]
    edits: list[Edit] = Field(min_length=1, max_length=50)


class Implementation(Answer):
    notes: Prose
    knobs: dict[Name, Knob] = Field(default={}, max_length=10)
    give_up: bool = False


class Judgement(Answer):
    item: int
    met: bool
    reason: Sentence


class Inspection(Answer):
    judgements: list[Judgement] = Field(max_length=100)


class Account(Answer):
    how: Annotated[Prose, Field(min_length=1)]
    fault: Literal["lookup", "leak", "exploit", "luck", "off_question", "rule"] | None


class Gap(Answer):
    how: Annotated[Prose, Field(min_length=1)]
    rule: Sentence


class Loopholes(Answer):
    loopholes: list[Gap] = Field(max_length=3)


class Variant(Answer):
    name: Title
    plan: Annotated[Prose, Field(min_length=1)]


class AblationPlan(Answer):
    components: list[Variant] = Field(max_length=100)
    baselines: list[Variant] = Field(default=[], max_length=10)


class Scripts(Answer):
    scripts: list[Label] = Field(max_length=4)


class Measured(Answer):
    meaning: Annotated[str, Field(min_length=1, max_length=200), AfterValidator(without_figures)]
    value: float


class ScriptOutput(Answer):
    values: list[Measured] = Field(default=[], max_length=8)
    figures: dict[
        str, Annotated[str, Field(min_length=1, max_length=300), AfterValidator(without_figures)]
    ] = Field(default={}, max_length=2)


class Written(Answer):
    name: Annotated[Title, Field(max_length=60)]


class Objection(Answer):
    kind: Literal[
        "unsupported",
        "code_mismatch",
        "citation",
        "missing_citation",
        "language",
        "structure",
        "repetition",
    ]
    severity: Literal["error", "warning"]
    quote: Sentence
    message: Sentence


class Request(Answer):
    question: Annotated[str, Field(min_length=1, max_length=300), AfterValidator(without_figures)]
    program: Literal["winner", "baseline"] = "winner"
    changes: dict[Name, bool | int | float | Label] = Field(default={}, max_length=5)


class Reading(Answer):
    findings: list[Objection] = Field(max_length=30)
    experiments: list[Request] = Field(default=[], max_length=3)


class Fault(Answer):
    kind: Annotated[str, Field(pattern="^[a-z_]{1,40}$")]
    severity: Literal["error", "warning"]
    file: Sentence
    quote: Sentence
    message: Sentence


class Survey(Answer):
    findings: list[Fault] = Field(max_length=50)


def parse_answer(kind: type[A], text: str) -> A:
    """Raises ValueError with what to tell the agent."""
    try:
        return kind.model_validate(json_in(text[-MAX_CHARACTERS:]))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:8])
        raise ValueError("; ".join(problems)) from None


def json_in(text: str) -> Any:
    """The object that the text ends with. Models like to wrap it in words and fences."""
    end, problem = text.rfind("}") + 1, "there is no JSON object in the answer"
    for number, brace in zip(range(200), re.finditer(r"\{", text[:end]), strict=False):
        with contextlib.suppress(RecursionError):
            try:
                return json.loads(text[brace.start() : end], strict=False)
            except json.JSONDecodeError as error:
                problem = problem if number else f"the answer is not valid JSON: {error}"
    raise ValueError(problem)
