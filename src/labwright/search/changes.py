"""Telling a real change from one that cannot alter what a program does."""

import ast
import json
import warnings

from labwright.hashing import hash_bytes, hash_values
from labwright.study.tree import Tree


def fingerprint(program: Tree) -> str:
    """The same for programs that differ only in comments, docstrings, layout or notes."""
    code = b"".join(content for name, content in program.files.items() if name.endswith(".py"))
    # Notes are notes only if no code could be reading them, as it would a prompt.
    unread = tuple(suffix for suffix in (".md", ".log") if suffix.encode() not in code)
    names = (name for name in program.files if not name.endswith(unread))
    return hash_values({name: essence(name, program.files[name]) for name in names})


def essence(name: str, content: bytes) -> str:
    try:
        if name.endswith(".json"):
            return hash_values(json.loads(content))
        if name.endswith(".py"):
            with warnings.catch_warnings(action="ignore"):
                return ast.dump(WithoutDocstrings().visit(ast.parse(content)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    return hash_bytes(content)


class WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
