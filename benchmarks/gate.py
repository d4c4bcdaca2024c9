"""The duplicate filter's precision and recall, and how much broader the gate chooses than top-k."""

from itertools import permutations

import numpy as np
from gate_pool import CALIBRATION, HELD_OUT, TOPICS
from scipy import stats

from labwright.ideas.breadth import breadth
from labwright.ideas.choice import SPREAD, choose
from labwright.ideas.duplicates import THRESHOLDS, paraphrased
from labwright.ideas.embedder import open_embedder

KINDS = ("light", "heavy", "negative", "distinct")
DRAWS, POOL, CHOSEN = 600, 15, 5
embedder = open_embedder()


def similarity(one, other):
    return float(np.dot(*embedder([one, other])))


def cases(topics):
    """Each text with its kind and the ideas before it. A distinct idea meets all other families."""
    for families in map(TOPICS.get, topics):
        for family in families:
            yield from ((k, getattr(family, k), [f.idea for f in families]) for k in KINDS[:3])
            yield "distinct", family.idea, [t for f in families if f != family for t in f]


def calibrate():
    """Midway between the most alike distinct ideas and the least alike light paraphrase."""
    topics = [TOPICS[name] for name in CALIBRATION]
    apart = max(similarity(a.idea, b.idea) for each in topics for a, b in permutations(each, 2))
    alike = min(similarity(family.idea, family.light) for each in topics for family in each)
    return round((apart + alike) / 2, 2)


def share(hits, total):
    if not total:
        return "0 of 0"
    low, high = stats.binomtest(hits, total).proportion_ci(method="wilson")
    return f"{hits} of {total} ({low:.0%} to {high:.0%})"


def report_filter(name, drops, topics):
    dropped = {kind: [] for kind in KINDS}
    for kind, text, earlier in cases(topics):
        dropped[kind].append(drops(text, earlier))
    right, everything = sum(dropped["light"] + dropped["heavy"]), sum(map(sum, dropped.values()))
    print(f"{name}: precision {share(right, everything)}", end=", ")
    print(f"recall {share(right, len(dropped['light'] + dropped['heavy']))}")
    print("   dropped:", ", ".join(f"{k} {share(sum(d), len(d))}" for k, d in dropped.items()))


def draw(random, families, shared):
    """A pool with each text's family and score. `shared` of a score's variance is its family's."""
    texts = [(number, text) for number, family in enumerate(families) for text in family[:3]]
    numbers, pool = zip(*(texts[i] for i in random.permutation(len(texts))[:POOL]), strict=True)
    merit = random.normal(size=len(families))[list(numbers)]
    return (
        np.array(numbers),
        pool,
        shared**0.5 * merit + (1 - shared) ** 0.5 * random.normal(size=POOL),
    )


def by_gate(pool, scores, spread):
    kept = []
    for place in np.argsort(-scores):
        if paraphrased(embedder, pool[place], [pool[i] for i in kept]) is None:
            kept.append(place)
    picks = choose(embedder, [pool[i] for i in kept], scores[kept], CHOSEN, spread=spread)
    return [kept[i] for i in picks]


def compare_choices(shared, spread, draws=DRAWS):
    """For top-k and for the gate, in each draw: breadth, distinct ideas and mean score."""
    random, rows = np.random.default_rng(0), []
    for number in range(draws):
        families, pool, scores = draw(random, TOPICS[HELD_OUT[number % len(HELD_OUT)]], shared)
        rows.append(
            [
                (breadth(embedder(pool)[picks]), len(set(families[picks])), scores[picks].mean())
                for picks in (np.argsort(-scores)[:CHOSEN], by_gate(pool, scores, spread))
            ]
        )
    return np.array(rows).transpose(1, 0, 2)


def report_choice(shared, spread):
    top, gate = compare_choices(shared, spread)
    print(f"shared {shared}, spread {spread}:")
    for name, a, b in zip(("breadth", "distinct ideas", "score"), top.T, gate.T, strict=True):
        low, high = stats.ttest_rel(b, a).confidence_interval()
        print(f"   {name}: top-k {a.mean():.3f}, gate {b.mean():.3f} ({low:+.3f} to {high:+.3f})")


def main():
    threshold = calibrate()
    print(f"threshold: {threshold} calibrated, {THRESHOLDS[embedder.weights]} in use")
    for half, topics in {"calibration": CALIBRATION, "held out": HELD_OUT}.items():
        report_filter(f"gate, {half}", lambda *a: paraphrased(embedder, *a) is not None, topics)
    for least in threshold, 0.9:
        report_filter(
            f"cosine alone at {least}, held out",
            lambda text, earlier, least=least: max(similarity(text, e) for e in earlier) >= least,
            HELD_OUT,
        )
    for shared, spread in (0.8, 0), (0.8, SPREAD), (0.8, 0.8), (0, SPREAD):
        report_choice(shared, spread)


if __name__ == "__main__":
    main()
