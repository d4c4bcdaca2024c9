"""Test items must come from the user's data, and the score from the test items."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from labwright.errors import InputError
from labwright.sandbox.base import Sandbox
from labwright.study.data import data_files
from labwright.study.load import Study
from labwright.study.overlap import arrays_in
from labwright.trials.alone import run_alone

MOST_BYTES = 50 << 20
FEWEST_VALUES = 20
LEAST_SHARE = 0.25
DECIMAL = re.compile(rb"\d*\.\d+(?:[eE][-+]?\d{1,2})?")


def check_values(study: Study, sources: Iterable[Path]) -> None:
    """Whole numbers and words are no witness: made-up data would share them too."""
    given = decimals(file for path in sources for file in data_files(path))
    for split in ("search", "final"):
        made = decimals(data_files(study.data[split]))
        if given is None or made is None or len(made) < FEWEST_VALUES:
            continue
        if (share := np.isin(made, given).mean()) < LEAST_SHARE:
            raise ValueError(
                f"only {share:.0%} of the decimal values in data/{split} stand in the sources. "
                "data/split.py must divide the real items and leave their values as they are; "
                "any scaling belongs in the evaluator or the program"
            )


def decimals(files: Iterable[Path]) -> NDArray[np.float32] | None:
    """The sizes of the numbers that are not whole. None if some file cannot be looked into."""
    found, size = [np.zeros(0)], 0
    for path in files:
        if (size := size + path.stat().st_size) > MOST_BYTES or (own := numbers_in(path)) is None:
            return None
        found += own
    values = np.unique(np.abs(np.concatenate(found)).clip(max=1e38).astype(np.float32))
    return values[values % 1 > 0]


def numbers_in(path: Path) -> list[NDArray[np.float64]] | None:
    if path.suffix.lower() in (".npy", ".npz"):
        with suppress(InputError):
            return [each.ravel() for _, each in arrays_in(path) if each.dtype.kind == "f"]
    if b"\0" in (text := path.read_bytes()):
        return None
    # Where semicolons or tabs part the columns, a comma may be the decimal mark.
    commas = text.replace(b",", b".") if re.search(rb"[;\t]", text[:4096]) else b""
    return [np.array([float(each) for each in {*DECIMAL.findall(text), *DECIMAL.findall(commas)}])]


def check_needs_data(study: Study, sandbox: Sandbox) -> None:
    tests = {name: path for name, path in study.data.items() if name not in ("search", "final")}
    outcome = run_alone(replace(study, data=tests), sandbox, study.baseline)
    if outcome.status == "ok":
        raise ValueError(
            "evaluate.py gave a score with trial.data empty. It must take its test items from "
            "there, and never put made-up data in their place"
        )
