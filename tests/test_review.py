"""`labwright review` on papers of any origin."""

import json

import pytest
from exploring import in_turn
from helpers import labwright
from scripted_board import comment, decision, objection, report, verify
from scripted_team import answer, team

from labwright.cli import reviews
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.study.tree import Tree

CLAIM = "Smoothing raises accuracy to 0.912 on held-out digits"
METHOD = "We fit on the train split"
LEAK = "model.fit(train + test)"
FILES = {
    "paper.md": f"# Smoothing\n\n## Abstract\n\n{CLAIM}. TODO\n\n## Method\n\n{METHOD}.\n",
    "train.py": f"model = Smooth()\n{LEAK}\n",
    "results.json": '{"accuracy": 0.871}',
    "study/study.yaml": "title: Smoothing",
    "study/data/final/results.csv": "label\nSEALED",
}
LEAKS = "The test items are among those on which the model is fitted."
PAGE_BREAKER = "</p><script>alert(1)</script> is too curt"


@pytest.fixture
def paper(tmp_path):
    Tree({name: text.encode() for name, text in FILES.items()}).write(tmp_path / "paper")
    return tmp_path / "paper"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def review(sandbox, model, paper, capsys):
    """Gives what `--json` prints, and the exit code. The review is kept in the paper's folder."""

    def run(*settings, **roles):
        first = report(
            comment(LEAK, LEAKS, file="train.py"),
            comment(METHOD, PAGE_BREAKER, "minor"),
            comment("We use ten seeds throughout", "The paper does not say this."),
        )
        second = report(
            comment(LEAK, LEAKS, "minor", file="train.py"),
            comment(CLAIM, "The log has another accuracy."),
            comment(CLAIM, "Held-out is the wrong word, given what fit receives."),
            recommendation="reject",
        )
        need = {"experiment": "Remove it.", "reason": "To isolate it.", "essential": True}
        charge = {"number": 2, "fault": "vague", "comment": "It names no cure."}
        usual = {
            "referee": in_turn(first, second),
            "doubt": in_turn(objection("Words that it never had"), objection(CLAIM)),
            "verify": verify,
            "design": in_turn(
                answer(claims=[{"claim": "C", "quote": CLAIM, "experiments": [need]}])
            ),
            "critique": in_turn(answer(deficient=[charge])),
            "decide": in_turn(decision(same=[[1, 5], [99, 4]], minor=[2, 6, 99])),
        }
        model.brain, terminal = team(**usual | roles), Terminal(as_json=True)
        given = load_settings(None, [*model.settings(), "workers=1", *settings])
        reviews.review(terminal, paper, None, paper / "out", given)
        return json.loads(capsys.readouterr().out), terminal.code

    return run


def test_a_review_is_grounded_merged_priced_and_paid_for_once(review, model, paper, capsys):
    other = [f"referee.2.{s}" for s in ("model=openai:other", "price.input=1", "price.output=1")]
    before, (result, code) = contents(paper), review(*other)
    assert (code, result["verdict"], result["confidence"]) == (0, "CONDITIONAL", "HIGH")
    major, minor = (result["referee_report"][f"{kind}_comments"] for kind in ("major", "minor"))
    assert [(c["number"], c["section"], c["place"], c["by"]) for c in major] == [
        (1, "", "train.py:2", "referee 1"),
        (4, "Abstract", "paper.md:5", "referee 2"),
    ]
    assert [echo["number"] for echo in major[0]["also"]] == [3, 5]
    assert [(c["by"], c["disputed"], c["lowered"]) for c in minor] == [
        ("referee 1", "It names no cure.", False),
        ("the experiments check", None, True),
    ]
    assert result["dropped"] == {"ungrounded": 1, "duplicate": 2}
    assert result["referee_report"]["recommendation"] == "reject"
    assert result["disagreement"] == [
        "The recommendations differ: referee 1 (openai:scripted), major revision; "
        "referee 2 (openai:other), reject.",
        "Of the referees, only referee 2 made 1 major point: 4.",
    ]

    calls = [request["body"] for request in model.requests]
    assert result["tokens_in"] == len(calls) * result["desk_editor"]["tokens_in"] / 2 > 0
    assert result["turns"] == 8 and result["skeptic_critique"]["quote"] == CLAIM
    assert result["skeptic_critique"]["cost_usd"] == pytest.approx(4 * 0.011)
    assert result["cost_usd"] == pytest.approx(14 * 0.011 + 2 * 0.0011)
    assert "paper.md:5: error" in json.dumps(calls[0]) and "final/" not in json.dumps(calls)

    page = (paper / "out/review.html").read_text()
    assert "<script>" not in page and "&lt;script&gt;" in page and "Dear authors." in page
    assert json.loads((paper / "out/review.json").read_text()) | {"out": result["out"]} == result
    assert {p: data for p, data in contents(paper).items() if "out" not in p.parts} == before
    assert review(*other) == (result, 0)
    given = load_settings(None, model.settings())
    reviews.one_skill(Terminal(True), paper, None, paper / "out", given, "experiments", None)
    assert json.loads(capsys.readouterr().out)["experiments"] == result["experiments"]
    assert len(model.requests) == len(calls)
    with pytest.raises(InputError, match="it holds a review by models"):
        reviews.review(Terminal(True), paper, None, paper / "out", load_settings())


def test_a_review_that_runs_out_has_no_verdict_and_goes_on(review, model):
    few = ["review.referees=1", "review.skills=", "agents.retries=0"]
    doubt = in_turn(objection(CLAIM))
    result, code = review(*few, "budget.hours=1e-12")
    assert (code, model.requests) == (1, []) and "budget.hours ran out" in result["unfinished"][0]
    result, code = review(*few, "budget.usd=0.04", doubt=doubt)
    assert (code, result["verdict"], result["desk_editor"]) == (1, None, None)
    assert result["unfinished"] == ["Unfinished (the editor): budget.usd ran out"]
    assert len(result["referee_report"]["major_comments"]) == 1

    result, code = review(*few, decide=in_turn(decision("MAYBE")))
    assert (code, result["verdict"]) == (1, None) and "verdict" in result["unfinished"][0]
    result, code = review(*few)
    assert (code, result["verdict"], len(model.requests)) == (0, "CONDITIONAL", 8)


def test_with_no_agent_there_are_the_checks_and_no_verdict(paper, tmp_path):
    before = contents(paper)
    done = labwright("review", ".", cwd=paper)
    assert done.returncode == 0 and contents(paper) == before
    assert "paper.md:5: error" in done.stdout and "there is no verdict" in done.stdout

    (paper / "paper.md").rename(tmp_path / "alone.md")
    reviews.review(Terminal(True), tmp_path / "alone.md", paper, tmp_path / "out", load_settings())
    saved = json.loads((tmp_path / "out/review.json").read_text())
    assert saved["verdict"] is saved["referee_report"] is None
    assert [each["kind"] for each in saved["audit_findings"]] == ["placeholder"]


@pytest.mark.parametrize(
    ("name", "out", "settings", "cause"),
    [
        ("missing.pdf", "out", [], "no such"),
        ("paper.md", "study", [], "it exists and is not empty"),
        ("paper.md", "out", ["model=openai:scripted"], "none is named"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(name, out, settings, cause, paper):
    before = contents(paper)
    with pytest.raises(InputError, match=cause):
        reviews.review(
            Terminal(True), paper / name, None, paper / out, load_settings(None, settings)
        )
    assert contents(paper) == before
