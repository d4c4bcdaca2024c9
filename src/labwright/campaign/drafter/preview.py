"""A glimpse of the user's data. The drafter gets no more, since the test items are in it."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PurePosixPath

from labwright.errors import InputError
from labwright.inputs import as_text
from labwright.study.overlap import arrays_in

FILES_A_KIND, MOST_KINDS, MOST_OPENED = 8, 60, 20
LINES, WIDTH = 4, 600
COUNTED_BYTES = 100 << 20
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".pdf")


def preview(files: dict[str, Path], private: set[str]) -> str:
    """The `private` files are named, and not opened."""
    kinds: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in files:
        kinds[str(PurePosixPath(name).parent), PurePosixPath(name).suffix].append(name)
    lines, opened = [], 0
    for (folder, suffix), names in list(kinds.items())[:MOST_KINDS]:
        for name in names[:FILES_A_KIND]:
            lines.append(f"{name} ({files[name].stat().st_size:,} bytes)")
            if name not in private and opened < MOST_OPENED and (seen := glimpse(files[name])):
                lines += [f"    {line[:WIDTH]}" for line in seen]
                opened += 1
        if more := len(names[FILES_A_KIND:]):
            lines.append(f"and {more:,} more like {folder}/*{suffix}")
    if more := sum(map(len, list(kinds.values())[MOST_KINDS:])):
        lines.append(f"and {more:,} files in other folders")
    return "\n".join(lines)


def glimpse(path: Path) -> list[str]:
    if path.suffix.lower() in (".npy", ".npz") and path.stat().st_size < COUNTED_BYTES:
        with suppress(InputError):
            return [f"{key} {each.dtype} {each.shape}" for key, each in arrays_in(path)][:20]
    with path.open("rb") as file:
        start = file.read(1 << 16)
        if b"\0" in start:
            return [f"it is binary, and begins {start[:24]!r}"] * (path.suffix not in PICTURES)
        count = len(file.readlines()) if path.stat().st_size < COUNTED_BYTES else None
    total = [] if count is None else [f"(about {count + start.count(10):,} lines)"]
    return as_text(start).splitlines()[:LINES] + total
