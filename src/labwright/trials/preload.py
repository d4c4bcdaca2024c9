"""Which libraries a warm interpreter should load for a tree of code."""

import ast
from collections.abc import Iterator

from labwright.study.tree import Tree

# Known to be safe across a fork. Any other library is imported in the trial itself.
FORK_SAFE = ("numpy", "scipy", "sklearn", "pandas")


def libraries_of(tree: Tree) -> tuple[str, ...]:
    sources = (content for name, content in tree.files.items() if name.endswith(".py"))
    names = {name for source in sources for name in imports_in(source)}
    return ("numpy.random", *sorted(n for n in names if n.partition(".")[0] in FORK_SAFE))


def imports_in(source: bytes) -> Iterator[str]:
    try:
        code = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # The trial reports it.
    for node in ast.walk(code):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            # Each name may be a submodule. One that is not still loads its parent.
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
