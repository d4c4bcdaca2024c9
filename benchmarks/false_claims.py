"""How often whole campaigns claim a gain: when there is none, and when there is one."""

import argparse
import multiprocessing
import os
import sys
import tempfile
from collections import Counter
from functools import partial

from scipy.stats import norm
from simulation import simulated_campaign

from labwright.facts.final import FinalResult
from labwright.facts.scores import values
from labwright.facts.search import SearchResult

HEADER = """
import json, labwright, numpy as np
X = json.load(open("params.json"))["x"]
OWN = np.random.default_rng(int(X * 1e12))  # What makes this program itself, on every seed.
NOISE = np.random.default_rng([int(X * 1e12), labwright.seed])
"""
SCALAR = HEADER + "def measure(): return NOISE.normal() + {gain} * (X != 0)"
SCALAR_EVALUATOR = "def evaluate(trial): return {{'score': trial.call('measure')}}  # {world}"

# Every program adds a unit of noise to the one useful feature, along a direction of its own.
# So all are equally good on new items, while each has lasting luck on the fixed ones.
CLASSIFIER = (
    HEADER
    + """
def predict(x):
    direction = OWN.normal(size=50) + 0.3 * NOISE.normal(size=50)
    return x[:, 0] + x[:, 1:] @ direction / np.linalg.norm(direction)
"""
)
ITEMS_EVALUATOR = """
import numpy as np

def auroc(y, s):
    ranks = s.argsort().argsort() + 1
    return (ranks[y].sum() - y.sum() * (y.sum() + 1) / 2) / (y.sum() * (~y).sum())

def evaluate(trial):
    rng = np.random.default_rng([{world}, trial.split == "final"])
    y = rng.random(120) < 0.5
    x = rng.normal(size=(120, 51))
    x[:, 0] += 2 * y - 1
    s = trial.call("predict", x)
    return {{"score": RESULT}}
"""
# Name: program, evaluator, the baseline's true score, the true gain.
STUDIES = {
    "no gain, scalar": (SCALAR.format(gain=0), SCALAR_EVALUATOR, 0, 0),
    "no gain, accuracy on 120 items": (
        CLASSIFIER,
        ITEMS_EVALUATOR.replace("RESULT", "(s > 0) == y"),
        norm.cdf(0.5**0.5),
        0,
    ),
    "no gain, AUROC on 120 items": (
        CLASSIFIER,
        ITEMS_EVALUATOR.replace("RESULT", "trial.score(auroc, y, s)"),
        norm.cdf(1),
        0,
    ),
    "gain of 1.5 deviations, scalar": (SCALAR.format(gain=1.5), SCALAR_EVALUATOR, 0, 1.5),
}
SPEC = {"metric": {"name": "score", "goal": "max"}, "knobs": {"x": {"low": 0, "high": 1}}}


def one_campaign(study, sandbox, seed):
    program, evaluator, true_score, true_gain = STUDIES[study]
    evaluator = evaluator.format(world=seed)
    with simulated_campaign(SPEC, program, evaluator, {"x": 0}, seed, sandbox) as record:
        search, final = SearchResult(record), FinalResult(record, record.opening)
        best = max(values(search.first_trials("search"), "score"))
        gain, baseline = final.comparisons["baseline"].gain, final.arms["baseline"]
        return Counter(
            better=final.verdicts["baseline"] == "better",
            either="better" in final.verdicts.values(),
            naive=best > search.baseline[search.first_seed].metrics["score"],
            compared=gain is not None,
            gain_covered=bool(gain and gain.low <= true_gain <= gain.high),
            score_covered=bool(baseline.low <= true_score <= baseline.high),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--campaigns", type=int, default=200)
    parser.add_argument("--sandbox", help="run the trials in real sandboxes, such as bubblewrap")
    arguments = parser.parse_args()
    count, met = arguments.campaigns, True
    print(f"{count} campaigns a study: claims of `better`, and intervals that hold the truth.")
    print(f"{'':32}{'baseline':>9}{'either':>8}{'best of 40':>12}{'gain CI':>9}{'score CI':>10}")
    with tempfile.TemporaryDirectory() as home:
        os.environ["LABWRIGHT_HOME"] = home
        with multiprocessing.Pool() as pool:
            for study, (*_, true_gain) in STUDIES.items():
                runs = pool.map(partial(one_campaign, study, arguments.sandbox), range(count))
                total = sum(runs, Counter())
                print(
                    f"{study:32}{total['better'] / count:9.1%}{total['either'] / count:8.1%}"
                    f"{total['naive'] / count:12.1%}"
                    f"{total['gain_covered'] / total['compared']:9.1%}"
                    f"{total['score_covered'] / count:10.1%}",
                    flush=True,
                )
                met &= (
                    total["better"] >= 0.8 * count if true_gain else total["either"] <= count / 20
                )
    sys.exit(0 if met else "A target was missed.")


if __name__ == "__main__":
    main()
