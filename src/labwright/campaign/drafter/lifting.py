"""An imported study, as the material for one that has every guarantee."""

import os
from pathlib import Path

from labwright.errors import InputError
from labwright.study.data import mounted
from labwright.study.load import Study, load_study


def study_to_lift(source: str) -> Study | None:
    """None if the source is an outline."""
    if not os.path.isdir(source) and not source.endswith("study.yaml"):  # noqa: PTH112 (A long text.)
        return None
    study = load_study(Path(source))
    if not study.spec.lacks:
        remedy = "run it as it is, with `labwright run`"
        raise InputError.at(source, "lacks", "the study lacks no guarantee", remedy)
    return study


def outline_of(study: Study) -> str:
    spec = study.spec
    rules = [f"Rule: {rule}" for rule in spec.rules]
    return "\n\n".join(filter(None, [spec.question, spec.background, *rules]))


def roots_of(study: Study) -> dict[str, Path]:
    return {"code": study.folder} | mounted(study.data)
