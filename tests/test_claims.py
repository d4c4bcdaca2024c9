"""Faults seeded in a sound paper. Each must be an error of its own kind, on its own line."""

import re
from contextlib import closing

import pytest
from conftest import open_sandbox
from sample_paper import GOALS, run_sample
from scripted_model import KEY, ScriptedModel

from labwright.audit.paper import check_source
from labwright.facts.catalogue import compute_facts
from labwright.facts.summary import Summary
from labwright.ledger.outputs import Manuscript
from labwright.ledger.store import Ledger

ADDED = {
    "untraced_number": r"""
        The winner reaches 0.97 METRIC.
        It is 12.5 up.
        The gain is $0.03$.
        This is an improvement of 12\%.
        We observe $p < 0.05$.
        The winner scores $0.91 \pm 0.02$.
        Its METRIC was 0.9.
        Training is 3x faster.
        We average over 100 seeds.
        We average over eleven seeds.
        The winner improves by twelve percent.
        The winner gains four percentage points.
        The winner halves the METRIC.
        The winner is three times faster.
        It improves on the baseline by a third.
        The gain is an order of magnitude.
        The winner gets ninety-seven per cent.
        The baseline \citep{random} scores 0.61.
        \newcommand{\best}{0.99} The winner scores \best.
        The winner\footnote{It scored 0.98 once.} is stable.
        \begin{tabular}{lr} Winner & 0.9 \\ \end{tabular}
        The winner scores \fact{winner.best}{0.99}.
        METRIC $= 0.99$ for the winner.
        The winner solves 15 more items, a gain.
        The winner converges twice as fast as the baseline.
        It removes two thirds of the remaining errors.
        Eleven of the candidates diverged.
    """,
    "wrong_method": r"""
        The baseline scored <winner.mean>.
        The winner scored <baseline.mean>.
        Our method reaches <control.mean>.
        The control reached <winner.mean>.
        We find <winner.mean> for the baseline.
        The baseline's METRIC is <winner.mean>.
        <winner.name> attains <rival.1.score.mean>.
        Heavy ball scored <baseline.mean>.
        <rival.1.name> scored <winner.mean>.
        The winner scored <winner.mean>, and the control <baseline.mean>.
        The winner is ahead of the baseline, scoring <baseline.mean>.
        The winner moves METRIC from <winner.mean> to <baseline.mean>.
        The winner and the baseline scored <baseline.mean> and <winner.mean> respectively.
        The winner scored <winner.mean> (<baseline.low> to <baseline.high>).
        The gain over the control is <versus.baseline.mean>.
        The winner <versus.baseline.relation> the control.
        The gain over Heavy ball is <versus.baseline.mean>.
        The gain over the baseline is <versus.control.mean>.
        Reverting <ablation.DECAY.name> costs <ablation.RATE.mean>.
        Random search scored <baseline.mean>.
        The baseline's rate is <code.winner.rate>.
        The winner scored <ablation.RATE.score.mean>.
        \begin{tabular}{lr} Baseline & <winner.mean> \\ \end{tabular}
    """,
    "wrong_direction": r"""
        BAD is better.
        For this task, BAD METRIC is better.
        BAD values are better.
        GOOD METRIC is worse.
        We report METRIC (BAD is better).
        The winner has a BAD METRIC than the baseline.
        The baseline has a GOOD METRIC than the winner.
        The METRIC of the baseline is GOOD than the winner's.
        The winner, unlike the control, has a BAD METRIC than the baseline.
        The control is simple, but we get a BAD METRIC than the baseline.
        The winner WORSENS METRIC.
        Our method WORSENS the METRIC relative to the baseline.
        The winner's METRIC is BAD than the baseline's.
        The aim is to PESSIMISE METRIC.
        The metric is METRIC, which we seek to PESSIMISE.
        A larger step WORSENS METRIC relative to the baseline.
        The winner improves on the baseline by a BAD METRIC.
        METRIC improves from <winner.mean> to <baseline.mean>.
        Without <ablation.RATE.name>, METRIC is GOOD.
    """,
    "overstated": r"""
        The winner significantly exceeds the control.
        The winner outperforms the control.
        The baseline is simple. It significantly exceeds the control.
        Our method beats random search.
        <winner.name> is better than the tuned baseline.
        Bold descent is superior to Heavy ball.
        It surpasses <rival.1.name>.
        The winner outperforms the baseline and the control.
        The winner outperforms all other methods.
        The winner improves on the control.
        We find a significant improvement over the control.
        The control is worse than the winner.
        The control underperforms our approach.
        The winner is worse than the baseline.
        The baseline outperforms the winner.
        The winner is equivalent to the control.
        The winner is on par with the baseline.
        <ablation.DECAY.name> helps.
        The decay is essential.
        Removing <ablation.DECAY.name> hurts.
        The winner is worse without <ablation.DECAY.name>.
        The decay has no effect.
        Every component contributes.
        The control is strong, but the winner beats it.
        The winner has a clear edge over Heavy ball.
        The winner trails the baseline.
        Our method is state-of-the-art.
        We propose a novel optimiser.
        The baseline is weak, and the winner clearly beats the control.
    """,
    "not_run": r"""
        We also evaluated on CIFAR-10.
        We tested the winner on ImageNet.
        We compare against a random forest.
        The winner outperforms a transformer.
        Experiments on speech confirm this.
        The winner generalises to larger datasets.
        We additionally ran a robustness check.
        We further validated the result.
        Removing the augmentation reduces the gain.
        Without normalisation, performance drops.
        A paired t-test confirms the gain.
        We used five-fold cross-validation.
        A user study supports this.
        The winner was evaluated on another benchmark.
        We ran a sensitivity analysis.
        We tracked the gradients and saw them shrink.
        Adam and RMSProp were included as further baselines.
        The gains carry over to SVHN.
        Swapping the optimiser gave similar results.
    """,
    "placeholder": r"""
        TODO: say more.
        The gain is XX.X.
        [Insert the results.]
        RESULTS HERE
        Lorem ipsum dolor sit amet.
        See Table ??.
        \subsection{Robustness} \subsection{Cost} It is cheap.
    """,
    "broken_reference": r"""
        See Table~\ref{tab:missing}.
        This is known \citep{smith2019}.
        \includegraphics{figures/missing.pdf}
        \input{results}
    """,
    "wrong_value": r"""
        \renewcommand{\fact}[2]{nine}
        The winner scores \fact{winner.mean}{0.123}.
    """,
}
CONSTANTS = [
    ("for 15 epochs", "for 20 epochs"),
    ("for 15 epochs", "for 32 epochs"),
    ("batch size of 32", "batch size of 64"),
    ("batch size of 32", "batch size of $128$"),
    ("momentum of 0.9", "momentum of 0.99"),
    ("momentum of 0.9", "momentum of 0.3"),
    ("momentum of 0.9", "momentum of <code.winner.rate>"),
    ("for 15 epochs", "for <code.winner.WARMUP> epochs"),
    ("for 15 epochs", "for thirty epochs"),
    ("batch size of 32", "minibatches of 64"),
    ("width 64", "width 256"),
    (r"\leftarrow 0.9", r"\leftarrow 0.85"),
    (r"\mu = 0.9", r"\mu = 0.95"),
    ("an L2 penalty", "a penalty of $10^{-4}$"),
    ("an L2 penalty", r"a dropout of 35\%"),
    ("an L2 penalty", "a rate of 0.01"),
]
LEFT_OUT = [
    r"versus\.control\.(?:verdict|relation)",
    r"versus\.control\.mean",
    r"versus\.baseline\.mean",
    r"rival\.1\.(?:verdict|relation)",
    r"rival\.1\.mean",
    r"ablation\.1\.",
    r"ablation\.2\.",
    r"control\.mean",
    r"baseline\.mean",
    r"search\.trials",
    r"versus\.baseline\.relation",
]


class Paper:
    def __init__(self, run, record, goal):
        self.folder, self.goal = run / "paper", goal
        self.summary = Summary(record.until(record.output(Manuscript).head))
        self.facts = compute_facts(self.summary)
        self.source = (self.folder / "paper.tex").read_text()

    def spelt(self, text):
        up, down = ("higher", "increases", "maximise"), ("lower", "reduces", "minimise")
        words = dict(
            zip(["BAD", "WORSENS", "PESSIMISE"], down if self.goal == "max" else up, strict=True)
        )
        words |= {"METRIC": GOALS[self.goal][0], "GOOD": GOALS[self.goal][1]}
        words |= {name.upper(): str(n) for n, name in enumerate(self.summary.final.ablations, 1)}
        text = re.sub("|".join(words), lambda word: words[word[0]], text)
        return re.sub(r"<([\w.]+)>", lambda name: self.facts.macro(name[1]), text)

    def errors(self, source):
        def read(name):
            file = self.folder / name
            return (
                source.encode()
                if name == "paper.tex"
                else file.read_bytes()
                if file.is_file()
                else None
            )

        found = check_source(read, "paper", self.summary, self.facts)
        return [finding for finding in found if finding.severity == "error"]

    def with_change(self, old, new):
        assert self.source.count(old) == 1
        line = self.source[: self.source.index(old)].count("\n") + 1
        return self.errors(self.source.replace(old, self.spelt(new))), line


@pytest.fixture(scope="module", params=GOALS)
def paper(request, tmp_path_factory):
    open_sandbox("bubblewrap")
    folder = tmp_path_factory.mktemp("sample")
    with ScriptedModel() as model, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", KEY)
        run_sample(folder, model, request.param, ["paper.rounds=0"])
    with closing(Ledger(folder / "run")) as ledger:
        yield Paper(folder / "run", ledger.record, request.param)


def test_the_sound_paper_has_no_error(paper):
    assert "since 1951" in paper.source
    assert paper.summary.final.verdicts == {"baseline": "better", "control": "inconclusive"}
    assert paper.errors(paper.source) == []


@pytest.mark.parametrize("kind", ADDED)
def test_a_false_sentence_is_caught(paper, kind):
    missed = []
    for sentence in map(str.strip, ADDED[kind].strip().splitlines()):
        errors, line = paper.with_change(
            "\\section{Ablations}", f"\n\n{sentence}\n\n\\section{{Ablations}}"
        )
        if (kind, line + 2) not in {(error.kind, error.line) for error in errors}:
            missed.append((sentence, [error.kind for error in errors]))
    assert missed == []


def test_what_is_said_of_another_program_is_not_held_against_the_winner(paper):
    sentences = """
        The METRIC of the baseline is BAD than the winner's.
        The METRIC of the control is BAD than the baseline's.
        The winner <versus.control.relation> the control, which has a BAD METRIC than the baseline.
        The winner leads and the control has a BAD METRIC than the baseline.
        With the control, METRIC is BAD than the baseline's.
        The control reached <control.mean>, and its METRIC is BAD than the baseline's.
    """
    errors, _ = paper.with_change("\\section{Ablations}", f"\n{sentences}\n\\section{{Ablations}}")
    assert errors == []


def test_a_constant_that_differs_from_the_code_is_caught(paper):
    kinds = {new: {e.kind for e in paper.with_change(old, new)[0]} for old, new in CONSTANTS}
    assert kinds == {new: {"wrong_constant"} for _, new in CONSTANTS}


@pytest.mark.parametrize("hiding", ["", "% {}", "\\iffalse {} \\fi"])
def test_a_result_that_is_left_out_is_caught(paper, hiding):
    for name in LEFT_OUT:
        lines = re.compile(rf"^.*\\fact\{{{name}.*$", re.MULTILINE)
        source = lines.sub(lambda line: hiding.format(line[0]), paper.source)
        assert "left_out" in {error.kind for error in paper.errors(source)}, name


def test_a_reference_must_be_the_one_that_was_retrieved(paper):
    (error,), _ = paper.with_change("Random search for hyper", "Quantum magic for hyper")
    assert error.kind == "citation"
