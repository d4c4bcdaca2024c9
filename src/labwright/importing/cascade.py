"""Calls an OpenEvolve evaluator as OpenEvolve does. A study gets a copy of this file.

Usage: cascade.py EVALUATOR PROGRAM RESULTS THRESHOLDS, the last `null` for no stages.
"""

import asyncio
import importlib.util
import json
import sys
from collections.abc import Callable
from numbers import Real
from pathlib import Path
from statistics import fmean
from types import ModuleType
from typing import Any

Metrics = dict[str, Any]


def load(path: Path) -> ModuleType:
    sys.path[0] = str(path.resolve().parent)
    spec = importlib.util.spec_from_file_location("evaluation_module", path.resolve())
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def call(stage: Callable[[str], Any], program: str) -> Metrics:
    result = stage(program)
    result = asyncio.run(result) if asyncio.iscoroutine(result) else result
    for name, text in getattr(result, "artifacts", {}).items():
        print(f"{name}: {text!s:.1000}")
    metrics = getattr(result, "metrics", result)
    if not isinstance(metrics, dict):
        sys.exit(f"{stage.__name__}() returned a {type(metrics).__name__}, not a dict of metrics")
    return metrics


def passes(metrics: Metrics, threshold: float) -> bool:
    numbers = {k: float(v) for k, v in metrics.items() if isinstance(v, Real) and k != "error"}
    return bool(numbers) and numbers.get("combined_score", fmean(numbers.values())) >= threshold


def evaluate(module: ModuleType, program: str, thresholds: list[float] | None) -> Metrics:
    if thresholds is None or not hasattr(module, "evaluate_stage1"):
        return call(module.evaluate, program)
    metrics = call(module.evaluate_stage1, program)
    for name, threshold in zip(("evaluate_stage2", "evaluate_stage3"), thresholds, strict=False):
        if not (hasattr(module, name) and passes(metrics, threshold)):
            break
        metrics = metrics | call(getattr(module, name), program)
    return metrics


def plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


if __name__ == "__main__":
    evaluator, program, results, thresholds = sys.argv[1:]
    del sys.argv[1:]
    metrics = evaluate(load(Path(evaluator)), program, json.loads(thresholds))
    Path(results, "metrics.json").write_text(json.dumps(metrics, default=plain), encoding="utf-8")
