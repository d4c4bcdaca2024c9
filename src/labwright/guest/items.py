"""Noticing what the seed does to the test items.

If every seed has the same items in the same order, their scores can be lined up. If it reorders,
subsamples or transforms a fixed set, they are still one sample, however many seeds there are.
"""

import gc
import hashlib
import itertools
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .wire import SMALL, Handle, WireError, encode, is_plain

MAX_ITEMS = 1_000_000
MAX_FUNCTIONS = 10
MAX_HELD = 500
MAX_HELD_BYTES = 16 << 20
CODE = (".py", ".pyc", ".so", ".pth", "METADATA", "entry_points.txt")
SYSTEM = ("/proc/", "/sys/", "/dev/", "/usr/share/zoneinfo")

Ids = NDArray[np.uint64]


class ItemLog:
    """Fingerprints of what the evaluator handed to the program."""

    def __init__(self, enabled: bool):
        self.enabled = enabled
        self.reads_files = False
        self.calls: dict[str, str] = {}
        """The form of the first call to each function, for those who cannot see the evaluator."""
        # For each argument of each function: one entry a call, of its rows and of the whole.
        self.rows: dict[tuple[str, int], list[list[int]]] = defaultdict(list)
        self.wholes: dict[tuple[str, int], list[int]] = defaultdict(list)

    def watch_files(self) -> None:
        """Items that come from a file are a fixed set, however new they look."""

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in ("open", "sqlite3.connect") and not isinstance(arguments[0], int):
                name = str(arguments[0])
                self.reads_files |= not (name.endswith(CODE) or name.startswith(SYSTEM))

        if self.enabled:
            sys.addaudithook(hook)

    def identify(self, count: int) -> dict[str, Ids]:
        """The items' ids if they can be found, and else a fingerprint of all that was sent."""
        if not self.enabled:
            return {}
        if (ids := self.ids(count)) is not None:
            return {"ids": ids}
        return {"inputs": np.array([fingerprint(list(self.wholes.values()))], dtype=np.uint64)}

    def note_handle(self, handle: Handle, behind: Any) -> None:
        if self.enabled:
            handle.mark = fingerprint(list(map(fingerprint, contents(behind))))
            self.wholes["", 0].append(handle.mark)

    def note(self, name: str, arguments: list[Any], by_row: bool = True) -> None:
        if self.enabled and name not in self.calls and len(self.calls) < MAX_FUNCTIONS:
            self.calls[name] = f"{name}({'; '.join(map(form_of, arguments))})"[:600]
        for place, argument in enumerate(arguments if self.enabled else []):
            listed = isinstance(argument, list | tuple) or getattr(argument, "ndim", 0) > 0
            if by_row and listed and len(argument) <= MAX_ITEMS:
                rows = [fingerprint(row) for row in argument]
                self.rows[name, place].append(rows)
                self.wholes[name, place].append(hash(tuple(rows)) % 2**64)
            else:
                self.wholes[name, place].append(fingerprint(argument))

    def ids(self, count: int) -> Ids | None:
        """An id for each of `count` scores, if so many items went to the program."""
        options = [*self.wholes.values()]
        for batches in self.rows.values():
            options += [*batches, [row for batch in batches for row in batch]]
        fitting = [option for option in reversed(options) if len(option) == count]
        return distinct(max(fitting, key=lambda option: len(set(option)))) if fitting else None


def form_of(value: Any, depth: int = 2) -> str:
    if isinstance(value, np.ndarray):
        known = value[value == value] if value.dtype.kind in "iuf" else np.empty(0)
        span = f" from {known.min():.3g} to {known.max():.3g}" if known.size else ""
        span += " and NaN" * (0 < known.size < value.size)
        return f"{value.dtype} array of shape {value.shape}{span}"
    if isinstance(value, list | tuple) and value and depth:
        return f"{type(value).__name__} of {len(value)}, the first a {form_of(value[0], depth - 1)}"
    if isinstance(value, dict):
        return f"dict with the keys {list(value)[:10]}"
    return repr(value) if isinstance(value, Handle) else type(value).__name__


def fingerprint(value: Any) -> int:
    if isinstance(value, Handle):
        return value.mark
    digest = hashlib.blake2b(digest_size=8)
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        digest.update(value.tobytes() if value.nbytes < SMALL else encode(value)[-1])
    else:
        try:
            parts = encode(value)
        except WireError:
            parts = [repr(value).encode()]
        for part in parts:
            digest.update(part)
    return int.from_bytes(digest.digest())


def contents(root: Any) -> Iterator[Any]:
    """The plain data that a function or an object holds, which tells one problem from another."""
    held = [root]
    for value in itertools.islice(held, MAX_HELD):
        if is_plain(value) and getattr(value, "nbytes", 0) < MAX_HELD_BYTES:
            yield value
        elif not is_surroundings(value):
            held += gc.get_referents(value)[:MAX_HELD]


def is_surroundings(value: Any) -> bool:
    """Classes and globals would lead everywhere, and the trial to its seed."""
    harness = type(value).__module__.startswith(__package__)
    return (
        harness
        or isinstance(value, type | ModuleType)
        or (type(value) is dict and "__name__" in value)
    )


def distinct(prints: Iterable[int]) -> Ids:
    """Tells equal items apart by their turn."""
    seen: Counter[int] = Counter()
    ids = []
    for mark in prints:
        ids.append((mark + seen[mark]) % 2**64)
        seen[mark] += 1
    return np.array(ids, dtype=np.uint64)
