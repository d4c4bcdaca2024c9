"""What a program may change, in a study that names its editable files."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

from labwright.errors import InputError
from labwright.inputs import as_text
from labwright.study.tree import PARAMS, Tree

# In a comment of any language, or bare. Prose that mentions a marker is not one.
MARKER = re.compile(r"\W*EVOLVE-BLOCK-(START|END)\b")
ALWAYS = (PARAMS, "requirements.txt")
BROKEN = b'raise RuntimeError("this program is broken on purpose")\n'


def is_editable(name: str, patterns: list[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def fixed_lines(content: bytes) -> list[tuple[int, str]]:
    """The markers and what lies outside them, by line number. Raises if they do not pair."""
    lines, depth = [], 0
    # Not splitlines, which also ends a line at characters where no compiler does.
    for number, line in enumerate(as_text(content).rstrip().split("\n"), 1):
        marker = MARKER.match(line)
        if marker or not depth:
            lines.append((number, line.rstrip()))
        depth += (1 if marker[1] == "START" else -1) if marker else 0
        if depth < 0:
            raise ValueError(f"line {number} ends an evolve block that has not begun")
    if depth:
        raise ValueError("an evolve block has no EVOLVE-BLOCK-END")
    return lines


def has_blocks(content: bytes) -> bool:
    return any(map(MARKER.match, as_text(content).split("\n")))


def trespass(program: Tree, baseline: Tree, patterns: list[str]) -> str | None:
    """How a program changes what it may not, if it does."""
    for name in sorted(program.files | baseline.files) if patterns else ():
        new, old = program.files.get(name), baseline.files.get(name)
        if new == old or name in ALWAYS:
            continue
        if not is_editable(name, patterns):
            if new is not None and old is not None and new.splitlines() == old.splitlines():
                continue  # An editor changed its line ends.
            verb = "added" if old is None else "removed" if new is None else "changed"
            return f"{name} was {verb}, but only {', '.join(patterns)} may be edited"
        if old and has_blocks(old) and (problem := outside_blocks(new or b"", old)):
            return f"{name}: {problem}. Edit only between EVOLVE-BLOCK-START and EVOLVE-BLOCK-END"
    return None


def outside_blocks(new: bytes, old: bytes) -> str | None:
    try:
        found, wanted = ([each for each in fixed_lines(c) if each[1]] for c in (new, old))
    except ValueError as error:
        return str(error)
    for (number, line), (_, original) in zip(found, wanted, strict=False):
        if line != original:
            return f"line {number} is outside the evolve blocks, and should be {original[:100]!r}"
    if len(found) > len(wanted):
        return f"line {found[len(wanted)][0]} was added outside the evolve blocks"
    if len(found) < len(wanted):
        return f"the line {wanted[len(found)][1][:100]!r} was removed"
    return None


def check_blocks(baseline: Tree, patterns: list[str], folder: Path) -> None:
    for name in (name for name in baseline.files if is_editable(name, patterns)):
        try:
            fixed_lines(baseline.files[name])
        except ValueError as error:
            remedy = "give each EVOLVE-BLOCK-START one EVOLVE-BLOCK-END after it"
            raise InputError.at(folder / name, "", str(error), remedy) from None


def broken_copy(baseline: Tree, patterns: list[str]) -> Tree:
    """A program that cannot run, under the names that the evaluator looks for."""
    if not patterns:
        return Tree({"main.py": BROKEN})
    return Tree(baseline.files | {n: BROKEN for n in baseline.files if is_editable(n, patterns)})
