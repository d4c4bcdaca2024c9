"""Two problems, each in the form of both systems, with one program and one scoring function."""

from dataclasses import dataclass

from helpers import write_study

PACKING = """\
import numpy as np

SETTING = {setting}


def solve():
    index = np.arange(26)
    distance = (0.38 + 0.08 * SETTING) * np.sqrt((index + 0.5) / 26)
    angle = index * np.pi * (3 - np.sqrt(5))
    centres = 0.5 + distance[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    apart = np.linalg.norm(centres[:, None] - centres, axis=2) + 2 * np.eye(26)
    radii = np.minimum(apart.min(axis=1) / 2, np.minimum(centres, 1 - centres).min(axis=1))
    return np.column_stack([centres, radii - 1e-12]).tolist()
"""
SUM_OF_RADII = """\
import numpy as np


def score(answer):
    centres, radii = np.array(answer)[:, :2], np.array(answer)[:, 2]
    apart = np.linalg.norm(centres[:, None] - centres, axis=2) + 2 * np.eye(26)
    assert (apart >= radii[:, None] + radii).all(), "two circles overlap"
    assert (np.minimum(centres, 1 - centres).min(axis=1) >= radii).all(), "one leaves the square"
    return float(radii.sum())
"""
NUMBER = "SETTING = {setting}\n\n\ndef solve():\n    return SETTING\n"
NEARNESS = "def score(answer):\n    return 1 - (answer - 0.7) ** 2\n"

OURS = """

def evaluate(trial):
    return {"score": score(trial.call("solve"))}
"""
IN_PROCESS = """

def evaluate(path):
    import runpy

    return {"combined_score": score(runpy.run_path(path)["solve"]())}
"""
IN_A_CHILD = """

def evaluate(path):
    import json, subprocess, sys

    code = "import json, runpy, sys; print(json.dumps(runpy.run_path(sys.argv[1])['solve']()))"
    printed = subprocess.check_output([sys.executable, "-c", code, path], timeout=60)
    return {"combined_score": score(json.loads(printed))}
"""
FROM_KNOB = '__import__("json").load(open("params.json"))["setting"]'


@dataclass(frozen=True)
class Problem:
    program: str
    scoring: str
    peer_call: str
    """How the peer's evaluator runs a program."""

    def source(self, setting=0.0):
        return self.program.format(setting=setting)

    def study(self, rig, tuned=False):
        """It is deterministic, so that each candidate has one trial, as in the peer."""
        knobs = {"knobs": {"setting": {"low": 0, "high": 1}}} if tuned else {}
        program, evaluator = self.source(FROM_KNOB if tuned else 0.0), self.scoring + OURS
        return write_study(rig.place("study"), program, evaluator, deterministic=True, **knobs)


# The peer's own circle-packing example runs each program in a child process.
CIRCLES = Problem(PACKING, SUM_OF_RADII, IN_A_CHILD)
TRIVIAL = Problem(NUMBER, NEARNESS, IN_PROCESS)
