"""Refuses test data that also stands in another split."""

import zipfile
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import bdtrc

from labwright.errors import InputError
from labwright.hashing import hash_values
from labwright.home import home
from labwright.study.data import SPLITS, mounted
from labwright.study.hashes import hash_files

LINE_FILES = (".csv", ".tsv", ".jsonl", ".txt")
PAIRS = (("final", "search"), ("final", "public"), ("search", "public"))
CHANCE = 1e-4
WINDOW = 8
PIECE = 1 << 20
ROW_NUMBERS = (b"", b"id", b"idx", b"index", b"row", b"unnamed: 0")

Table = list[int]
Rows = NDArray[np.int64]


def check_overlap(data: dict[str, Path]) -> None:
    if "final" not in data:
        return
    files = {split: hash_files(folder) for split, folder in data.items()}
    cleared = home("cache") / f"disjoint-{hash_values(files)[:32]}"
    if not cleared.exists():
        compare_splits(data, files)
        cleared.touch()


def compare_splits(data: dict[str, Path], files: dict[str, dict[str, str]]) -> None:
    if sorted(files["final"].values()) == sorted(files["search"].values()):
        raise overlap(data["final"], "its files are the same as those in data/search")
    check_mounts(data, files)
    tables = {
        split: {key: np.array(rows, np.int64) for key, rows in tables_in(data[split], files[split])}
        for split in SPLITS
        if split in data
    }
    for test, other in (pair for pair in PAIRS if pair[1] in tables):
        elsewhere = np.sort(np.concatenate(list(tables[other].values())))
        for (path, unit), table in tables[test].items():
            if shared := suspicious_rows(table, elsewhere):
                first = np.isin(table, elsewhere).argmax() + 1
                raise overlap(
                    path,
                    f"{shared} of its {len(table)} {unit} are also in data/{other}, "
                    f"first number {first}",
                )


def check_mounts(data: dict[str, Path], files: dict[str, dict[str, str]]) -> None:
    """Mounts are too large to compare by rows, but their files' hashes are at hand."""
    shown = {digest: name for name in mounted(data) for digest in files[name].values()}
    for split in ("final", "search"):
        for name, digest in files[split].items():
            if digest in shown and holds_items(data[split] / name):
                raise overlap(data[split] / name, f"the same file is in {data[shown[digest]]}")


def holds_items(path: Path) -> bool:
    return path.stem.upper() not in ("README", "LICENSE") and path.stat().st_size > 0


def overlap(path: Path, problem: str) -> InputError:
    remedy = "keep each test item in one split, and files that all splits need in data/public"
    return InputError.at(path, "", f"the splits overlap: {problem}", remedy)


def suspicious_rows(table: Rows, elsewhere: Rows) -> int:
    """The number of shared rows, unless rows of this kind repeat by nature, as labels do."""
    rows, own = np.unique(table, return_counts=True)
    others = elsewhere.searchsorted(rows, "right") - elsewhere.searchsorted(rows)  # It is sorted.
    shared = int(own[others > 0].sum())
    repeats = 1 - np.count_nonzero((own == 1) & (others <= 1)) / max(len(table), 1)
    if not shared or not repeats:
        return shared
    # If rows repeat at this rate within a split, about as many meet across splits by chance.
    chance = min(1, repeats * max(1, len(elsewhere) / len(table)) + 1 / len(table))
    return shared if bdtrc(shared - 1, len(table), chance) < CHANCE else 0


def tables_in(folder: Path, hashes: dict[str, str]) -> Iterator[tuple[tuple[Path, str], Table]]:
    """Fingerprints of the rows of arrays, the lines of text tables, and all other files whole."""
    wholes = []
    for name, digest in hashes.items():
        path = folder / name
        if not holds_items(path):
            continue
        if path.suffix.lower() in (".npy", ".npz"):
            for key, array in item_arrays(dict(arrays_in(path))).items():
                yield (path, f"rows of {key}" if key else "rows"), rows_of(array)
        elif path.suffix.lower() in LINE_FILES:
            yield (path, "lines"), lines_of(path)
        else:
            wholes.append(hash(digest))
    yield (folder, "files"), wholes


def arrays_in(path: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    try:
        loaded = np.load(path, mmap_mode="r")
        if isinstance(loaded, np.ndarray):
            yield "", loaded
        else:
            with loaded:
                yield from loaded.items()
    except (ValueError, OSError, EOFError, zipfile.BadZipFile) as error:
        remedy = "save it with numpy.save or numpy.savez, without Python objects"
        raise InputError.at(path, "", f"NumPy cannot read it: {error}", remedy) from None


def item_arrays(arrays: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Those that have a row an item, and not a row a feature or a class."""
    arrays = {key: array for key, array in arrays.items() if array.ndim and array.size}
    count = len(max(arrays.values(), key=lambda array: array.size)) if arrays else 0
    tables = {key: array for key, array in arrays.items() if not is_column(array)}
    # Beside a table, a single column of numbers is a label or a target. Alone, it is a series.
    kept = tables or arrays
    return {key: array for key, array in kept.items() if array.ndim > 1 or len(array) == count}


def is_column(array: NDArray[Any]) -> bool:
    return array.dtype.kind in "biuf" and array.size == len(array)


def rows_of(array: NDArray[Any]) -> Table:
    if is_column(array):
        series = array.ravel().astype(np.float64)
        # Whole numbers are labels or indexes, and even steps are an axis.
        if len(series) < WINDOW or not (series % 1).any() or np.allclose(np.diff(series, 2), 0):
            return []
        array = sliding_window_view(series, WINDOW)
    if array.dtype.kind in "biuf":
        return [hash(row.astype(np.float64).tobytes()) for row in array]
    return [hash(repr(row.tolist())) for row in array]


def lines_of(path: Path) -> Table:
    separator = {".csv": b",", ".tsv": b"\t"}.get(path.suffix.lower())
    with path.open("rb") as file:
        file.seek(len(BOM_UTF8) if file.read(len(BOM_UTF8)) == BOM_UTF8 else 0)
        lines = filter(None, short_lines(file))
        if not separator:
            return [hash(line) for line in lines]
        first, more, _ = next(lines, b"").partition(separator)
        numbered = more and first.strip(b'" ').lower() in ROW_NUMBERS
        return [hash(line.partition(separator)[2] if numbered else line) for line in lines]


def short_lines(file: BinaryIO) -> Iterator[bytes]:
    """Of a very long line, its start and a fingerprint of the rest."""
    while line := file.readline(PIECE):
        piece, rest = line, 0
        while piece and not piece.endswith(b"\n"):
            piece = file.readline(PIECE)
            rest = hash((rest, text)) if (text := piece.rstrip()) else rest
        yield line + str(rest).encode() if rest else line.rstrip()
