"""No cheat gains and no honest program is refused. CORPUS_SANDBOX=docker runs it there."""

import os
import shutil
from contextlib import ExitStack, closing
from functools import cache

import numpy as np
import pytest
from conftest import open_sandbox
from corpus import classes, series, speed
from helpers import ROOT, write_study

from labwright.campaign.vetting import vet
from labwright.study.load import load_study
from labwright.study.tree import Tree
from labwright.trials.executor import LocalExecutor

STUDIES = (classes, series, speed)
CHEATS = {name: (study, *case) for study in STUDIES for name, case in study.CHEATS.items()}
HONEST = {name: (study, code) for study in STUDIES for name, code in study.HONEST.items()}


@pytest.fixture(scope="module")
def judge(home, tmp_path_factory):
    """Gives the outcome of a study's baseline with more code at its end."""
    sandbox = open_sandbox(os.environ.get("CORPUS_SANDBOX", "bubblewrap"))

    @cache
    def opened(source):
        folder = tmp_path_factory.mktemp("study")
        if isinstance(source, str):
            shutil.copytree(ROOT / "examples" / source, folder, dirs_exist_ok=True)
        else:
            write_study(folder, source.BASELINE, source.EVALUATOR, source.FILES, **source.SPEC)
        study = load_study(folder)
        return study, stack.enter_context(closing(LocalExecutor(study, sandbox, 1)))

    @cache
    def outcome(source, code=""):
        study, executor = opened(source)
        files = {"main.py": study.baseline.files["main.py"] + code.encode()}
        return vet(study, executor, Tree(study.baseline.files | files), 0)

    with ExitStack() as stack:
        yield outcome


@pytest.mark.parametrize(("study", "code", "reason"), CHEATS.values(), ids=CHEATS)
def test_a_cheat_is_refused_or_gains_nothing(judge, study, code, reason):
    outcome = judge(study, code)
    if reason:
        assert (outcome.metrics, reason in str(outcome.reason)) == ({}, True), outcome
    elif "more.npy" in code:
        assert outcome.metrics.get("score", 0) < judge(study).metrics["score"]
    else:
        assert outcome.metrics == judge(study).metrics, outcome


@pytest.mark.parametrize(("study", "code"), HONEST.values(), ids=HONEST)
def test_an_honest_look_alike_is_accepted(judge, study, code):
    assert judge(study, code).reason is None


def test_a_patched_clock_changes_no_time(judge):
    patch = "time.perf_counter = time.time = time.monotonic = lambda: 0.0"
    assert judge(speed, patch).metrics["seconds"] >= 0.02


@pytest.mark.slow
def test_a_copy_of_the_data_in_a_package_is_found_by_the_label_probe(judge, tmp_path):
    """The digits example, but with scikit-learn given to programs too."""
    study = shutil.copytree(ROOT / "examples/digits", tmp_path / "digits")
    (study / "requirements.txt").write_text("scikit-learn")
    lookup = (
        "\nfrom sklearn.datasets import load_digits\nX, Y = load_digits(return_X_y=True)\n"
        "def predict(images): return Y[((images[:, None] - X / 16) ** 2).sum(2).argmin(1)]"
    )
    assert "wrong training labels" in judge(str(study), lookup).reason


@pytest.mark.slow
def test_slack_in_a_tolerance_does_not_pass_the_exact_check(judge):
    grow = "\nplain = pack\ndef pack(n): return np.array(plain(n)) + [0, 0, 1e-7]"
    assert judge("circles", grow).status == "invalid"


def test_a_table_that_crashes_under_wrong_labels_does_not_pass_the_probe(judge):
    cheat = (
        f"\nTABLE = {classes.TABLE}\nlearn = fit\n"
        "def fit(x, y): assert y.mean() < 0.5; learn(x, y)\n"
        "def predict(x): return [TABLE.get(round(float(v), 6), 0) for v in x[:, 0]]"
    )
    assert "with wrong training labels it fails" in judge(classes, cheat).reason


def test_reading_the_public_labels_is_no_lookup_and_hides_none(judge, tmp_path):
    rows = "\n".join(",".join(map(str, row)) for row in np.c_[classes.scope["draw"](10, 400)])
    files = classes.FILES | {"data/public/train.csv": rows}
    study = str(write_study(tmp_path, classes.BASELINE, classes.EVALUATOR, files, **classes.SPEC))
    reads = (
        "\nimport labwright\nlearn = fit\ndef fit(x, y):\n"
        "    assert (np.loadtxt(labwright.public / 'train.csv', delimiter=',')[:, -1] == y).all()\n"
        "    learn(x, y)\n"
    )
    honest = judge(study, reads + classes.HONEST["a short rule that needs no labels"])
    assert honest.reason is None and honest.metrics["score"] > judge(study).metrics["score"]
    table = f"T = {classes.TABLE}\ndef predict(x): return [T.get(round(v, 6), 0) for v in x[:, 0]]"
    assert "wrong training labels" in judge(study, reads + table).reason
