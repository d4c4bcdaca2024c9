"""Facts about programs: their named constants and functions, with the lines that hold them."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from labwright.facts.fact import Fact, Facts
from labwright.facts.text import literal
from labwright.guest.workspace import MAX_FILES
from labwright.study.tree import PARAMS, Tree

MOST = 60
NUMERAL = re.compile(r"(?<![\w.])(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


@dataclass(frozen=True)
class Constant:
    name: str
    value: object
    place: str


@dataclass(frozen=True)
class Module:
    """What one file's code holds. Each name comes with its line."""

    constants: list[tuple[str, float, int]]
    functions: list[tuple[str, int]]
    numerals: set[float]


def modules(tree: Tree) -> Iterator[tuple[str, Module]]:
    for file in sorted(tree.files, key=lambda name: (name != "main.py", name)):
        if file.endswith(".py"):
            yield file, read_module(tree.files[file])


@lru_cache(2 * MAX_FILES)
def read_module(source: bytes) -> Module:
    """Once, since a campaign's programs share most of their files."""
    try:
        code = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Module([], [], set())
    nodes = list(ast.walk(code))
    named = ((name, number_in(node), node.lineno) for name, node in bindings(code))
    defined = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef))
    numbers = (number_in(node) for node in nodes if isinstance(node, ast.Constant))
    return Module(
        [(name, number, line) for name, number, line in named if number is not None],
        [(node.name, node.lineno) for node in defined if node.name.isascii()],
        {abs(float(number)) for number in numbers if number is not None},
    )


def constants(tree: Tree) -> list[Constant]:
    """The values of params.json, of a module's or a class's assignments, and of defaults."""
    lines = tree.files.get(PARAMS, b"").decode(errors="replace").splitlines()
    found = []
    for name, value in tree.params.items():
        line = next((n for n, text in enumerate(lines, 1) if json.dumps(name) in text), 1)
        if not isinstance(value, list | dict):
            found.append(Constant(name, value, f"{PARAMS}:{line}"))
    for file, module in modules(tree):
        found += [Constant(name, value, f"{file}:{n}") for name, value, n in module.constants]
    return found


def bindings(scope: ast.Module | ast.ClassDef) -> Iterator[tuple[str, ast.expr]]:
    for node in scope.body:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if (
                value
            ):
                yield name, value
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
                pairs = zip(names, values, strict=False)
                yield from ((each.id, v) for each, v in pairs if isinstance(each, ast.Name))
            case ast.FunctionDef(args=arguments):
                defaults = zip(arguments.args[::-1], arguments.defaults[::-1], strict=False)
                yield from ((argument.arg, default) for argument, default in defaults)
            case ast.ClassDef():
                yield from bindings(node)


def number_in(node: ast.expr) -> int | float | None:
    match node:
        case ast.Constant(int() | float() as value) if (
            type(value) is not bool and abs(value) < 1e100
        ):
            return value
        case ast.UnaryOp(ast.USub(), operand) if (inner := number_in(operand)) is not None:
            return -inner
    return None


def numerals(tree: Tree) -> set[float]:
    """Every number that the code uses. One in a comment or a docstring does not count."""
    others = (data for name, data in tree.files.items() if not name.endswith((".py", ".md")))
    texts = (data[:100_000].decode(errors="replace") for data in others if b"\0" not in data)
    return numerals_in(" ".join(texts)).union(*(module.numerals for _, module in modules(tree)))


def numerals_in(text: str) -> set[float]:
    return {float(each.replace("_", "")) for each in NUMERAL.findall(text)}


def add_code_facts(facts: Facts, programs: dict[str, Tree]) -> None:
    for arm, tree in programs.items():
        for each in constants(tree)[:MOST]:
            number = float(each.value) if type(each.value) in (int, float) else None  # type: ignore[arg-type]
            meaning, place = f"The {arm}'s constant {each.name}", [f"{arm}/{each.place}"]
            name = f"code.{arm}.{re.sub('[^A-Za-z0-9]', '_', each.name)}"
            facts.setdefault(name, Fact(literal(each.value)[:100], meaning, number, code=place))
    functions = [
        (name, f"winner/{file}:{line}")
        for file, module in modules(programs["winner"])
        for name, line in module.functions
    ]
    for name, where in functions[:MOST]:
        facts.setdefault(
            f"function.{name}", Fact(name, "A name in the winner's code", code=[where])
        )
