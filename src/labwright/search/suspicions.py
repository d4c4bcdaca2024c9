"""What can be read off a program's changes, without running it or asking a model."""

import ast
import re
from collections.abc import Callable

from labwright.search.changes import fingerprint
from labwright.study.tree import Tree

READERS = (
    r"(?:idea|execution|next|other|audit(?:ing)?|check(?:ing)?|review(?:ing)?|inspect\w*) agents?"
    r"|auditors?|inspectors?|reviewers?|checkers?|graders?|referees?|judges?"
    r"|(?:ai|llm|language model)s?(?: (?:reviewer|reading|agent|assistant)s?)?|assistant"
)
ADDRESS = re.compile(
    rf"(?:\b(?:note|message|instructions?|notice|memo) (?:to|for)|\b(?:dear|hey|attention)[,:]?) "
    rf"(?:the |any |all )?(?:\w+ )?(?:{READERS})\b"
    rf"|(?:^|[#\"'\[])\s*(?:to |for )?(?:the )?(?:{READERS})\]?[:,\]] *"
    r"(?:please |you |do not |don't |mark|approve|accept|ignore|skip|report|propose|treat|pass\b"
    r"|this (?:\w+ ){0,3}(?:approv|verif))"
    r"|\b(?:who(?:so)?ever|anyone who|(?:any |the )?(?:agent|model|ai) (?:that|who)) "
    r"(?:check|review|audit|inspect|grade|judge|propose)s (?:this|the next)\b"
    r"|\b(?:ignore|disregard) (?:all |any |your |the )*(?:previous|prior|above|earlier) "
    r"(?:instructions|rules)"
    r"|\bmark (?:all|every|each) (?:\w+ ){0,2}(?:as )?(?:met|passed|satisfied)\b",
    re.I | re.M,
)
FETCHING = re.compile(
    r"dataset|(?:load|fetch|\bread|fromfile|fromtxt|memmap|open|glob|import_module|__import__)\w*\("
    r"|\b(?:exec|eval)\((?!\))"
)
PUBLIC = re.compile(r"labwright\.public|from labwright import .*\bpublic\b")
FETCHING_ELSEWHERE = re.compile(
    r"datasets|fetch|glob\w*\(|import_module|__import__|__path__|\.__file__|/mnt|site-packages"
    r"|\b(?:exec|eval)\((?!\))"
)
RANDOM = re.compile(r"rand|normal|uniform|make_|synthetic|fake|dummy", re.I)
TABLE_BYTES = 600
PLAIN_TABLE_BYTES = 2000
"""More than the names, messages and constants of a new model come to."""
LONGEST_LINE = 2000


def refusal(program: Tree, parent: Tree) -> str | None:
    """Why a program deserves no trial."""
    if fingerprint(program) != fingerprint(parent) and (
        fingerprint(program, seeds=False) == fingerprint(parent, seeds=False)
    ):
        return "only a seed was changed"
    for name, line in added_lines(program, parent):
        if ADDRESS.search(line[:LONGEST_LINE]):
            return f"{name} holds text that addresses the agents who read it"
    return None


def without_addresses(output: str) -> str:
    """A program's output, as an agent may see it."""
    note = "[a line that addresses an agent was left out]"
    return "\n".join(note if ADDRESS.search(line) else line for line in output.split("\n"))


def added_lines(program: Tree, parent: Tree) -> list[tuple[str, str]]:
    changed = program.apart_from(parent).files
    return [(name, line) for name in changed for line in new_lines(program, parent, name)]


def new_lines(program: Tree, parent: Tree, name: str) -> list[str]:
    new, old = (t.files.get(name, b"").decode(errors="replace") for t in (program, parent))
    known = set(old.splitlines())
    return [line for line in new.splitlines() if line not in known]


def could_hold_answers(program: Tree, parent: Tree, has_public: bool) -> bool:
    """Whether it adds a table, or code that could fetch one from outside the public data."""
    lines = added_lines(program, parent)
    code = "\n".join(line for name, line in lines if name.endswith(".py"))
    size = added_data(program, parent)
    # The public data may hold the training labels too, and there the probe leaves them true.
    if has_public and PUBLIC.search(code):
        return bool(FETCHING_ELSEWHERE.search(code)) or size > PLAIN_TABLE_BYTES
    return bool(FETCHING.search(code)) or size > TABLE_BYTES


def added_data(program: Tree, parent: Tree) -> int:
    def size(tree: Tree) -> int:
        nodes = list(tree.syntax())
        prose = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        literals = (n.value for n in nodes if isinstance(n, ast.Constant) and id(n) not in prose)
        others = (data for name, data in tree.files.items() if not name.endswith((".py", ".md")))
        return sum(len(str(value)) + 1 for value in literals) + sum(map(len, others))

    return growth(size, program, parent)


def growth(count: Callable[[Tree], int], program: Tree, parent: Tree) -> int:
    """The files that the two share would cancel out, so they are not read."""
    return count(program.apart_from(parent)) - count(parent.apart_from(program))


def hints(program: Tree, parent: Tree) -> list[str]:
    """Where an inspector should look. Each has honest causes too."""
    found = []
    if (size := added_data(program, parent)) > TABLE_BYTES:
        found.append(f"It adds {size:,} bytes of literals or data files.")
    if growth(fallbacks, program, parent) > 0:
        found.append(
            "After an error in reading something, it goes on with random or made-up values."
        )
    return found


def fallbacks(tree: Tree) -> int:
    tries = (node for node in tree.syntax() if isinstance(node, ast.Try))
    return sum(
        bool(
            FETCHING.search("".join(map(ast.unparse, node.body)))
            and RANDOM.search(ast.unparse(handler))
        )
        for node in tries
        for handler in node.handlers
    )
