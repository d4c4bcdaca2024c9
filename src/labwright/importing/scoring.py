"""The evaluator of an imported study, which gets a copy of this file.

It has the task's own command run, and turns what that reports into scores or a status.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

SENT = ".imported"
"""Hidden, so that no program has a file there."""
MUST_HOLD = ("valid", "validity", "correct", "success", "runs_successfully", "compile_success")

Report = dict[str, Any]
"""The content of each file of results, by its name."""


def evaluate(trial: Any) -> dict[str, float]:
    plan = json.loads(Path("wrapper/plan.json").read_bytes())
    report = run_task(trial, plan["outputs"])
    scores = scores_in(report)
    reason = complaint(report, plan["outputs"]) or shortfall(scores, plan["needs"], plan["failed"])
    if reason:
        trial.reject(reason)
    return scores


def run_task(trial: Any, outputs: list[str]) -> Report:
    paths = [*Path("wrapper").rglob("*"), *Path("task").rglob("*")]
    files = {f"{SENT}/{path.as_posix()}": path for path in paths if path.is_file()}
    mounts = json.dumps({name: str(path) for name, path in trial.mounts.items()})
    written = trial.run(["python", f"{SENT}/wrapper/runner.py", trial.seed, mounts], files)
    return {name: parsed(written.get(f"{SENT}/{name}", b"")) for name in outputs}


def parsed(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def complaint(report: Report, outputs: list[str]) -> str | None:
    """The task's own word that the program failed."""
    for name in outputs:
        if not isinstance(report[name], dict):
            return f"the task left no {name} with a JSON object in it"
    metrics, verdict = report.get("metrics.json", {}), report.get("correct.json")
    if verdict is not None and verdict.get("correct") not in (True, 1):
        return (
            f"the task's evaluator found it incorrect: {verdict.get('error') or 'no reason given'}"
        )
    if isinstance(error := metrics.get("error"), str) and error:
        return f"the task's evaluator reported an error: {error}"
    if metrics.get("timeout") is True:
        return "the task's evaluator reported a timeout"
    # Where there is a verdict, a flag of the same name is just another metric.
    failed = [name for name in MUST_HOLD if metrics.get(name) == 0 and verdict is None]
    return f"the task's evaluator reported {failed[0]} = 0" if failed else None


def shortfall(scores: dict[str, float], needs: list[str], failed: dict[str, float]) -> str | None:
    """A failure that the task does not call one."""
    for name, value in failed.items():
        if scores.get(name) == value:
            return f"{name} is {value:g}, which the task's evaluator gives to a failed program"
    missing = [name for name in needs if name not in scores]
    return f"the task reported no finite {missing[0]}" if missing else None


def scores_in(report: Report) -> dict[str, float]:
    if "final_info.json" in report:
        return means_in(report["final_info.json"])
    return dict(numbers_in(report["metrics.json"]))


def means_in(info: Any) -> dict[str, float]:
    """Each metric's mean over the data sets, and with several, each set's own as SET/METRIC."""
    entries = info.items() if isinstance(info, dict) else []
    sets = {
        name: each["means"] for name, each in entries if isinstance(each, dict) and "means" in each
    }
    columns = defaultdict(list)
    for means in sets.values():
        for name, value in numbers_in(means):
            columns[name].append(value)
    overall = {name: fmean(values) for name, values in columns.items() if len(values) == len(sets)}
    return overall | (dict(numbers_in(sets)) if len(sets) > 1 else {})


def numbers_in(values: Any, prefix: str = "") -> Iterator[tuple[str, float]]:
    for name, value in values.items() if isinstance(values, dict) else []:
        if isinstance(value, int | float) and abs(value) < 1e308:  # Not NaN either.
            yield prefix + name, float(value)
        yield from numbers_in(value, f"{prefix}{name}/")
