"""From a task's folder to a study that has been seen to score its baseline."""

import logging
import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from labwright.errors import InputError
from labwright.importing import scoring
from labwright.importing.files import large_parts, read_files
from labwright.importing.formats import find_reader
from labwright.importing.layout import Layout
from labwright.importing.metrics import Wish
from labwright.importing.requirements import code_of, requirements_of
from labwright.importing.task import COMBINED, PeerTask
from labwright.importing.trying import NEEDS_GPU, Tried, refusal, try_program
from labwright.inputs import require_empty, validate
from labwright.sandbox.base import Sandbox
from labwright.sandbox.gpus import find_gpus
from labwright.study.editable import broken_copy, check_blocks
from labwright.study.load import Study, load_study
from labwright.study.spec import StudySpec
from labwright.study.tree import Tree

log = logging.getLogger(__name__)

ON_GPU = re.compile(rb"""\.cuda\(|["']cuda[:"']""")
HAS_FALLBACK = re.compile(rb"""is_available|device_count|["']cpu["']""")


@dataclass(frozen=True)
class Imported:
    spec: StudySpec
    scores: dict[str, float]
    """The baseline's, in one trial."""


def import_task(
    path: Path, out: Path, sandbox: Sandbox, wish: Wish, changes: dict[str, Any]
) -> Imported:
    """`changes` are values for study.yaml. Nothing is written to `out` until all is well."""
    require_empty(out)
    layout = read_layout(path.parent if path.is_file() else path, changes)
    task = layout.task
    validate(StudySpec, layout.spec(), "--set" if changes else task.folder)
    if names := recorded_names(task):  # Before a baseline that may take hours.
        wish = wish.settled(task, names)
    with tempfile.TemporaryDirectory(prefix="labwright-import-") as scratch:
        layout.tree().write(Path(scratch))
        study = load_study(Path(scratch))
        log.info("Running the baseline, for up to %g s", study.spec.limits.seconds)
        baseline = try_program(task, study, sandbox, study.baseline)
        if baseline.failure or not baseline.scores:
            raise refusal(task, baseline.failure or "it reported no number", baseline.log)
        wish = wish.settled(task, list(baseline.scores))
        metric, goal = str(wish.metric), str(wish.goal)
        failed = failure_score(task, study, sandbox, baseline, metric) if task.evaluator else {}
    # A mean over data sets must stay the mean over all of them.
    parts = [name for name in baseline.scores if name.endswith(f"/{metric}") and not task.evaluator]
    layout = replace(layout, metric=metric, goal=goal, needs=[metric, *parts], failed=failed)
    spec = validate(StudySpec, layout.spec(), task.folder)
    publish(layout.tree(), out)
    return Imported(spec, baseline.scores)


def read_layout(folder: Path, changes: dict[str, Any]) -> Layout:
    read, large = find_reader(folder), large_parts(folder)
    task = read(folder, read_files(folder, large))
    check_blocks(Tree(task.program), task.editable, folder)
    code = b"\n".join(code_of(task).values())
    uses_gpu = bool(ON_GPU.search(code))
    # Said at once, since such a task's packages take gigabytes.
    if uses_gpu and not HAS_FALLBACK.search(code) and not find_gpus():
        raise InputError.at(folder / task.entry, "", *NEEDS_GPU)
    return Layout(task, requirements_of(task), large, uses_gpu, changes)


def recorded_names(task: PeerTask) -> list[str]:
    recorded = task.folder / "run_0" / "final_info.json"
    if task.evaluator or not recorded.is_file():
        return []
    return list(scoring.means_in(scoring.parsed(recorded.read_bytes())))


def failure_score(
    task: PeerTask, study: Study, sandbox: Sandbox, baseline: Tried, metric: str
) -> dict[str, float]:
    """Evaluators give failures a number, such as 0. A program that cannot run shows which."""
    name = COMBINED if COMBINED in baseline.scores else metric
    broken = try_program(task, study, sandbox, broken_copy(study.baseline, task.editable))
    own, floor = baseline.scores[name], broken.scores.get(name)
    if floor is None:
        return {name: 0.0} if name == COMBINED and own > 0 else {}
    if floor == own and not broken.failure:
        failure = f"its {name} is {own:g}, and so is that of a program that cannot run"
        raise refusal(task, failure, baseline.log)
    return {} if floor == own else {name: floor}


def publish(study: Tree, out: Path) -> None:
    """By renaming, so that the folder is whole or absent."""
    require_empty(out)
    try:
        (home := out if out.is_dir() else out.parent).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".import-", dir=home) as scratch:
            study.write(whole := Path(scratch, "study"))
            # An empty folder may be a shell's working one, so it is filled and not replaced.
            for part in sorted(whole.iterdir()) if home == out else [whole]:
                part.rename(out / part.name if home == out else out)
    except OSError as error:
        raise InputError.at(out, "", str(error.strerror), "name another folder") from None
