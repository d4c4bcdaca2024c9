"""`bench aaar`, on a few items of our own in the benchmark's formats."""

import json
import re
from pathlib import Path
from statistics import fmean

import pytest
from helpers import labwright
from scripted_team import answer, role_in

from labwright.bench.aaar.data import WHAT, WHY, load
from labwright.bench.aaar.metrics import itf_idf, s_f1, s_match
from labwright.bench.aaar.mpnet import Mpnet
from labwright.bench.aaar.tasks import binary, for_diversity
from labwright.errors import InputError
from labwright.study.tree import Tree

CLAIM = "Our method is faster on every task."
EQUATIONS = "Equation_Inference/equation.1049.json"
SET = {"context_before": "FAR " + "so " * 1000, "context_after": "where", "answer": "C"}
SET["options_list"] = ["a = 1", "a = 2", "a = 3", "a = 4"]
PARSED = {"title": None, "abstractText": CLAIM, "sections": [{"heading": None, "text": "Text."}]}
SEGMENTS = [
    {"segment_text": "A sentence.", "reliability": label, "explanation": float("nan")}
    for label in ("No", "Yes", "No", "Yes")
]
DATA = {
    EQUATIONS: [SET],
    "Experiment_Design/1/data_text.json": {
        "input": [f"{CLAIM}\n"],
        "output": {WHAT: ["1. Time it.", "2. Ablate."], WHY: ["1. SECRET.", "2. SECRET."]},
    },
    "Paper_Weakness/ICLR_2023/a/data_text.json": {"input": PARSED, "output": [["1. Few."], []]},
    "data/ReviewCritique.jsonl": {
        "body_text": CLAIM,
        "review#1": {"review": SEGMENTS},
        "review#2": {"review": [{"segment_text": "Baffling.", "reliability": "No"}]},
        "review#3": None,
    },
}
NEED = {"experiment": "Measure the time.", "reason": "Speed."}
WEAKNESS = {"quote": CLAIM, "comment": "Few.", "remedy": "More.", "severity": "major"}
ANSWERS = {
    "verify": answer(equations=[{"number": 1, "opinion": "correct", "comment": "Yes."}]),
    "design": answer(claims=[{"claim": CLAIM, "quote": CLAIM, "experiments": [NEED]}]),
    "explain": answer(reasons=["SECRET.", "SECRET."]),
    "match": answer(first=[True, False], second=[True]),
    "find": answer(weaknesses=[WEAKNESS]),
    "critique": answer(deficient=[{"number": 1, "fault": "vague", "comment": "How?"}]),
}


def write(folder, data):
    Tree({name: json.dumps(value).encode() for name, value in data.items()}).write(folder)
    return folder


@pytest.mark.slow
def test_the_four_tasks_are_scored(model, sandbox, tmp_path):
    prompts = []

    def brain(prompt):
        prompts.append(prompt)
        return None if "Baffling" in prompt else ANSWERS[role_in(prompt)]

    model.brain = brain
    settings = [f"--set={each}" for each in (*model.settings(), "agents.retries=0")]
    data, out = write(tmp_path / "data", DATA), tmp_path / "out"
    done = labwright("bench", "aaar", data, "--out", out, "--json", *settings)
    assert done.returncode == 0, done.stderr
    equations, experiments, weaknesses, critique = (
        {name: figure["value"] for name, figure in part["figures"].items()}
        for part in json.loads(done.stdout)["parts"]
    )
    assert (equations["F1"], equations["precision"], equations["recall"]) == (40, 25, 100)
    assert (experiments["En-precision"], experiments["En-recall"]) == (100, 50)
    assert [experiments["S-Match"], weaknesses["S-F1"]] == pytest.approx([100, 100])
    assert weaknesses["ITF-IDF"] is None
    assert (critique["precision"], critique["recall"], critique["F1, failures as wrong"]) == (
        100,
        50,
        50,
    )
    assert not re.search("SECRET|FAR", "".join(prompts))
    assert not any("Ablate" in each for each in prompts if role_in(each) == "design")


@pytest.mark.slow
def test_similarity_is_what_the_authors_script_gives():
    """The figures are theirs, as benchmarks/aaar_metrics.py prints them."""
    papers = json.loads(Path(__file__).with_name("aaar_papers.json").read_bytes())
    mpnet = Mpnet()
    found = [
        fmean(s_match(mpnet, each["said"], each["reviewers"][0]) for each in papers),
        fmean(s_f1(mpnet, each["said"], each["reviewers"]).f1 for each in papers),
        fmean(itf_idf(for_diversity(), [each["said"] for each in papers])),
    ]
    assert found == pytest.approx([0.139371, 0.230629, 0.385781], abs=1e-5)


def test_with_no_answer_there_is_no_figure():
    figures = binary({}, ["failed"], lambda name: [True])
    assert {each.value for each in figures.values()} == {None}


def test_data_that_is_not_the_benchmarks_is_refused(tmp_path):
    write(tmp_path, {EQUATIONS: [SET]})
    for path in (tmp_path, tmp_path / "Equation_Inference", tmp_path / EQUATIONS):
        assert list(load(path, [])) == ["equations"]
    with pytest.raises(InputError, match="no items in Experiment_Design"):
        load(tmp_path, ["experiments"])
    with pytest.raises(InputError, match="item 2, answer"):
        load(write(tmp_path, {EQUATIONS: [SET, SET | {"answer": "E"}]}), [])
    (tmp_path / EQUATIONS).write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(InputError, match="git lfs pull"):
        load(tmp_path, [])
