"""OpenEvolve, in an environment of its own."""

import json
import re
import sys
from datetime import datetime
from functools import cache

from comparison import Search
from model import Model
from rig import WORKERS, execute
from scripted_model import KEY
from uv import find_uv_bin

from labwright.home import downloads

VERSION = "0.4.0"
SCORED = re.compile(r"^(\S+ \S+) - .* Iteration \d+: Program ", re.M)


@cache
def install():
    folder, uv = downloads("benchmarks") / f"openevolve-{VERSION}", find_uv_bin()
    execute(uv, "venv", "--allow-existing", "--python", sys.executable, folder)
    execute(uv, "pip", "install", "--compile-bytecode", "-p", folder, f"openevolve=={VERSION}")
    return folder / "bin" / "openevolve-run"


def evolve(rig, problem, candidates):
    (folder := rig.place("openevolve")).mkdir()
    with Model(problem) as model:
        config = {
            "max_iterations": candidates,
            "diff_based_evolution": False,
            "llm": {"api_base": model.url, "api_key": KEY, "models": [{"name": "scripted"}]},
            "evaluator": {"parallel_evaluations": WORKERS, "cascade_evaluation": False},
        }
        (folder / "config.yaml").write_text(json.dumps(config))
        (folder / "program.py").write_text(problem.source())
        (folder / "evaluator.py").write_text(problem.scoring + problem.peer_call)
        arguments = "program.py", "evaluator.py", "--config", "config.yaml", "--output", "."
        ran = execute(install(), *arguments, cwd=folder)
    (log,) = folder.glob("logs/*.log")
    text = log.read_text()
    ends = [datetime.fromisoformat(at).timestamp() for at in SCORED.findall(text)]
    scored = text.count(" Metrics: combined_score=")
    assert len(ends) == scored == candidates, f"OpenEvolve scored {scored} of {candidates}"
    return Search("OpenEvolve", ends, model.calls / candidates, ran.seconds)
