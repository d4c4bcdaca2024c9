"""What a trial costs in each sandbox, as its data, its program and its answer grow."""

import time
from contextlib import closing
from functools import partial

import numpy as np
from figure import Figure
from helpers import score, write_study
from rig import pace
from sized import study_of_modules
from tenfold import SCALES, growth

from labwright.errors import InputError
from labwright.guest.workspace import as_bytes
from labwright.sandbox.choose import choose_sandbox
from labwright.settings import Settings
from labwright.study.load import load_study
from labwright.trials.executor import LocalExecutor
from labwright.trials.outcome import Request

SENDS_DATA = """
import numpy as np
def evaluate(trial): return {"score": trial.call("f", np.load(trial.public / "x.npy"))}
"""


def study_of_data(rig, scale):
    data = {"data/public/x.npy": as_bytes(np.ones(1_250_000 * scale))}
    return write_study(rig.place("study"), "def f(x): return x.mean()", SENDS_DATA, data)


def study_of_answers(rig, scale):
    return write_study(
        rig.place("study"), f"def f(): return [n / 7 for n in range({20_000 * scale})]"
    )


GROWING = {
    "10 MB of data": study_of_data,
    "20 modules": study_of_modules,
    "20,000 answers": study_of_answers,
}


def measure(rig):
    for name in ("bubblewrap", "docker"):
        try:
            sandbox = choose_sandbox(name, Settings().image)
        except InputError as error:
            yield f"  {name} is skipped: {str(error).splitlines()[0]}"
            continue
        timed = partial(milliseconds, sandbox, rig.size(6, 2))
        yield Figure(f"A trivial trial in {name}", timed(write_study(rig.place("study"))), "ms")
        for what, make in GROWING.items():
            yield growth(f"{name}, {what}", *(timed(make(rig, s)) for s in SCALES), "ms")


def milliseconds(sandbox, count, folder):
    """A trial of a series. The first two gain or lose by what starts ahead, and are left out."""
    study = load_study(folder)
    with closing(LocalExecutor(study, sandbox, workers=1)) as executor:
        ends = []
        for seed in range(2 + count):
            score(executor.submit(Request(study.baseline, "search", seed)).result())
            ends.append(time.perf_counter())
    return pace(ends[1:])
