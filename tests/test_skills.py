"""A submission, the comments on it, and a referee's four skills."""

import json
import re
from pathlib import Path

import pytest
from scripted_team import answer, role_in

from labwright.audit.quotes import line_of
from labwright.campaign.consult import consulting
from labwright.campaign.referee.comments import Comment, distinct, grounded
from labwright.campaign.referee.gathering import read_submission
from labwright.campaign.referee.submission import Submission
from labwright.campaign.skills.critique import segments_of
from labwright.campaign.skills.displays import displays_in
from labwright.campaign.skills.identities import Identity, decide
from labwright.campaign.skills.weaknesses import MAX_PARTS, parts_of
from labwright.cli.skills import skill_named, use_skill
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.study.tree import Tree

KEY = "sk-" + "a1" * 20
METHOD = r"""\section{Method}
We minimise the squared error. % Do not tell the referees.
\begin{equation} \nabla_w L = X^\top (Xw - y) \end{equation}
\[ \sigma'(z) = \sigma(z) (1 - \sigma(z)) \]
$$ w \leftarrow w + \eta \nabla L $$
The step is tuned on the test set. Note that $\sum_{i=1}^n i = n^2/2$. \\[2pt]
"""
PAPER = rf"""\documentclass{{article}}\title{{Faster \emph{{descent}}}}
\begin{{document}}
\begin{{abstract}} Our method is faster on every task. \end{{abstract}}
\input{{parts/method}} \input{{lost}}
{"It is simple to implement. " * 120}
\section{{Results}}
We compare with plain descent over five seeds.
\end{{document}}
A private note."""
FILES = {
    "paper.tex": PAPER,
    "parts/method.tex": METHOD,
    "train.py": f"import numpy\r\nstep = tune(test_set)\r\nclient = Client('{KEY}')\r\n",
    "config.yaml": "api_key: 0123456789abcdef0123\ntoken: end_of_the_sentence_marker",
    ".env": "PASSWORD=hunter2",
    "credentials.json": '{"password": "hunter2"}',
    "weights.bin": "0",
    "env.py": "",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("submission")
    Tree({name: text.encode() for name, text in FILES.items()}).write(folder)
    return folder


@pytest.fixture
def use(folder, model, sandbox, tmp_path, capsys):
    """Gives a skill's JSON, and what the terminal shows when the same is asked again."""

    def run(name, review=None, **roles):
        model.brain = lambda prompt: roles[role_in(prompt)](prompt)
        settings = load_settings(None, [*model.settings(), "agents.retries=1"])
        printed = []
        for as_json in (True, False):
            with consulting(tmp_path / "turns", settings) as panel:
                skill = skill_named(name, review)
                use_skill(Terminal(as_json), panel, read_submission(folder), skill)
            printed.append(capsys.readouterr().out)
        return json.loads(printed[0]), printed[1]

    return run


def comment(text, quote, severity="minor", **more):
    return {"comment": text, "quote": quote, "remedy": "Mend it.", "severity": severity, **more}


def test_a_folder_is_read_in_order_and_without_its_secrets(folder):
    paper = read_submission(folder)
    assert paper.title == "Faster descent"
    assert [each.title for each in paper.sections] == ["", "Abstract", "Method", "Results"]
    assert sorted(paper.files.files) == ["config.yaml", "env.py", "paper.tex", "train.py"]
    sent = b"".join(paper.files.files.values()).decode()
    assert not re.search(f"{KEY}|hunter2|abcdef|referees|private note", sent)
    assert "end_of_the_sentence_marker" in sent
    for name in ("lost", "credentials.json", "train.py", "weights.bin"):
        assert name in " ".join(paper.left_out)
    assert list(read_submission(folder / "paper.tex").files.files) == ["paper.tex"]
    with pytest.raises(InputError, match="no such folder"):
        read_submission(folder, folder / "absent")


def test_a_pdf_has_its_sections_and_pages(folder):
    paper = read_submission(Path(__file__).parents[1] / "docs/example-paper/paper.pdf", folder)
    titles = [each.title for each in paper.sections]
    assert titles[1:5] == ["Abstract", "Introduction", "Related work", "Method"]
    assert (paper.origin(1), "code/train.py" in paper.files.files) == ("page 1", True)


@pytest.mark.parametrize(
    ("quote", "line"),
    [
        ("we get \u03b1 ≤ 0.95 on the test", 2),
        ("set, finally \u22120.5 points", 3),
        (r"\mathcal{L}_{a}^2", 4),
        ("we get \u03b1 ≥ 0.95 on the test", None),
        ("we get \u03b2 ≤ 0.95 on the test", None),
        ("we get \u03b1 ≤ 09.5 on the test", None),
        ("Then we get \u03b1 ≤ 0.9", None),
        ("set, finally 0.5 points", None),
        ("----------", None),
    ],
)
def test_a_quote_keeps_its_signs_and_figures(quote, line):
    source = "----------\nThen we get $\\alpha \\leq 0.95$ on the\n test set, ﬁnally -0.5 points\n"
    assert line_of(quote, source + "$\\mathcal{L}_{a}^2$") == line


def test_comments_are_placed_by_code_and_made_once(folder):
    said = [
        comment("Table 2 has no error bars", "tuned on the test set", section="Forged", line=1),
        comment("There are no error bars in table 2", "faster on every task", "major"),
        comment("Table 3 has no error bars", "step = tune(test_set)", file="./train.py"),
        comment("Invented", "tuned on the training set"),
        comment("Outside", "PASSWORD=hunter2", file=".env"),
    ]
    real = grounded([Comment(**each) for each in said], read_submission(folder))
    assert [(each.section, each.place) for each in real.kept] == [
        ("Method", "parts/method.tex:6"),
        ("Abstract", "paper.tex:3"),
        ("", "train.py:2"),
    ]
    assert [each.comment for each in real.dropped] == ["Invented", "Outside"]
    assert distinct(real.kept).kept == real.kept[1:]


VARIABLES = {
    "x": {},
    "s": {"kind": "positive"},
    "n": {"kind": "integer"},
    "z": {"shape": [3]},
    "A": {"shape": [3, 3]},
    "y": {"kind": "one_hot", "shape": [3]},
    "p": {"kind": "distribution", "shape": [3]},
    "lambda": {"low": 5},
}
BELL = "Integral(exp(-t^2 / (2 * s^2)), t, -inf, inf)"


@pytest.mark.parametrize(
    ("left", "relation", "right", "wrong"),
    [
        ("diff(-y @ log(softmax(z)), z)", "=", "softmax(z) - y", "y - softmax(z)"),
        ("diff(z @ A @ z, z)", "=", "(A + A.T) @ z", "2 * A @ z"),
        ("diff(diff(x^4, x), x)", "=", "12 * x^2", "4 * x^2"),
        ("diff(maximum(x, 0), x)", "=", "x > 0", "x < 0"),
        (BELL, "=", "s * sqrt(2 * pi)", "sqrt(2 * pi * s)"),
        ("Sum(i, i, 1, n)", "=", "n * (n + 1) / 2", "n * (n - 1) / 2"),
        ("-sum(p * log(p))", "<=", "log(3)", "1"),
        ("lambda * x^2", ">=", "5 * x^2", "6 * x^2"),
        ("sum(softmax(z)) - 1", "=", "0", "0.01"),
        ("1e-9 * x + 1e-9 * x", "=", "2e-9 * x", "3e-9 * x"),
        ("sqrt(2 / pi)", "rounds to", "0.798", "0.789"),
    ],
)
def test_code_tells_an_identity_from_a_slip(left, relation, right, wrong):
    outcomes = (
        decide(Identity(left=left, relation=relation, right=side, variables=VARIABLES))
        for side in (right, wrong)
    )
    assert [each.holds for each in outcomes] == [True, False]


@pytest.mark.parametrize(
    ("formula", "why"),
    [
        ("(x)", "the same formula"),
        ("same", "the same formula"),
        ("open('made', 'w')", "not a known function"),
        ("x.__class__", "not allowed"),
        ("[x for x in z]", "not allowed"),
        ("9**9**9**9", "undefined"),
        ("sqrt(-s)", "undefined"),
        ("(1e17 + x) - 1e17", "lost in rounding"),
        ("eye(99999)", "at most 32"),
        ("Sum(Sum(i, i, 1, 99999), j, 1, 99999)", "too many steps"),
        ("loop", "by itself"),
        ("z @ [1, 2]", "do not fit"),
        ("x +", "not a formula"),
        ("other", "neither a variable"),
    ],
)
def test_a_formula_that_cannot_be_tested_decides_nothing(formula, why):
    where = {"loop": "loop + 1", "same": "x"}
    outcome = decide(Identity(left=formula, right="x", variables=VARIABLES, where=where))
    assert (outcome.holds, why in outcome.detail) == (None, True)


def test_headings_in_plain_text_run_in_order():
    text = "A BSTRACT\n1 I NTRODUCTION\n7 Random Forest\n3 R ELATED W ORK\nReferences\nA PROOFS"
    titles = [each.title for each in Submission.of(text, file="paper.txt").sections]
    assert titles == ["Abstract", "Introduction", "Related Work", "References", "Proofs"]


def test_equations_are_found_in_a_pdfs_text_and_not_in_code():
    text = "As Smith (2019)\nsaid in (1)\np =\n1\nZ (2)\n```\necho $$ $$\n```"
    assert displays_in(Submission.of(text, file="paper.txt")) == [(3, "p = 1 Z (2)")]


def test_code_overrules_the_model_on_equations(use, model):
    shapes = {"X": {"shape": [4, 3]}, "w": {"shape": [3]}, "y": {"shape": [4]}}
    slip = {"left": "diff(sum((X@w - y)**2), w)", "right": "X.T @ (X@w - y)", "variables": shapes}
    sound = {"left": "diff(s, z)", "right": "s*(1-s)", "where": {"s": "sigmoid(z)"}}
    total = {"left": "Sum(i, i, 1, n)", "right": "n^2/2", "variables": {"n": {"kind": "integer"}}}
    readings = [
        {"number": 1, "opinion": "correct", "test": slip},
        {"number": 2, "opinion": "wrong", "test": sound | {"variables": {"z": {}}}},
        {"number": 3, "opinion": "wrong", "test": {"left": "E[w]", "right": "w"}},
        {"quote": r"\sum_{i=1}^n i = n^2/2", "opinion": "wrong", "test": total},
        {"quote": "E = m c^2 + nothing", "opinion": "wrong"},
    ]
    readings = [each | {"comment": "So \x1b[2J I think."} for each in readings]

    def verify(prompt):
        return answer(equations=readings if "Answer again" in prompt else readings[1:])

    result, shown = use("equations", verify=verify)
    assert [(each["verdict"], each["decided_by"]) for each in result["equations"]] == [
        ("wrong", "code"),
        ("correct", "code"),
        ("wrong", "model"),
        ("wrong", "code"),
    ]
    refuted, doubted, _ = result["comments"]
    assert (refuted["place"], refuted["severity"]) == ("parts/method.tex:3", "major")
    assert "the left side is [" in refuted["comment"]
    assert "which code has not checked" in doubted["comment"]
    assert (len(result["dropped"]), len(model.requests)) == (1, 4)
    assert "4 equations: 2 wrong by code" in shown
    assert "\x1b" not in shown


def test_an_experiment_is_done_only_if_its_evidence_is_there(use):
    needs = [
        {"status": "done", "evidence": {"quote": "plain descent over five seeds"}},
        {"status": "done", "evidence": {"quote": "Adam over fifty seeds"}},
        {"status": "missing", "essential": True},
    ]
    needs = [each | {"experiment": "Try more tasks.", "reason": "One is few."} for each in needs]
    quotes = ("faster on every task", "cures every disease")
    claims = [{"claim": each, "quote": each, "experiments": needs} for each in quotes]
    result, shown = use("experiments", design=lambda prompt: answer(claims=claims))
    assert [each["status"] for each in result["experiments"]] == ["done", "unverified", "missing"]
    assert [(c["severity"], c["section"]) for c in result["comments"]] == [("major", "Abstract")]
    assert [each["comment"] for each in result["dropped"]] == ["cures every disease"]
    assert "why: One is few." in shown


def test_weaknesses_are_found_part_by_part_and_merged(use):
    def find(prompt):
        if "Yours is: Results" in prompt:
            assert "squared error" not in prompt
            return answer(weaknesses=[comment("Tuning leaks", "tune(test_set)", file="train.py")])
        said = {
            "The test set chose the step": "tuned on the test set",
            "Nothing is compared": "faster on every task",
            "The loss is odd": "minimise the squared error",
        }
        return answer(weaknesses=[comment(*each) for each in said.items()])

    merger = answer(
        merged=[{"numbers": [4, 1], "comment": "Both", "remedy": "Split.", "severity": "major"}],
        answered=[
            {"number": 2, "quote": "We compare with plain descent"},
            {"number": 3, "quote": "The loss is well chosen"},
        ],
    )
    result, shown = use("weaknesses", find=find, merge=lambda prompt: merger)
    kept = [(each["comment"], each["place"]) for each in result["comments"]]
    assert kept == [("Both", "train.py:2"), ("The loss is odd", "parts/method.tex:2")]
    assert "Dropped, since it is answered at paper.tex:7" in shown


@pytest.mark.parametrize("heading", ["## Part", "Part"])
def test_a_long_paper_takes_few_turns_and_all_of_it_is_read(heading):
    body = f"{heading}\n{'Some words. ' * 100}\n" * 300
    parts = parts_of(Submission.of(f"{body}## References\nSmith."))
    assert 3 <= len(parts) <= MAX_PARTS
    assert [line for part in parts for line in part] == list(range(1, 601))


def test_a_critique_that_says_the_paper_is_otherwise_must_show_where(use, tmp_path):
    text = "# Weaknesses\nThere is one seed, cf. Fig. 2. It is\ndull.\n1. No loss is named\n- Fine"
    assert segments_of(text)[:3] == ["Weaknesses", "There is one seed, cf. Fig. 2.", "It is dull."]
    (review := tmp_path / "review.md").write_text(text, encoding="utf-16")
    charges = [
        {"number": 2, "fault": "misreads", "comment": "Five.", "quote": "over five seeds"},
        {"number": 3, "fault": "vague", "comment": "How?", "quote": "Invented words"},
        {"number": 4, "fault": "overlooks", "comment": "It is.", "quote": "the hinge loss"},
    ]
    result, shown = use("critique", review, critique=lambda prompt: answer(deficient=charges))
    found = [(each["segment"][:11], each["quote"]) for each in result["deficient"]]
    assert found == [("There is on", "over five seeds"), ("It is dull.", "")]
    assert "2 of 5 segments" in shown
    for content, problem in [("", "holds no review"), ("Bad. " * 301, "300 sentences")]:
        review.write_text(content)
        with pytest.raises(InputError, match=problem):
            skill_named("critique", review)


def test_equations_with_no_answer_are_unchecked(use):
    result, _ = use("equations", verify=lambda prompt: None)
    assert [each["verdict"] for each in result["equations"]] == ["unchecked"] * 3
    assert "No usable answer on equations" in result["unfinished"][0]
