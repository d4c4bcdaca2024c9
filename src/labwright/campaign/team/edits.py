"""An answer's edits, applied to a program in memory. No file is touched, and nothing runs."""

from labwright.agents.answers import Change, Edit
from labwright.campaign.team.workspace import as_tree, is_left_out, is_plain
from labwright.study.tree import Tree


def edited(change: Change, program: Tree) -> Tree:
    """Raises ValueError with what to tell the agent."""
    files = dict(program.files)
    for number, edit in enumerate(change.edits):
        name = edit.path.removeprefix("./")
        try:
            if is_left_out(name) or not all(map(is_plain, name.split("/"))):
                raise ValueError("it is not a plain path inside the program")
            files[name] = applied(edit, files.get(name))
        except ValueError as problem:
            where = f"edits.{number}, in {name!r}"
            raise ValueError(f"{where}: {problem}. No edit was made") from None
    return as_tree(files)


def applied(edit: Edit, content: bytes | None) -> bytes:
    old, new = edit.old.encode(), edit.new.encode()
    if not old:
        return new
    if content is None:
        raise ValueError("there is no such file; an empty `old` makes one")
    if b"\r\n" in content and b"\r" not in old + new:  # A prompt does not show line ends.
        in_kind = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")
        old, new = in_kind if in_kind[0] in content else (old, new)
    if (first := content.find(old)) < 0:
        raise ValueError("`old` does not occur; copy it exactly")
    if content.find(old, first + 1) >= 0:
        raise ValueError("`old` occurs more than once; give more of the lines around it")
    return content.replace(old, new)
