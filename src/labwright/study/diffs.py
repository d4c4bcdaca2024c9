"""One file's part of a patch."""

import difflib
import io
from collections.abc import Iterator
from itertools import pairwise

# difflib's time is about a file's lines times its separate changes. This many take two seconds.
MOST_WORK = 10_000_000


def diff(name: str, before: bytes | None, after: bytes | None) -> Iterator[bytes]:
    # Only git's own header can add or remove a file that is empty.
    yield f"diff --git a/{name} b/{name}\n".encode()
    if before is None or after is None:
        yield b"new file mode 100644\n" if before is None else b"deleted file mode 100644\n"
    tab = "\t" if " " in name else ""
    source = b"/dev/null" if before is None else f"a/{name}{tab}".encode()
    target = b"/dev/null" if after is None else f"b/{name}{tab}".encode()
    old, new = (io.BytesIO(content or b"").readlines() for content in (before, after))
    lines = (
        replacement(old, new, source, target)
        if changes(old, new) * len(old) > MOST_WORK
        else difflib.diff_bytes(difflib.unified_diff, old, new, source, target)
    )
    for line in lines:
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def changes(old: list[bytes], new: list[bytes]) -> int:
    """Roughly: the neighbours that were parted or joined, whichever are fewer."""
    before, after = set(pairwise(old)), set(pairwise(new))
    return min(len(before - after), len(after - before))


def replacement(old: list[bytes], new: list[bytes], source: bytes, target: bytes) -> list[bytes]:
    head = b"--- %s\n+++ %s\n@@ -1,%d +1,%d @@\n" % (source, target, len(old), len(new))
    return [head, *(b"-" + line for line in old), *(b"+" + line for line in new)]
