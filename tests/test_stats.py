from dataclasses import replace

import numpy as np
import pytest
from helpers import SPEC
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from labwright.facts.scores import broken_guards
from labwright.guest.score import Score
from labwright.ledger.entries.trials import Trial
from labwright.search.halving import divide_budget
from labwright.search.tuner import Tuner
from labwright.stats.importance import importance
from labwright.stats.interval import Interval, difference, estimate
from labwright.stats.power import power, seeds_needed
from labwright.stats.sample import Sample
from labwright.stats.verdict import judge, opening_alpha
from labwright.study.spec import Knob, StudySpec


def items(rows, layout="fixed"):
    rows = [np.asarray(row, float) for row in rows]
    return Sample(np.array([row.mean() for row in rows]), "items", rows, layout=layout)


seeded = settings(derandomize=True, database=None, deadline=None)
alphas = st.sampled_from([0.05, 0.025, 0.001])
# With ties, constants and a single item, which is where formulas divide by zero.
SCORES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "right or wrong": lambda rng, shape: rng.integers(2, size=shape),
    "mostly right": lambda rng, shape: rng.random(shape) < 0.95,
    "alike for all seeds": lambda rng, shape: np.tile(
        rng.integers(3, size=shape[1]), (shape[0], 1)
    ),
    "alike for all items": lambda rng, shape: np.tile(rng.random((shape[0], 1)), shape[1]),
    "constant": lambda rng, shape: np.full(shape, rng.choice([0, 0.1, 1, -7])),
}


def sample_of(table, basis, layout):
    if basis != "resamples":
        return items(table, layout) if basis == "items" else Sample(table.mean(axis=1))
    draws = np.random.default_rng(0).integers(table.shape[1], size=(30, table.shape[1]))
    marks = [np.array([hash(pair) % 2**64 for pair in enumerate(row)], np.uint64) for row in table]
    return Sample(table.mean(axis=1), basis, list(table[:, draws].mean(axis=2)), marks, layout)


@st.composite
def pairs(draw):
    """Two programs' samples on the same seeds and items."""
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    shape = draw(st.integers(2, 6)), draw(st.sampled_from([1, 2, 5, 12, 60]))
    basis = draw(st.sampled_from(["items", "resamples", "scalar"]))
    layout = draw(st.sampled_from(["fixed", "moving", "regenerated"]))
    tables = [SCORES[draw(st.sampled_from(list(SCORES)))](rng, shape) for _ in range(2)]
    return [sample_of(table.astype(float), basis, layout) for table in tables]


def ends(interval):
    return np.array([interval.low, interval.mean, interval.high])


@seeded
@given(pairs(), alphas)
def test_swapping_the_programs_mirrors_the_interval(pair, alpha):
    there, back = difference(*pair, alpha), difference(*reversed(pair), alpha)
    assert ends(there) == pytest.approx(-ends(back)[::-1], abs=1e-6)


@seeded
@given(pairs(), st.sampled_from([0, -3, 100]), st.sampled_from([2**-20, 3, 2**20]))
def test_a_gain_ignores_a_shift_and_follows_a_scale(pair, shift, scale):
    def moved(sample):
        rows = [scale * (row + shift) for row in sample.rows]
        return replace(sample, means=scale * (sample.means + shift), rows=rows)

    before, after = difference(*pair, 0.05), difference(*map(moved, pair), 0.05)
    # Where every score is the same, nothing tells the unit, and an unseen item is taken as 1.
    if any(np.any(row) for row in pair[0].minus(pair[1]).rows) or np.ptp(pair[0].rows or 0):
        assert ends(after) / scale == pytest.approx(ends(before), abs=1e-6)
    assert judge(after, None) == judge(before, None)


@seeded
@given(pairs(), st.data())
def test_the_order_of_seeds_does_not_matter(pair, data):
    order = data.draw(st.permutations(range(len(pair[0].means))))

    def shuffled(sample):
        rows, marks = (part and [part[n] for n in order] for part in (sample.rows, sample.marks))
        return replace(sample, means=sample.means[order], rows=rows, marks=marks)

    other = list(map(shuffled, pair))
    assert ends(difference(*other, 0.05)) == pytest.approx(ends(difference(*pair, 0.05)), abs=1e-6)
    assert ends(estimate(other[0], 0.05)) == pytest.approx(ends(estimate(pair[0], 0.05)), abs=1e-6)


@seeded
@given(pairs(), alphas, st.none() | st.sampled_from([0.01, 0.5, 10]))
def test_interval_and_verdict_agree(pair, alpha, margin):
    gain = difference(*pair, alpha)
    verdict = judge(gain, margin)
    inside = margin is not None and max(-gain.low, gain.high) < margin
    assert (verdict == "equivalent") == inside
    assert inside or (verdict == "better", verdict == "worse") == (gain.low > 0, gain.high < 0)
    assert judge(difference(pair[0], pair[0], alpha), None) == "inconclusive"


@seeded
@given(pairs(), alphas)
def test_intervals_are_finite_and_widen_with_confidence(pair, alpha):
    for interval in (lambda a: difference(*pair, a), lambda a: estimate(pair[0], a)):
        (low, mean, high), wider = ends(interval(alpha)), ends(interval(alpha / 2))
        assert np.isfinite(wider).all()
        assert wider[0] <= low <= mean <= high <= wider[2]


def test_a_scalar_gets_the_paired_t_interval():
    a, b = np.random.default_rng(0).normal(size=(2, 8))
    ours = difference(Sample(a), Sample(b), 0.025)
    assert (ours.low, ours.high) == pytest.approx(stats.ttest_rel(a, b).confidence_interval(0.975))


def test_crossed_variance_is_that_of_a_two_way_anova():
    rng = np.random.default_rng(1)
    table = 5 + rng.normal(size=(200, 1)) + 2 * rng.normal(size=300) + rng.normal(size=(200, 300))
    rest = table - table.mean(0) - table.mean(1, keepdims=True) + table.mean()
    squares = 300 * table.mean(1).var(ddof=1) + 200 * table.mean(0).var(ddof=1)
    error = np.sqrt((squares - (rest**2).sum() / (199 * 299)) / table.size)
    interval = estimate(items(table), 0.05)
    assert (interval.high - interval.mean) / error == pytest.approx(1.965, abs=0.003)


@pytest.mark.parametrize("won", range(12))
@pytest.mark.parametrize("lost", [0, 2])
def test_few_differing_items_are_judged_as_by_the_exact_test(won, lost):
    first, second = np.ones(200), np.ones(200)
    second[:won], first[won : won + lost] = 0, 0
    gain = difference(items([first] * 30), items([second] * 30), 0.05)
    exact = won > lost and stats.binomtest(won, won + lost).pvalue <= 0.05
    assert (judge(gain, None) == "better") == exact
    assert gain.low < gain.mean < gain.high


@pytest.mark.parametrize(("won", "verdict"), [(5, "inconclusive"), (12, "better")])
def test_a_whole_set_metric_gets_the_same_care(won, verdict):
    def sample(right):
        score, units = Score(np.mean, (right,), None), np.arange(200, dtype=np.uint64)
        parts = [score.resample(units)] * 2, [score.marks(units)] * 2
        return Sample(np.array([score] * 2), "resamples", *parts)

    gain = difference(sample(np.ones(200)), sample(np.arange(200) >= won), 0.05)
    assert judge(gain, None) == verdict


def test_groups_are_resampled_whole():
    values = np.repeat(np.random.default_rng(0).normal(size=20), 25)
    alone, grouped = (Score(np.mean, (values,), g) for g in (None, np.arange(500) // 25))
    spreads = [score.resample(score.units()).std() for score in (alone, grouped)]
    assert spreads[1] / spreads[0] == pytest.approx(5, rel=0.25)


def test_shuffled_items_are_still_one_sample():
    rng = np.random.default_rng(2)
    scores, orders = rng.normal(size=100), [rng.permutation(100) for _ in range(10)]
    shuffled = estimate(items([scores[order] for order in orders], "moving"), 0.05)
    assert (shuffled.low, shuffled.high) == pytest.approx(
        stats.ttest_1samp(scores, 0).confidence_interval()
    )


def test_a_perfect_score_still_has_an_interval():
    interval = estimate(items([np.ones(50)] * 3), 0.05)
    assert (interval.low, interval.high) == pytest.approx(stats.binomtest(50, 50).proportion_ci())


def test_rounding_is_not_a_gain():
    gain = difference(Sample(np.full(5, 0.1 + 0.2)), Sample(np.full(5, 0.3)), 0.05)
    assert judge(gain, None) == "inconclusive"


@pytest.mark.parametrize(
    ("low", "high", "margin", "verdict"),
    [
        (0.1, 0.3, None, "better"),
        (-0.3, -0.1, None, "worse"),
        (-0.1, 0.1, None, "inconclusive"),
        (-0.1, 0.1, 0.2, "equivalent"),
        (0.01, 0.1, 0.2, "equivalent"),
        (-0.1, 0.3, 0.2, "inconclusive"),
    ],
)
def test_verdicts(low, high, margin, verdict):
    assert judge(Interval((low + high) / 2, low, high, 5), margin) == verdict


def test_alpha_is_spent_over_openings():
    assert [opening_alpha(k) for k in (1, 2, 3)] == pytest.approx([0.05, 0.05 / 6, 0.05 / 12])


def test_planned_seeds_give_the_planned_power():
    count = seeds_needed(0.7, 1, 0.025, 100)
    assert power(0.7, 1, count - 1, 0.025) < 0.9 <= power(0.7, 1, count, 0.025)
    test = stats.ttest_1samp(np.random.default_rng(0).normal(0.7, 1, (count, 20_000)), 0)
    assert (test.pvalue < 0.025).mean() == pytest.approx(power(0.7, 1, count, 0.025), abs=0.01)
    assert seeds_needed(0.01, 1, 0.025, 30) == 30


@pytest.mark.parametrize("trials", [*range(15), 60, 61, 300, 10_000])
def test_halving_spends_exactly_the_budget(trials):
    candidates, rounds = divide_budget(trials, noisy=True)
    assert candidates + sum(each.survivors * each.seeds for each in rounds) == trials
    assert candidates >= 2 * trials / 3


def test_importance_finds_the_knob_that_matters():
    knobs = {"idle": Knob(low=0, high=1), "key": Knob(low=0, high=1)}
    params = [
        dict(zip(knobs, row, strict=True)) for row in np.random.default_rng(0).random((60, 2))
    ]
    shares = importance(knobs, params, [-((p["key"] - 0.5) ** 2) for p in params])
    assert shares["key"] > 0.8 > 0.02 > shares["idle"]


def tune(tuner, count, score):
    tried = []
    while len(tried) < count and (params := tuner.propose(len(tried))):
        tuner.note(params)
        tuner.tell(params, score(params))
        tried.append(params)
    return tried


def test_the_tuner_learns_and_avoids_failures():
    tuner = Tuner({"x": Knob(low=0, high=1)}, 0, random=False)
    late = [
        p["x"] for p in tune(tuner, 60, lambda p: None if p["x"] > 0.5 else -abs(p["x"] - 0.2))
    ][30:]
    assert np.median(np.abs(np.array(late) - 0.2)) < 0.1


def test_the_tuner_stops_when_all_is_tried():
    knobs = {"a": Knob(choices=[None, "b"]), "n": Knob(low=1, high=3, type="int")}
    assert len(tune(Tuner(knobs, 0, random=False), 50, lambda p: p["n"])) == 6


@pytest.mark.parametrize(("score", "broken"), [(0.7, []), (0.69, ["recall"])])
def test_in_the_search_a_loss_of_just_the_tolerance_keeps_a_guard(score, broken):
    spec = StudySpec(**SPEC, guards=[{"name": "recall", "goal": "max", "tolerance": 0.1}])
    own, baseline = (
        {0: Trial.model_construct(status="ok", metrics={"recall": each})} for each in (score, 0.8)
    )
    assert broken_guards(spec, own, baseline) == broken
