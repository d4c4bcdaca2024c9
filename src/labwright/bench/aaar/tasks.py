"""Runs each task, and turns its answers into figures."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from labwright.agents.seats import seat_for
from labwright.bench.aaar import attempts
from labwright.bench.aaar.data import Design, EquationSet, LabelledReview, Reviewed
from labwright.bench.aaar.metrics import (
    Scores,
    Tally,
    itf_idf,
    pooled,
    s_f1,
    s_match,
    scores,
    tally,
)
from labwright.bench.aaar.mpnet import Mpnet
from labwright.bench.figures import Figure, mean_of, over_set
from labwright.bench.result import Part, part_of
from labwright.bench.runner import Contest
from labwright.ideas.embedder import Embedder

NAMES = ("F1", "precision", "recall")
# Where sentence-transformers cuts all-MiniLM-L6-v2's input. Its tokenizer alone would take 512.
MINILM_TOKENS = 256


def for_diversity() -> Embedder:
    embedder = Embedder(tokens=MINILM_TOKENS)
    embedder.load()
    return embedder


class Tasks:
    """It loads its embedding models at once, so that no money is spent if one cannot be had."""

    def __init__(self, items: dict[str, dict[str, Any]], limit: int | None):
        self.items = items
        self.limit = limit
        if items.keys() & {"experiments", "weaknesses"}:
            self.similar = Mpnet()
        if "weaknesses" in items:
            self.diverse = for_diversity()

    def run(self, panel: Contest) -> Iterator[Part]:
        for task, items in self.items.items():
            yield getattr(self, task)(panel, items)

    def equations(self, panel: Contest, items: dict[str, EquationSet]) -> Part:
        done = panel.run("equations", items, partial(attempts.judge_equations, panel), self.limit)
        said = {name: each.correct for name, each in done.scored.items()}
        figures = binary(said, list(done.failed), lambda name: items[name].truths)
        figures["decided by code, %"] = percents([fmean(each.by_code) for each in done.values])
        return part_of("equations", done, figures, "An item is four candidates, one of them right.")

    def experiments(self, panel: Contest, items: dict[str, Design]) -> Part:
        work = partial(attempts.design_experiments, panel)
        done = panel.run("experiments", items, work, self.limit)
        each_paper = [scores(fmean(d.borne_out or [0]), fmean(d.found)) for d in done.values]
        figures = averaged("En-", each_paper, len(done.failed))
        figures["S-Match"] = percents(
            [
                s_match(self.similar, d.reasons, items[name].reasons)
                for name, d in done.scored.items()
            ]
        )
        judge, referee = (seat_for(panel.settings, role) for role in ("scorer", "referee"))
        own = ", here the very model that is measured" if judge == referee else ""
        note = f"En- figures are the opinion of the scorer{own}."
        return part_of("experiments", done, figures, note)

    def weaknesses(self, panel: Contest, items: dict[str, Reviewed]) -> Part:
        done = panel.run("weaknesses", items, partial(attempts.list_weaknesses, panel), self.limit)
        each_paper = [s_f1(self.similar, d, items[name].output) for name, d in done.scored.items()]
        figures = averaged("S-", each_paper, len(done.failed))
        # With one paper it is zero, whatever was said.
        figures["ITF-IDF"] = mean_of(
            itf_idf(self.diverse, done.values) if done.values[1:] else [], 0
        )
        note = "ITF-IDF grows with the number of papers."
        return part_of("weaknesses", done, figures, note)

    def critique(self, panel: Contest, items: dict[str, LabelledReview]) -> Part:
        done = panel.run("critique", items, partial(attempts.flag_segments, panel), self.limit)
        figures = binary(
            done.scored,
            list(done.failed),
            lambda name: [s.is_deficient for s in items[name].review],
        )
        return part_of(
            "critique", done, figures, "An item is a review. F1 is on deficient segments."
        )


def binary(
    said: dict[str, list[bool]], failed: list[str], truths: Callable[[str], list[bool]]
) -> dict[str, Figure]:
    def figure(index: int, tallies: Sequence[Tally]) -> Figure:
        return over_set(lambda drawn: 100 * pooled(drawn)[index], tallies)

    tallies = [tally(answers, truths(name)) for name, answers in said.items()]
    figures = {name: figure(index, tallies) for index, name in enumerate(NAMES)}
    if failed and said:
        wrong = [
            tally([not each for each in truths(name)], truths(name)) for name in sorted(failed)
        ]
        figures["F1, failures as wrong"] = figure(0, tallies + wrong)
    figures["F1 of always yes"] = figure(0, [tally([True] * len(said[n]), truths(n)) for n in said])
    return figures


def averaged(prefix: str, papers: list[Scores], failures: int) -> dict[str, Figure]:
    figures = {prefix + name: percents([p[i] for p in papers]) for i, name in enumerate(NAMES)}
    if failures and papers:
        figures[f"{prefix}F1, failures as zero"] = percents([p.f1 for p in papers] + [0] * failures)
    return figures


def percents(shares: Sequence[float]) -> Figure:
    """A cosine, unlike a share, may be negative."""
    return mean_of([100 * each for each in shares], -100 if min(shares, default=0) < 0 else 0, 100)
