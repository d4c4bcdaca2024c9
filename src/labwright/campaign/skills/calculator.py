"""Evaluates a formula that a model wrote. It is parsed and walked, and never run as Python."""

import ast
import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

Value = NDArray[np.float64]
Point = dict[str, Value]

MAX_STEPS, MAX_LENGTH = 100_000, 32
STEP = 1e-3
OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.MatMult: np.matmul,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
CONSTANTS = {"pi": np.pi, "inf": np.inf}


class FormulaError(Exception):
    """It cannot be evaluated, which says nothing of whether it is true."""


def whole(value: Value, most: int = MAX_LENGTH) -> int:
    if value.ndim or not abs(value) <= most or value != int(value):
        raise FormulaError(f"an index, size or limit must be a whole number of at most {most}")
    return int(value)


def unary(function: Callable[..., Any]) -> Callable[..., Any]:
    """NumPy would take a second argument as the place to write to."""
    return lambda x: function(x)


def reducing(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axis=None: function(x, axis=None if axis is None else whole(axis))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name: unary(getattr(np, name))
        for name in """exp log log2 log10 sqrt abs sign floor ceil sin cos tan arcsin arccos arctan
        sinh cosh tanh trace diag transpose cumsum""".split()
    },
    **{name: reducing(getattr(np, name)) for name in "sum prod mean var std max min".split()},
    **{name: unary(getattr(np.linalg, name)) for name in ("det", "inv")},
    **{name: unary(getattr(special, name)) for name in ("erf", "gamma", "digamma", "factorial")},
    "sigmoid": unary(special.expit),
    "softmax": lambda x: special.softmax(x, axis=-1),
    "norm": reducing(np.linalg.norm),
    "binomial": lambda n, k: special.binom(n, k),
    "maximum": lambda x, y: np.maximum(x, y),
    "minimum": lambda x, y: np.minimum(x, y),
    "outer": lambda x, y: np.outer(x, y),
    "where": lambda test, x, y: np.where(test, x, y),
    "eye": lambda n: np.eye(whole(n)),
    "ones": lambda n: np.ones(whole(n)),
}
BINDERS = ("diff", "Sum", "Product", "Integral")


def as_name(text: str) -> str:
    return re.sub(r"\blambda\b", "lambda_", text)


def parse(formula: str) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(
                " ".join(as_name(formula).replace("^", "**").split()), mode="eval"
            ).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise FormulaError(f"`{formula[:60]}` is not a formula") from None


class Calculator:
    """All values are floats in small arrays, so a step's cost is bounded, and steps are counted."""

    def __init__(self, definitions: dict[str, str]):
        self.definitions = {as_name(name): parse(text) for name, text in definitions.items()}
        self.steps = 0
        self.largest = 0.0
        """Of the terms added up so far, by which rounding errors go."""

    @property
    def is_spent(self) -> bool:
        return self.steps > MAX_STEPS

    def evaluate(self, formula: ast.expr, point: Point) -> Value:
        try:
            with np.errstate(all="ignore"):
                return self.value(formula, point)
        except np.linalg.LinAlgError:
            return np.array(np.nan)
        except RecursionError:
            raise FormulaError("it is nested too deeply, or defines a name by itself") from None
        except (ValueError, TypeError, IndexError, OverflowError) as error:
            raise FormulaError(f"its shapes or arguments do not fit: {error}"[:200]) from None

    def value(self, node: ast.expr, point: Point) -> Value:
        self.steps += 1
        if self.is_spent:
            raise FormulaError("it takes too many steps")
        value = np.asarray(self.compute(node, point), dtype=np.float64)
        if value.ndim > 2 or max(value.shape, default=1) > MAX_LENGTH or not value.size:
            raise FormulaError(f"arrays may have two axes, of 1 to {MAX_LENGTH} items")
        return value

    def compute(self, node: ast.expr, point: Point) -> Any:
        match node:
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.Name(name):
                return self.named(name, point)
            case ast.BinOp(a, sign, b) | ast.Compare(a, [sign], [b]) if type(sign) in OPERATORS:
                return self.operate(sign, self.value(a, point), self.value(b, point))
            case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
                return self.operate(sign, self.value(operand, point))
            case ast.Attribute(array, "T"):
                return self.value(array, point).T
            case ast.List(items):
                return [self.value(item, point) for item in items]
            case ast.Subscript(array, place):
                places = place.elts if isinstance(place, ast.Tuple) else [place]
                return self.value(array, point)[tuple(self.index(p, point) for p in places)]
            case ast.Call(ast.Name(name), arguments, keywords):
                axes = [each.value for each in keywords if each.arg == "axis"]
                if len(axes) == len(keywords):
                    return self.call(name, [*arguments, *axes], point)
        raise FormulaError(f"`{ast.unparse(node)[:60]}` is not allowed in a formula")

    def named(self, name: str, point: Point) -> Any:
        if name in point:
            return point[name]
        if name in self.definitions:
            return self.value(self.definitions[name], point)
        if name in CONSTANTS:
            return CONSTANTS[name]
        raise FormulaError(f"`{name[:60]}` is neither a variable nor defined")

    def operate(self, sign: ast.AST, *operands: Value) -> Any:
        if isinstance(sign, ast.Add | ast.Sub):
            self.note(operands[0])
        return OPERATORS[type(sign)](*operands)

    def note(self, term: Value) -> Value:
        self.largest = max(self.largest, float(np.abs(term).max()))
        return term

    def index(self, place: ast.expr, point: Point) -> int | slice | None:
        match place:
            case ast.Slice(None, None, None):
                return slice(None)
            case ast.Constant(None):
                return None
        return whole(self.value(place, point))

    def call(self, name: str, arguments: list[ast.expr], point: Point) -> Any:
        match name, arguments:
            case "diff", [body, ast.Name(by)]:
                at = np.asarray(self.named(by, point))
                return derivative(lambda x: self.note(self.value(body, point | {by: x})), at)
            case "Sum" | "Product" | "Integral", [body, ast.Name(by), low, high]:
                limits = self.value(low, point), self.value(high, point)
                return over(name, lambda x: self.note(self.value(body, point | {by: x})), *limits)
        if name not in FUNCTIONS:
            problem = "has the wrong arguments" if name in BINDERS else "is not a known function"
            raise FormulaError(f"`{name[:60]}` {problem}")
        values = [self.value(each, point) for each in arguments]
        if name in ("max", "min") and len(values) == 2:
            raise FormulaError(f"`{name}` of two is ambiguous: write {name}imum, or index the rows")
        return FUNCTIONS[name](*(map(self.note, values) if name in ("sum", "mean") else values))


def derivative(function: Callable[[Value], Value], at: Value) -> Value:
    """With the function's axes first. Two step sizes cancel the error, and show up a kink."""
    slopes = []
    for direction in np.eye(at.size).reshape(-1, *at.shape):
        wide, narrow = (
            (function(at + step * direction) - function(at - step * direction)) / (2 * step)
            for step in (STEP, STEP / 2)
        )
        is_smooth = np.abs(wide - narrow) <= 1e-5 * np.abs(narrow).max() + 1e-9
        slopes.append(np.where(is_smooth, (4 * narrow - wide) / 3, np.nan))
    return np.stack(slopes, axis=-1).reshape(slopes[0].shape + at.shape)


def over(name: str, function: Callable[[Value], Value], low: Value, high: Value) -> Any:
    if name == "Integral":
        from scipy import integrate  # Slow to load.

        area, error, *_ = integrate.quad(
            lambda x: function(np.array(x)).item(), low.item(), high.item(), full_output=True
        )
        return area if error <= 1e-6 * abs(area) + 1e-7 else np.nan
    total = np.array(float(name == "Product"))
    for index in range(whole(low, MAX_STEPS), whole(high, MAX_STEPS) + 1):
        term = function(np.array(float(index)))
        total = total * term if name == "Product" else total + term
    return total
