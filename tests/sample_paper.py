"""A study with known verdicts, and a sound paper on it, as a writer would draft it."""

from helpers import run_campaign
from scripted_team import answer, team, write

# A high rate is a real gain, which the control finds too. The decay does nothing.
PROGRAM = """
import json, labwright, numpy as np
P = json.load(open("params.json"))
EPOCHS, BATCH = 15, 32
MOMENTUM = 0.9
WARMUP = 3

def f(width=64):
    own = np.random.default_rng([labwright.seed, int(1e6 * P["rate"]), int(1e6 * P["decay"])])
    return SIGN * (0.2 * (P["rate"] > 0.3) + own.normal(0, 0.01)) + 0.7
"""
DRAFT = r"""\begin{abstract}
We study whether a larger step helps a small classifier on 8 by 8 images.
\fact{winner.name} \fact{versus.baseline.relation} the baseline, with a gain of
\fact{versus.baseline.mean}.
It \fact{versus.control.relation} the control, so tuning at random would have done as well.
\end{abstract}

\section{Introduction}
Step sizes have been tuned by hand since 1951, and ResNet-50 is no exception.
Random search is a strong alternative: \citet{random} report that 60 draws find the best 5\% of
settings with a chance of 0.95.
Does a larger step beat the baseline?
We did not expect it to outperform the control.

\section{Related work}
Tree-structured estimators outperform grid search on many tasks \citep{tpe}.
Successive halving improves efficiency by a factor of ten \citep{halving}.

\section{Method}\label{sec:method}
The winner trains a network of width 64 for 15 epochs, with a batch size of 32 and a
momentum of 0.9.
Its rate is \fact{code.winner.rate}, where the baseline's is \fact{code.baseline.rate}.
Its warm-up lasts \fact{code.winner.WARMUP} epochs.
The function \texttt{\fact{function.f}} minimises
\begin{equation}\label{eq:loss}
L = \frac{1}{2} \sum_{i=1}^{n} (y_i - \hat y_i)^2, \qquad v \leftarrow 0.9\,v + \nabla L,
\end{equation}
with $\mu = 0.9$ and an L2 penalty, in two steps: (1) a forward pass, and (2) an update by
Equation~\ref{eq:loss}.
The larger rate is meant to improve convergence.

\section{Experiments}
We evaluate on the final split, and compare the winner with the baseline on \fact{final.seeds}.
The metric is METRIC, for which GOOD is better.
The baseline scored \fact{baseline.mean}, and the winner \fact{winner.mean} (interval
\fact{winner.low} to \fact{winner.high}).
The baseline is outperformed by the winner.
The control reached \fact{control.mean}.
The winner outperforms the baseline, with a GOOD METRIC.
It moves METRIC from \fact{baseline.mean} to \fact{winner.mean}.
The gain over the baseline is \fact{versus.baseline.mean}; over the control it is
\fact{versus.control.mean}.
The winner is not significantly better than the control.
The competing baseline \fact{rival.1.name} scored \fact{rival.1.score.mean}, and the winner
\fact{rival.1.relation} it.
The winner's gain over it is \fact{rival.1.mean}.
Table~\ref{tab:gains} has every interval, and Section~\ref{sec:method} the settings.

\place{tab:gains}

\section{Ablations}
Reverting \fact{ablation.RATE.name} costs \fact{ablation.RATE.mean}, so \fact{ablation.RATE.name}
is essential.
For \fact{ablation.DECAY.name} the verdict is \fact{ablation.DECAY.verdict}, and we cannot say that
it helps.

\section{Limitations}
We did not test on ImageNet, and future work should compare with a random forest.
No t-test was needed. A Wilcoxon test would be a useful check, and we also ran no other.

\section{Conclusion}
A larger step improves METRIC over the baseline, though nothing shows that it beats random search.
"""
GOALS = {"max": ("accuracy", "higher", "1"), "min": ("error", "lower", "-1")}


def drafted(prompt, goal):
    metric, good, _ = GOALS[goal]
    text = DRAFT.replace("METRIC", metric).replace("GOOD", good)
    for knob in ("rate", "decay"):
        text = text.replace(knob.upper(), "1" if f"ablation.1.name | {knob}" in prompt else "2")
    return write("draft.tex", text) + answer(name="Bold descent")


def run_sample(folder, model, goal="max", settings=(), files=None, **roles):
    """The tuner searches, and only the paper has agents."""
    metric, _, sign = GOALS[goal]
    model.brain = team(**{"write": lambda prompt: drafted(prompt, goal)} | roles)
    program = PROGRAM.replace("SIGN", sign)
    rival = {"main.py": program, "params.json": '{"rate": 0.8, "decay": 0.5}'}
    return run_campaign(
        folder,
        program,
        f"def evaluate(trial): return {{'{metric}': trial.call('f')}}",
        question="Does a larger step help a classifier on 8 by 8 images?",
        metric={"name": metric, "goal": goal},
        knobs={"rate": {"low": 0.01, "high": 1}, "decay": {"low": 0, "high": 1}},
        files={f"baselines/Heavy ball/{name}": text for name, text in rival.items()}
        | (files or {}),
        settings=["workers=1", *(f"roles.writing.{each}" for each in model.settings()), *settings],
    )
