"""Tests a relation between two formulas at random points."""

import ast
from decimal import Decimal, InvalidOperation
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import ConfigDict, Field

from labwright.agents.answers import Answer, Label, Sentence
from labwright.campaign.skills.calculator import (
    Calculator,
    FormulaError,
    Point,
    Value,
    as_name,
    parse,
)

POINTS, FEWEST_POINTS = 100, 8
# Relative gaps. Between the two, a point counts neither way.
AGREE, DIFFER = 1e-6, 1e-4
ROUNDING = 1e-8
RANGES = {"positive": (0.1, 3), "probability": (0.02, 0.98), "integer": (1, 6)}

Bound = Annotated[float, Field(ge=-1e9, le=1e9)]


class Variable(Answer):
    kind: Literal[
        "real", "positive", "probability", "integer", "distribution", "one_hot", "covariance"
    ] = "real"
    shape: list[Annotated[int, Field(ge=1, le=8)]] = Field(default=[], max_length=2)
    low: Bound | None = None
    high: Bound | None = None

    def draw(self, random: np.random.Generator) -> Value:
        *rows, length = self.shape or [3]
        if self.kind == "distribution":
            return random.dirichlet(np.ones(length), tuple(rows))
        if self.kind == "one_hot":
            return np.asarray(np.eye(length)[random.integers(length, size=tuple(rows))])
        if self.kind == "covariance":
            root = random.normal(size=(length, length))
            return np.asarray(root @ root.T + np.eye(length) / 2)
        low, high = self.range()
        if self.kind == "integer":
            return np.array(random.integers(int(low), int(high) + 1, self.shape), dtype=float)
        return np.array(random.uniform(low, high, self.shape))

    def range(self) -> tuple[float, float]:
        least, most = RANGES.get(self.kind, (-2, 2))
        low = self.low if self.low is not None else least
        high = self.high if self.high is not None else most
        if low <= high:
            return low, high
        return (low, low + most - least) if self.high is None else (high - most + least, high)


class Identity(Answer):
    """A model's transcription of what an equation asserts."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    left: Sentence
    relation: Literal["=", "<=", ">=", "rounds to"] = "="
    right: Sentence
    variables: dict[Label, Variable] = Field(default={}, max_length=20)
    where: dict[Label, Sentence] = Field(default={}, max_length=20)

    def __str__(self) -> str:
        defined = "; ".join(f"{name} = {formula}" for name, formula in self.where.items())
        return f"{self.left} {self.relation} {self.right}" + (f", where {defined}" * bool(defined))


class Outcome(NamedTuple):
    holds: bool | None
    """None if code could not decide."""
    detail: str


def decide(identity: Identity) -> Outcome:
    try:
        return search(identity)
    except FormulaError as error:
        return Outcome(None, f"code could not test it: {error}")


def search(identity: Identity) -> Outcome:
    """For a counterexample. The points are the same every time."""
    sides = parse(identity.left), parse(identity.right)
    calculator, random = Calculator(identity.where), np.random.default_rng(0)
    if ast.dump(written_out(sides[0], calculator)) == ast.dump(written_out(sides[1], calculator)):
        raise FormulaError("its two sides are the same formula")
    free = {name: each for name, each in identity.variables.items() if name not in identity.where}
    agreeing, points = 0, POINTS if free else 1
    for _ in range(points):
        point = {as_name(name): each.draw(random) for name, each in free.items()}
        calculator.largest = 0
        try:
            left, right = (calculator.evaluate(side, point).squeeze() for side in sides)
        except FormulaError:
            if calculator.is_spent and agreeing >= FEWEST_POINTS:
                break
            raise
        agrees = compare(identity, left, right, ROUNDING * calculator.largest)
        if agrees is False:
            return Outcome(False, counterexample(left, right, point))
        agreeing += bool(agrees)
    if agreeing < min(points, FEWEST_POINTS):
        raise FormulaError("it is undefined or lost in rounding at most points")
    where = f"at {agreeing} random points" if free else "by calculation"
    return Outcome(True, f"it holds {where}")


def written_out(side: ast.expr, calculator: Calculator) -> ast.expr:
    return calculator.definitions.get(side.id, side) if isinstance(side, ast.Name) else side


def compare(identity: Identity, left: Value, right: Value, noise: float) -> bool | None:
    if not (np.isfinite(left).all() and np.isfinite(right).all()):
        return None
    if left.shape != right.shape and left.ndim and right.ndim:
        raise FormulaError(f"its sides have the shapes {left.shape} and {right.shape}")
    if identity.relation == "rounds to":
        return bool(np.abs(left - right).max() <= last_digit(identity.right))
    gaps = {"=": np.abs(left - right), "<=": left - right, ">=": right - left}
    gap, size = gaps[identity.relation].max(), max(np.abs(left).max(), np.abs(right).max())
    with_zero = not (left.any() and right.any())
    if gap <= AGREE * size or (with_zero and gap <= min(noise, AGREE)):
        return True
    return False if gap > DIFFER * size and gap > 100 * noise else None


def last_digit(number: str) -> float:
    try:
        return float(Decimal(1).scaleb(int(Decimal(number).as_tuple().exponent)))
    except (InvalidOperation, ValueError, ArithmeticError):
        raise FormulaError("`rounds to` needs a plain number on its right") from None


def counterexample(left: Value, right: Value, point: Point) -> str:
    values = ", ".join(f"{name} = {shown(value)}" for name, value in point.items())
    where = f" at {values}" if point else ""
    return f"the left side is {shown(left)} and the right {shown(right)}{where}"[:600]


def shown(value: Value) -> str:
    if value.ndim:
        return f"[{', '.join(map(shown, value))}]"
    return f"{value:.5g}"
