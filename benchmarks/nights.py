"""How often a series of nightly campaigns claims a gain, on fixed test items."""

import argparse
import multiprocessing
import os
import sys
import tempfile
from collections import Counter
from functools import partial

from false_claims import CLASSIFIER, ITEMS_EVALUATOR, SPEC
from simulation import DirectExecutor, reach_verdicts, simulated_study

from labwright.campaign.begin import next_campaign
from labwright.configure import load_settings
from labwright.facts.final import FinalResult
from labwright.stats.verdict import ALPHA

EVALUATOR = ITEMS_EVALUATOR.replace("RESULT", "(s > 0) == y")


def one_series(nights, assignments, world):
    settings = load_settings(None, [f"seed={world}", "workers=1", "sandbox=none", *assignments])
    found = Counter()
    with simulated_study(SPEC, CLASSIFIER, EVALUATOR.format(world=world), {"x": 0}) as study:
        for night in range(nights):
            run = study.with_name("runs") / str(night)
            with next_campaign(study, run, settings, executor=DirectExecutor) as campaign:
                found += tally(reach_verdicts(campaign))
    return Counter(
        {name: min(count, 1) for name, count in found.items()} | {"opened": found["opened"]}
    )


def tally(record):
    opening = record.opening
    final = FinalResult(record, opening)
    uncorrected = FinalResult(record, opening.model_copy(update={"alpha": ALPHA}))
    return Counter(
        opened=bool(opening.seeds),
        better=final.verdicts["baseline"] == "better",
        either="better" in final.verdicts.values(),
        uncorrected="better" in uncorrected.verdicts.values(),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=200)
    parser.add_argument("--nights", type=int, default=30)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    count = arguments.series
    with tempfile.TemporaryDirectory() as home:
        os.environ["LABWRIGHT_HOME"] = home
        with multiprocessing.Pool() as pool:
            each = partial(one_series, arguments.nights, arguments.set)
            total = sum(pool.imap_unordered(each, range(count)), Counter())
    print(f"{count} series of {arguments.nights} nights, with no true gain. A series...")
    print(f"  opens the final split on {total['opened'] / count:.1f} nights")
    print(f"  ever claims a gain over the baseline:   {total['better'] / count:.1%}")
    print(f"  over the baseline or the control:       {total['either'] / count:.1%}")
    print(f"  would, were each opening given 5%:      {total['uncorrected'] / count:.1%}")
    sys.exit(0 if total["either"] <= count / 20 else "The target was missed.")


if __name__ == "__main__":
    main()
