"""A run folder's files, held against the hashes that the ledger has for them."""

from collections.abc import Iterable
from pathlib import Path

from labwright.guest.workspace import MAX_BYTES
from labwright.hashing import hash_bytes
from labwright.ledger.entries.campaign import Step
from labwright.study.tree import is_clutter, walk

# What compiling the paper by hand leaves behind.
TEX_LEFTOVERS = (".aux", ".log", ".out", ".fls", ".fdb_latexmk", ".synctex.gz", ".bbl", ".blg")


def roots(names: Iterable[str]) -> list[str]:
    """The files and folders at the top of the run folder that hold these paths."""
    return sorted({name.partition("/")[0] for name in names})


def read_plain(path: Path) -> bytes | None:
    """None for anything but an ordinary file of a sane size."""
    plain = path.is_file() and not path.is_symlink() and path.stat().st_size <= 4 * MAX_BYTES
    return path.read_bytes() if plain else None


def differences(folder: Path, expected: dict[str, str]) -> dict[str, str]:
    """For each path that is not as expected: `changed`, `missing` or `added`."""
    found = {}
    for name, digest in expected.items():
        if (content := read_plain(folder / name)) is None:
            found[name] = "missing"
        elif hash_bytes(content) != digest:
            found[name] = "changed"
    for root in roots(expected):
        for path in walk(folder / root, is_leftover) if (folder / root).is_dir() else []:
            if (name := path.relative_to(folder).as_posix()) not in expected:
                found[name] = "added"
    return found


def is_edited(folder: Path, writing: Step) -> bool:
    """Whether a person has changed the source that a writing step left."""
    file = f"{writing.output['folder']}/paper.tex"
    content = read_plain(folder / file)
    return content is not None and hash_bytes(content) != writing.files[file]


def is_leftover(path: Path) -> bool:
    return is_clutter(path) or (
        path.parent.name.startswith("paper") and path.name.endswith(TEX_LEFTOVERS)
    )
