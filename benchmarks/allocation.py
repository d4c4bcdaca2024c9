"""How many trials the search needs to choose as well as five repeats of every candidate."""

from types import SimpleNamespace

import numpy as np

from labwright.search.halving import divide_budget, ranked
from labwright.study.spec import Metric, StudySpec

SPEC = StudySpec(title="-", question="-", metric=Metric(name="score", goal="max"))
REPEATS = 5
SEARCHES = 2000
SHARES = (0.3, 0.4)


def choose(truth, further, rng):
    """By the product's own rounds and ranking, as a race applies them. Also gives its trials."""
    programs = {number: {} for number in range(len(truth))}

    def run(numbers, seeds):
        for number in numbers:
            for score in truth[number] + rng.normal(size=seeds):
                trial = SimpleNamespace(ok=True, metrics={"score": score})
                programs[number][len(programs[number])] = trial

    run(programs, 1)
    for each in divide_budget(3 * further, noisy=True)[1]:
        run(ranked(SPEC, programs, {})[: each.survivors], each.seeds)
    return ranked(SPEC, programs, {})[0], sum(map(len, programs.values()))


def measure(candidates, spread, rng):
    truths = rng.normal(0, spread, (SEARCHES, candidates))
    repeated = (truths + rng.normal(0, REPEATS**-0.5, truths.shape)).argmax(1)
    plain = truths[np.arange(SEARCHES), repeated]
    cells = [f"{(truths.max(1) - plain).mean():.3f}"]
    for share in SHARES:
        budget = round(share * REPEATS * candidates)
        chosen, used = zip(*(choose(t, budget - candidates, rng) for t in truths), strict=True)
        assert max(used) <= budget
        lead = truths[np.arange(SEARCHES), list(chosen)] - plain
        cells.append(f"{lead.mean():+.3f} ± {1.96 * lead.std(ddof=1) / SEARCHES**0.5:.3f}")
    return cells


if __name__ == "__main__":
    leads = " | ".join(f"Lead with {share:.0%} of the trials" for share in SHARES)
    print(f"| Candidates | True spread | Five repeats miss the best by | {leads} |")
    print("|---" * (3 + len(SHARES)) + "|")
    for candidates in (40, 200):
        for spread in (0.5, 1, 2):
            cells = measure(candidates, spread, np.random.default_rng(0))
            print(f"| {candidates} | {spread} | {' | '.join(cells)} |", flush=True)
