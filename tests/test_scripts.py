"""Text in scripts that pdfLaTeX cannot set."""
# ruff: noqa: RUF001

import re

import pypdfium2
import pytest
from conftest import missing
from helpers import KNOBS, SLOPE, pdf_text, run_campaign
from hypothesis import given
from hypothesis import strategies as st

from labwright.facts.tex import SCRIPT, settable, to_tex
from labwright.figures import fonts_for
from labwright.paper.compile import compile_paper
from labwright.paper.scripts import PREAMBLE, script_files

WORDS = ["中文", "ひらがな", "한국어", "Привет", "שלום", "مرحبا", "नमस्ते", "ภาษา", "λόγος"]
PLACES = r"""
\title{TEXT}\author{}\date{}\maketitle\tableofcontents\section{TEXT}
TEXT \textbf{TEXT} {\small TEXT} \MakeUppercase{TEXT} $x_{TEXT}$\footnote{TEXT}
\begin{table}[h]\caption{TEXT}\begin{tabular}{l}TEXT\end{tabular}\end{table}
"""


@pytest.fixture
def typeset(tex, sandbox):
    if fonts_for("".join(WORDS))[1]:
        missing("the fonts of scripts/setup are not installed")

    def run(body):
        start = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,hyperref}"
        source = f"{start}\n{PREAMBLE}\n\\begin{{document}}{body}\\end{{document}}"
        done = compile_paper(sandbox, {"paper.tex": source.encode(), **script_files(source)})
        assert done.pdf, done.complaint
        return pypdfium2.PdfDocument(done.pdf)

    return run


def boxes(pdf, letter):
    """Left, bottom, right and top, wherever the first page has the letter."""
    page = pdf[0].get_textpage()
    places = (n for n in range(page.count_chars()) if page.get_text_range(n, 1) == letter)
    return [page.get_charbox(place) for place in places]


def test_every_script_is_text_in_every_place(typeset):
    pdf = typeset(PLACES.replace("TEXT", to_tex(" ".join(WORDS))))
    text = "".join(page.get_textpage().get_text_range() for page in pdf)
    assert text.count("Привет") == PLACES.count("TEXT") + 1  # The contents repeat the heading.
    assert set("".join(WORDS)) <= set(text)
    assert "U+" not in text
    assert [mark.get_title() for mark in pdf.get_toc()] == [" ".join(WORDS)]


def test_a_piece_sits_on_the_baseline_and_grows_with_the_font(typeset):
    pdf = typeset(settable(r"HП {\Huge HП}"))
    for latin, drawn in zip(boxes(pdf, "H"), boxes(pdf, "П"), strict=True):
        assert drawn[1] == pytest.approx(latin[1], abs=0.3)
        assert drawn[3] - drawn[1] == pytest.approx(latin[3] - latin[1], rel=0.1)
        assert 0 < drawn[0] - latin[2] < 3


def test_a_long_phrase_reads_from_the_right_and_from_the_top(typeset):
    pdf = typeset(to_tex("אב גד " + "שלום " * 40 + "צק"))
    (first,), (second,), (third,), (last,) = (boxes(pdf, letter) for letter in "אבגק")
    assert first[0] > second[0] > third[0]
    assert last[3] < first[1]


@pytest.mark.parametrize(("text", "letter"), [("中文。" * 60, "中"), ("ภาษาไทย" * 40, "ภ")])
def test_text_without_spaces_stays_within_the_margins(typeset, text, letter):
    found = boxes(typeset(r"\sloppy " + to_tex(text)), letter)
    assert len(found) == text.count(letter)
    assert max(box[2] for box in found) < 480


def test_a_character_without_a_font_shows_its_code_point(typeset):
    text = typeset(to_tex("a\U000efffd b\x07 \u202e"))[0].get_textpage().get_text_range()
    assert re.findall(r"\[U\+(\w+)\]", text) == ["EFFFD", "0007", "202E"]


@given(st.text())
def test_only_pieces_hold_more_than_ascii_and_none_can_act(text):
    tex = to_tex(text)
    assert SCRIPT.sub("", tex).isascii()
    assert not any(set(piece) & set("\\%#$&^_~") for _, piece in SCRIPT.findall(tex))
    assert settable(tex) == tex


def test_settable_keeps_a_models_latex():
    source = "\\emph{中} 5\\% -- $a_b$ & שלום,\nעולם\n\nשלום"
    plain = SCRIPT.sub(r"\2", settable(source))
    assert plain == "\\emph{中} 5\\% -- $a_b$ & \\rtl{שלום,\nעולם}\n\n\\rtl{שלום}"
    assert settable("é ≤") == to_tex("é ≤")
    assert script_files(settable("é ≤")) == {}


@pytest.mark.usefixtures("typeset")
def test_a_study_in_other_scripts_passes_its_audit(tex, tmp_path):
    result = run_campaign(
        tmp_path,
        SLOPE,
        "def evaluate(trial): return {'精度': trial.call('f')}",
        title=" ".join(WORDS),
        metric={"name": "精度", "goal": "max"},
        knobs=KNOBS,
    )
    assert result["audit"] == "passed"
    assert "Привет" in pdf_text(tmp_path / "run")
    figure = pypdfium2.PdfDocument(tmp_path / "run/paper/figures/gains.pdf")
    assert "精度" in figure[0].get_textpage().get_text_range()
