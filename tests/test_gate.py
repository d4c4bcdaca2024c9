"""The exploration gate's measures, with the real embedding model."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scripted_library import refusal

from labwright.ideas import models
from labwright.ideas.breadth import breadth, is_narrow
from labwright.ideas.choice import SPREAD, choose
from labwright.ideas.duplicates import THRESHOLDS, paraphrased
from labwright.ideas.embedder import Embedder, open_embedder
from labwright.ideas.keywords import coverage, recent_keywords
from labwright.ideas.models import DEFAULT_MODEL
from labwright.ideas.profile import profile_of
from labwright.ideas.reach import reach_of
from labwright.ledger.exploring import Measures, Reach
from labwright.literature.work import Work

sys.path.append(str(Path(__file__).parent.parent / "benchmarks"))
import gate
from gate_pool import HELD_OUT, TOPICS

embedder = open_embedder()
RULES, CACHES = TOPICS["local learning rules"], TOPICS["cache eviction"]
PAPERS = [
    Work(title=title, abstract=abstract, year=2024, citations=10 * number)
    for number, (title, abstract) in enumerate(each.idea.split(". ", 1) for each in RULES)
]


def test_threads_get_the_same_unit_vectors_whatever_the_batch():
    texts, fresh = [each.idea for each in RULES] + ["", "中文 \ud800", "long " * 900], Embedder()
    assert fresh.loaded is None
    with ThreadPoolExecutor(4) as pool:
        singly = np.vstack(list(pool.map(lambda text: fresh([text]), texts)))
    assert np.array_equal(singly, embedder(texts))
    assert np.linalg.norm(singly, axis=1) == pytest.approx(1, abs=1e-5)


def test_a_folder_serves_as_a_model_and_a_threshold_goes_with_the_weights(tmp_path):
    source, (idea, light, *_) = models.locate(DEFAULT_MODEL), RULES[5]
    assert paraphrased(Embedder(str(source)), light, [idea]) == 0
    (tmp_path / "onnx").mkdir()
    assert "it has no tokenizer_config.json" in refusal(Embedder(str(tmp_path)).load)
    for name in models.FILES[:-1]:
        (tmp_path / name).symlink_to(source / name)
    (tmp_path / models.WEIGHTS).write_text("Not a model.")
    assert "could not be loaded" in refusal(Embedder(str(tmp_path)).load)
    # The same model with a doc string, which is field 6 of ONNX's message.
    (tmp_path / models.WEIGHTS).write_bytes((source / models.WEIGHTS).read_bytes() + b"\x32\x01x")
    other = Embedder(str(tmp_path))
    assert [paraphrased(other, text, [idea]) for text in (light, idea.upper())] == [None, 0]


def test_without_the_hub_a_kept_model_is_found_and_another_is_refused_at_once(closed_port):
    embedder.load()
    script = (
        "import sys; from labwright.ideas import profile, models as m; m.locate(m.DEFAULT_MODEL);"
        "print('fastembed' in sys.modules); m.locate('someone/else')"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"HF_ENDPOINT": closed_port, "no_proxy": "127.0.0.1"},
        capture_output=True,
        text=True,
        timeout=20,
    )
    assert done.stdout == "False\n"
    assert "someone/else: embedding model: it could not be downloaded" in done.stderr


@pytest.fixture
def closed_port():
    """A port of our own, on which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}"


def test_the_filter_drops_light_paraphrases_and_no_distinct_idea():
    assert gate.calibrate() == pytest.approx(THRESHOLDS[embedder.weights], abs=0.011)
    cases = gate.cases(HELD_OUT)
    dropped = [kind for kind, *case in cases if paraphrased(embedder, *case) is not None]
    assert set(dropped) == {"light"} and len(dropped) >= 12


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Replace SGD with Adam.", "Replace Adam with SGD."),
        ("Clip the weights. Do not clip biases.", "Do not clip the weights. Do not clip biases."),
        ("Set the bias to -0.5.", "Set the bias to 0.5."),
        ("Keep units with x > y.", "Keep units with x < y."),
        ("Weight classes by inverse frequency.", "Weight classes by frequency."),
    ],
)
def test_an_opposite_is_no_duplicate_however_alike_it_looks(one, other):
    assert gate.similarity(one, other) > THRESHOLDS[embedder.weights]
    assert paraphrased(embedder, other, [one]) is None


def test_the_choice_is_broader_than_the_top_scored():
    top, chosen = gate.compare_choices(0.8, SPREAD, draws=45).mean(axis=1)
    assert chosen[0] > top[0] + 0.04 and chosen[1] > top[1] + 0.4 and chosen[2] > top[2] - 0.3


def test_the_choice_begins_with_the_most_promising():
    ideas, promise = [RULES[0].light, RULES[3].idea, RULES[5].idea], [9, 8.5, 2]
    assert choose(embedder, ideas, promise, 9, spread=0) == [0, 1, 2]
    assert choose(embedder, ideas, promise) == [0]
    assert choose(embedder, [], []) == []
    assert "a score is missing" in refusal(choose, embedder, ideas, [1, 2, float("nan")])


def test_breadth_is_the_mean_distance_over_pairs():
    vectors = embedder([each.idea for each in CACHES])
    by_pairs = np.mean([1 - one @ other for one, other in combinations(vectors, 2)])
    assert (breadth(vectors), breadth(vectors[:1])) == (pytest.approx(by_pairs, abs=1e-6), None)


def test_a_pool_is_narrow_only_beside_enough_broader_papers():
    alike = [RULES[0].idea, RULES[0].light, RULES[0].negative]
    assert is_narrow(embedder, alike, PAPERS)
    assert not is_narrow(embedder, [each.light for each in RULES], PAPERS)
    assert not is_narrow(embedder, alike, PAPERS[:4] * 2)


def test_an_idea_is_distant_only_when_that_was_measured():
    near, far = (reach_of(embedder, each.negative, PAPERS) for each in (RULES[3], CACHES[1]))
    assert (near.label, near.nearest[0].title, far.label) == ("local", PAPERS[3].title, "distant")
    for reach in (
        reach_of(embedder, CACHES[1].negative, PAPERS, complete=False),
        reach_of(embedder, CACHES[1].negative, PAPERS[:4]),
    ):
        assert reach.label == "unmeasured" and reach.local and reach.nearest
    assert reach_of(embedder, "An idea", []) == Reach()


def test_keywords_are_recent_and_shared_and_coverage_is_for_equal_sets():
    old = [Work(title=f"Old moths {n}", year=2001) for n in range(3)]
    new = [Work(title=t, year=2024, keywords=["Dusk"]) for t in ("Sparse lamps", "A sparse lamp")]
    keywords = recent_keywords([*old, *new, Work(title="Newts", year=2023)])
    assert keywords == ["dusk", "sparse lamps"]
    texts = ["One sparse lamp.", "Dusky sparse lampreys."]
    assert [coverage(keywords, texts, size) for size in (1, 2)] == [0.25, 0.5]


def test_the_profile_follows_seeds_and_citations():
    seedlike, cited = (
        profile_of(embedder, [each.light for each in part], PAPERS, PAPERS[:2])
        for part in (RULES[:2], RULES[-2:])
    )
    assert (cited.seeds, cited.papers.count, cited.ideas.count) == (2, 6, 2)
    assert seedlike.ideas.distance < seedlike.papers.distance
    assert seedlike.ideas.impact < cited.ideas.impact
    alone = profile_of(embedder, [each.idea for each in RULES], [])
    assert alone.papers == Measures() and alone.ideas.breadth and alone.ideas.distance is None
