"""The contract of `study.yaml`."""

import json
import math
import re
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from labwright.inputs import Input
from labwright.study.guarantees import SENTENCES, Guarantee

Name = Annotated[str, StringConstraints(min_length=1, max_length=60)]
Text = Annotated[str, StringConstraints(min_length=1, max_length=2000)]
Params = dict[str, Any]
# What the seed does to the test items: nothing; reorders or alters them; or makes new ones.
Layout = Literal["fixed", "moving", "regenerated"]
Side = Literal["program", "evaluator"]
Setting = Annotated[str, BeforeValidator(lambda v: json.dumps(v) if isinstance(v, bool) else v)]
MAX_BACKGROUND = 12_000
HARNESS_VARIABLES = (
    *("PATH", "HOME", "TMPDIR", "PWD", "PYTHONPATH", "PYTHONHOME"),
    *("CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES"),
)


def within(metric: str, condition: str) -> str:
    """The name of a metric in one condition."""
    return f"{metric}/{condition}"


class Measure(Input):
    name: Name
    """A key of the dict that `evaluate` returns."""
    goal: Literal["max", "min"]
    """`max` if higher is better, `min` if lower is."""

    @property
    def sign(self) -> int:
        """Multiplies a difference into a gain."""
        return 1 if self.goal == "max" else -1


class Metric(Measure):
    margin: float | None = Field(default=None, gt=0)
    """The largest difference that does not matter."""
    bounds: tuple[float, float] | None = None
    """The possible values, as [low, high]."""

    @model_validator(mode="after")
    def check_bounds(self) -> Self:
        if self.bounds and self.bounds[0] >= self.bounds[1]:
            raise ValueError("bounds are not in rising order; write them as [low, high]")
        return self


class Guard(Measure):
    tolerance: float = Field(default=0, ge=0)
    """How much worse than the baseline it may get."""

    def is_broken_by(self, gain: float) -> bool:
        """A loss of just the tolerance keeps the guard, however it was rounded."""
        return gain < -self.tolerance * (1 + 1e-9)


class Knob(Input):
    low: float | None = None
    """The smallest value to try."""
    high: float | None = None
    """The largest value to try."""
    log: bool = False
    """Whether to search on a logarithmic scale."""
    type: Literal["float", "int"] = "float"
    """`float` or `int`."""
    choices: list[Any] | None = Field(default=None, max_length=1000)
    """The values to try, instead of a range."""

    @model_validator(mode="after")
    def check(self) -> Self:
        if self.choices is None:
            self.check_range()
        elif self.low is not None or self.high is not None or self.log:
            raise ValueError("it has both choices and a range; keep one of the two")
        elif not all(isinstance(c, str | int | float | None) and c == c for c in self.choices):
            raise ValueError("a choice is not a word, number or boolean; put it in quotes")
        elif len(set(map(repr, self.choices))) < max(2, len(self.choices)):
            raise ValueError("choices has too few or repeated values; list two or more, once each")
        return self

    def check_range(self) -> None:
        if self.low is None or self.high is None:
            raise ValueError("it has no range; give both low and high, or choices")
        if self.low >= self.high:
            raise ValueError(f"low ({self.low:g}) is not below high ({self.high:g}); swap them")
        if self.log and self.low <= 0:
            raise ValueError("a log scale cannot reach zero; raise low, or drop log")
        if self.type == "int" and not (self.low.is_integer() and self.high.is_integer()):
            raise ValueError("an int knob has a fractional end; give whole numbers")

    @property
    def span(self) -> tuple[float, float]:
        assert self.low is not None and self.high is not None
        return self.low, self.high

    def allows(self, value: object) -> bool:
        if self.choices is not None:
            return value in self.choices
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        whole = self.type == "float" or float(value).is_integer()
        return whole and self.span[0] <= value <= self.span[1]

    def position(self, value: Any) -> float:
        """Where a value lies in the range, from 0 to 1."""
        low, high = self.span
        if self.log:
            return math.log(max(value, low) / low) / math.log(high / low)
        return float(value - low) / (high - low)


class TrialLimits(Input):
    seconds: float = Field(default=60, gt=0, le=30 * 86400)
    """Wall-clock time for one trial."""
    memory_mb: int = Field(default=2048, ge=64)
    """Resident memory, for the program and for the evaluator."""
    disk_mb: int = Field(default=512, ge=1)
    """What each may write."""
    processes: int = Field(default=128, ge=4)
    """Processes and threads that each may run at once."""
    output_mb: int = Field(default=16, ge=1)
    """What each may print."""
    shm_mb: int | None = Field(default=None, ge=1)
    """What each may keep in /dev/shm. Without it, that counts as written."""
    gpus: int | Literal["auto"] = 0
    """Whole NVIDIA GPUs, which program and evaluator share. `auto` takes one if there is one."""
    cpus: int | None = Field(default=None, ge=1, le=1024)
    """Cores that the trial has to itself, and the threads of its numerical libraries."""
    exclusive: bool | None = None
    """Whether each trial runs alone on its machine. It does if the evaluator uses trial.time."""

    @property
    def least_gpus(self) -> int:
        return 0 if self.gpus == "auto" else self.gpus

    @field_validator("gpus", mode="before")
    @classmethod
    def check_gpus(cls, gpus: Any) -> Any:
        if gpus != "auto" and gpus not in range(65):
            raise ValueError(f"{gpus!r:.20} is no number of GPUs; give one up to 64, or auto")
        return gpus


class Condition(Input):
    name: Name
    """What the evaluator finds in trial.condition."""
    final_only: bool = False
    """Whether it is kept from the search, to test transfer."""

    @model_validator(mode="before")
    @classmethod
    def from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str | int | float) else value

    @field_validator("name")
    @classmethod
    def check_name(cls, name: str) -> str:
        if not name.isprintable() or {"", ".", ".."}.intersection(name.split("/")):
            raise ValueError("it cannot name a folder; use a word")
        return name


class Published(Input):
    """The paper whose method the baseline is."""

    title: Annotated[str, StringConstraints(min_length=1, max_length=300)]
    score: float | None = None
    """What it reports for the baseline, in the metric's own unit."""
    quote: Text | None = None
    """The paper's words that give that score."""
    tolerance: float = Field(default=0, ge=0)
    """How far from that score the baseline may be, besides its own noise."""
    differences: list[Text] = Field(default=[], max_length=20)
    """A list of ways in which the study departs from the paper's protocol."""
    limitations: list[Text] = Field(default=[], max_length=20)
    """A list of the paper's limitations, from which agents take their first ideas."""


class Drafted(Input):
    """Set where a model wrote the study."""

    by: Text
    """The model, or else the agent."""
    caveats: list[Text] = Field(default=[], max_length=20)
    """A list of its limits, which the paper prints."""


class StudySpec(Input):
    title: Annotated[str, StringConstraints(min_length=1, max_length=300)]
    """The paper's title."""
    question: Text
    """What the campaign should find out, in a sentence."""
    metric: Metric
    """What to improve, such as {name: accuracy, goal: max}."""
    guards: list[Guard] = Field(default=[], max_length=20)
    """A list of other measures that may not get worse."""
    rules: list[Text] = Field(default=[], max_length=50)
    """A list of sentences that every program must obey."""
    knobs: dict[Name, Knob] = Field(default={}, max_length=100)
    """The values in params.json that the tuner may change, by name."""
    limits: TrialLimits = TrialLimits()
    """The limits of one trial."""
    deterministic: bool = False
    """Whether the seed has no effect on the score."""
    label_probe: bool | None = None
    """Whether a score must fall under wrong training labels. Else only where that is safe."""
    conditions: list[Condition] = Field(default=[], max_length=30)
    """A list of data sets or environments, each a name or {name: NAME, final_only: true}."""
    mounts: dict[Name, Text] = Field(default={}, max_length=20)
    """Large folders or files, as NAME: PATH. Programs and evaluator read them where they lie."""
    env: dict[Name, Setting] = Field(default={}, max_length=100)
    """Variables for programs and evaluator. $NAME stands for a mount's path."""
    image: Text | None = None
    """A Docker image in which programs run."""
    paper: Published | None = None
    """The paper that the baseline comes from."""
    drafted: Drafted | None = None
    """Who wrote the study, if a model did. Such a study never runs without a sandbox."""
    background: Annotated[str, StringConstraints(max_length=MAX_BACKGROUND)] = ""
    """What agents should know of the problem. The paper does not print it."""
    editable: list[Text] = Field(default=[], max_length=100)
    """A list of the program's files that may change, and then only within any evolve blocks."""
    imported_from: Name | None = None
    """The system that the task was written for. Such a study never runs without a sandbox."""
    lacks: list[Guarantee] = Field(default=[], max_length=4)
    """A list of missing guarantees: independent_score, separate_evaluator, sealed_split, seed."""

    @property
    def lacking(self) -> dict[Guarantee, str]:
        return {guarantee: SENTENCES[guarantee] for guarantee in self.lacks}

    @property
    def measures(self) -> list[Measure]:
        return [self.metric, *self.guards]

    @field_validator("guards")
    @classmethod
    def check_guards(cls, guards: list[Guard]) -> list[Guard]:
        if len({guard.name for guard in guards}) < len(guards):
            raise ValueError("two guards have one name; keep one of them")
        return guards

    @field_validator("conditions", mode="before")
    @classmethod
    def list_conditions(cls, given: Any) -> Any:
        if isinstance(given, dict) and all(isinstance(v, dict | None) for v in given.values()):
            return [{"name": name, **(more or {})} for name, more in given.items()]
        return given

    @field_validator("conditions")
    @classmethod
    def check_conditions(cls, conditions: list[Condition]) -> list[Condition]:
        if len({each.name for each in conditions}) < len(conditions):
            raise ValueError("two conditions have one name; keep one of them")
        if conditions and all(each.final_only for each in conditions):
            raise ValueError("all are final-only; leave at least one for the search")
        return conditions

    @field_validator("mounts", mode="before")
    @classmethod
    def name_mounts(cls, given: Any) -> Any:
        if not isinstance(given, list) or not all(isinstance(path, str) for path in given):
            return given
        if len(named := {PurePath(path).name: path for path in given}) < len(given):
            raise ValueError("two paths end in one name; write them as NAME: PATH")
        return named

    @field_validator("mounts")
    @classmethod
    def check_mounts(cls, mounts: dict[str, str]) -> dict[str, str]:
        for name in mounts:
            if not re.fullmatch(r"\w[\w .-]*", name):
                raise ValueError(f"{name!r} cannot name a mount; write NAME: PATH, with a word")
        return mounts

    @field_validator("env")
    @classmethod
    def check_env(cls, env: dict[str, str]) -> dict[str, str]:
        for name, value in env.items():
            if name in HARNESS_VARIABLES:
                raise ValueError(f"the harness sets {name} itself; remove it")
            if not name.isidentifier() or "\0" in value:
                raise ValueError(f"{name!r} is not a variable with a value; write NAME: value")
        return env
