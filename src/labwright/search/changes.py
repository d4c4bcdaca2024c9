"""Telling a real change from one that cannot alter what a program does."""

import ast
import json
import re
import warnings
from typing import Any

from labwright.hashing import hash_bytes, hash_values
from labwright.study.tree import Tree

SEED = re.compile(r"(?i)(?:\w*_)?(?:seed|random_state)")
SEEDING = re.compile(
    r"(?:manual_|set_)?seed(?:_all|_everything)?|default_rng|RandomState|Random|PRNGKey|PCG64"
)

ESSENCES: dict[tuple[str, bool], str] = {}
"""By a file's hash, since candidates share most of their files."""


def fingerprint(program: Tree, seeds: bool = True) -> str:
    """The same for programs that differ only in comments, docstrings, layout or notes."""
    code = b"".join(content for name, content in program.files.items() if name.endswith(".py"))
    # Notes are notes only if no code could be reading them, as it would a prompt.
    unread = tuple(suffix for suffix in (".md", ".log") if suffix.encode() not in code)
    names = (name for name in program.files if not name.endswith(unread))
    return hash_values({name: essence(name, program.files[name], seeds) for name in names})


def essence(name: str, content: bytes, seeds: bool) -> str:
    try:
        if name.endswith(".json"):
            return hash_values(json.loads(content, object_hook=None if seeds else without_seeds))
        if name.endswith(".py"):
            if (key := (hash_bytes(content), seeds)) not in ESSENCES:
                ESSENCES[key] = code_essence(content, seeds)
            return ESSENCES[key]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    return hash_bytes(content)


def code_essence(source: bytes, seeds: bool) -> str:
    with warnings.catch_warnings(action="ignore"):
        code = WithoutDocstrings().visit(ast.parse(source))
    return hash_values(ast.dump(code if seeds else WithoutSeeds().visit(code)))


class WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


def without_seeds(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if not SEED.fullmatch(name)}


class WithoutSeeds(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if is_seeding(node.value) else self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        named = SEED.fullmatch(getattr(node.targets[0], "id", ""))
        return None if named and isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_keyword(self, node: ast.keyword) -> ast.AST | None:
        return None if SEED.fullmatch(node.arg or "") else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        node.args = [] if is_seeding(node) else node.args
        return self.generic_visit(node)


def is_seeding(node: ast.AST) -> bool:
    function = getattr(node, "func", None)
    return bool(SEEDING.fullmatch(getattr(function, "attr", getattr(function, "id", ""))))
