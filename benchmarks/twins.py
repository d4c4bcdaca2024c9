"""How often a program is `better` than an identical copy of itself, timed in real sandboxes."""

import argparse
from collections import Counter

from simulation import reach_verdicts, simulated_study

from labwright.campaign.begin import new_campaign
from labwright.configure import load_settings
from labwright.facts.final import FinalResult
from labwright.study.load import load_study

PROGRAM = "import numpy as np\ndef order(seed): return np.sort(np.random.rand(200_000))[:1]"
EVALUATOR = """
def evaluate(trial):
    return {"seconds": trial.time("order", range(trial.seed, trial.seed + 4))[0]}
"""
# The knob does nothing, so the search selects the copy that had the most luck.
SPEC = {"metric": {"name": "seconds", "goal": "min"}, "knobs": {"idle": {"low": 0, "high": 1}}}
SETTINGS = ["budget.trials=12", "control.share=0", "final.seeds=10"]


def verdict(seed, sandbox):
    settings = load_settings(None, [f"seed={seed}", f"sandbox={sandbox}", *SETTINGS])
    with (
        simulated_study(SPEC, PROGRAM, EVALUATOR, {"idle": 0.5}) as study,
        new_campaign(load_study(study), study.with_name("run"), settings) as campaign,
    ):
        record = reach_verdicts(campaign)
        comparison = FinalResult(record, record.opening).comparisons["baseline"]
        return "no copy led the search" if comparison.withheld else comparison.verdict


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--campaigns", type=int, default=100)
    parser.add_argument("--sandbox", default="auto")
    arguments = parser.parse_args()
    print(dict(Counter(verdict(seed, arguments.sandbox) for seed in range(arguments.campaigns))))
