"""An evaluator that runs a drafted `split.py`, and sends back the folders that it made."""

import importlib
import json
import tarfile
from pathlib import Path
from typing import Any

import numpy as np

ARCHIVE = "splits.tar"


def evaluate(trial: Any) -> dict[str, int]:
    source, out = Path("source"), Path("out")
    for number, name in enumerate(json.loads(Path("sources.json").read_text())):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        if str(number) in trial.mounts:
            (source / name).symlink_to(trial.mounts[str(number)])
    for name in ("public", "search", "final"):
        (out / name).mkdir(parents=True)
    importlib.import_module("split").split(source, out, np.random.default_rng(trial.seed))
    with tarfile.open(ARCHIVE, "w", dereference=True) as archive:
        archive.add(out, ".")
    trial.save(ARCHIVE, Path(ARCHIVE))
    return {"done": 1}
