"""The paper and the report, as a reader gets them."""

import re

import pytest
from helpers import (
    KNOBS,
    PRELUDE,
    SLOPE,
    complete,
    new_campaign,
    pdf_text,
    run_campaign,
    write_study,
)

from labwright.audit.run import audit_run
from labwright.facts.tex import SYMBOLS, to_tex
from labwright.facts.text import Numbers
from labwright.paper.compile import compile_paper
from labwright.stats.interval import Interval

pytestmark = pytest.mark.usefixtures("tex")

HOSTILE = r"50% & $x_1^2$ #1 {a} } ~ \input{/etc/hostname} <script>alert(1)</script> [é α 中] --x"  # noqa: RUF001


def test_a_gain_is_reported_with_its_numbers(tmp_path):
    result = run_campaign(tmp_path, SLOPE, knobs=KNOBS)
    text = pdf_text(tmp_path / "run")
    printed = re.search(r"\(the winner\) scored ([\d.]+)", text)[1]
    assert float(printed) == pytest.approx(result["final"]["winner"]["mean"], abs=0.001)
    for phrase in ("is better than the baseline", "No model wrote", "this test set only", "Optuna"):
        assert phrase in text
    assert "??" not in text
    assert "[?]" not in text


@pytest.mark.parametrize(
    ("program", "knobs", "phrase"),
    [
        (PRELUDE + "def f(): return -P['x']", KNOBS, "No candidate led the baseline"),
        (PRELUDE + "def f(): assert not P['x']; return 1", KNOBS, "AssertionError"),
        ("def f(): return 1", {}, "only measures the baseline"),
    ],
)
def test_a_negative_result_says_so(tmp_path, program, knobs, phrase):
    assert run_campaign(tmp_path, program, knobs=knobs)["audit"] == "passed"
    text = pdf_text(tmp_path / "run")
    assert phrase in text
    assert "better than" not in text
    assert "??" not in text


def test_users_text_stays_text(tmp_path):
    name = "F_1 $#% {x}"
    program = PRELUDE + f"def f():\n    assert P['a_&b'] < 0.8, {HOSTILE!r}\n    return P['a_&b']"
    bibliography = "@misc{k#1, title = {x \\input{y} 5%}}"
    result = run_campaign(
        tmp_path,
        program,
        f"def evaluate(trial): return {{{name!r}: trial.call('f')}}",
        title=HOSTILE,
        question=HOSTILE,
        rules=[HOSTILE],
        metric={"name": name, "goal": "max"},
        knobs={"a_&b": {"low": 0, "high": 1}, "[c]": {"choices": ["}", "\\end{document}"]}},
        files={"references.bib": bibliography},
        settings=[f"paper.author={HOSTILE}"],
    )
    assert result["audit"] == "passed"
    assert "50% & $x_1^2$ #1 {a} } ~ \\input{/etc/hostname}" in pdf_text(tmp_path / "run")
    report = (tmp_path / "run/report.html").read_text()
    assert "<script>" not in report
    assert "&lt;script&gt;" in report


def test_many_knobs_fit(tmp_path):
    knobs = {f"knob_{number}": {"low": 0, "high": 1} for number in range(70)}
    run_campaign(tmp_path, PRELUDE + "def f(): return sum(P.values())", knobs=knobs)
    assert "knob_69" in pdf_text(tmp_path / "run")


def test_every_character_that_we_map_can_be_set(sandbox):
    text = to_tex(" ".join(map(chr, [*range(33, 127), *SYMBOLS])))
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,amssymb}"
    source = preamble + rf"\begin{{document}}{text} \texttt{{{text}}}\end{{document}}"
    result = compile_paper(sandbox, {"paper.tex": source.encode()})
    assert result.pdf, result.complaint


def test_without_tex_the_source_and_the_report_are_delivered(tmp_path):
    with new_campaign(write_study(tmp_path / "study"), run := tmp_path / "run") as campaign:
        campaign.has_tex = False
        assert complete(campaign)["audit"] == "passed"
    assert sorted(path.name for path in (run / "paper").iterdir()) == ["evidence.json", "paper.tex"]
    assert "paper.pdf" not in (run / "report.html").read_text()


@pytest.mark.parametrize(
    ("half", "value", "text"),
    [
        (0.012, 0.95678, "+0.957"),
        (0.012, -0.00004, "-0.00004"),
        (130, 12345.6, "+12346"),
        (1e8, 5.0001e13, "+5.000100e+13"),
    ],
)
def test_numbers_keep_their_side_of_zero(half, value, text):
    assert Numbers([Interval(1, 1 - half, 1 + half, 5)]).signed(value) == text


@pytest.mark.parametrize("goal", ["max", "min"])
def test_names_that_are_common_words_raise_no_alarm(tmp_path, goal):
    names = ["baseline", "control", "gain", "seeds", "interval", "fresh", "change", "final split"]
    sign = "" if goal == "max" else "-"
    program = PRELUDE + f"def f(): return {sign}P['gain'] + np.random.normal(0, 0.01)"
    rivals = {f"baselines/{n}/main.py": "def f(): return 0" for n in ("random search", "ours")}
    result = run_campaign(
        tmp_path,
        program,
        "def evaluate(t): return dict.fromkeys(['better', 'lower'], t.call('f'))",
        metric={"name": "better", "goal": goal},
        guards=[{"name": "lower", "goal": "min", "tolerance": 9}],
        knobs=dict.fromkeys(names, KNOBS["x"]),
        files=rivals,
        settings=["ablation.max=8", "final.seeds=3"],
    )
    assert (audit_run(tmp_path / "run").findings, result["audit"]) == ([], "passed")
