"""The benchmark's metrics, as its authors' scripts compute them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from labwright.ideas.embedder import Vectors

Embed = Callable[[Sequence[str]], Vectors]
"""Gives unit vectors."""

UNRELATED = 0.5


class Scores(NamedTuple):
    f1: float
    precision: float
    recall: float


class Tally(NamedTuple):
    hits: int
    false_alarms: int
    misses: int


def scores(precision: float, recall: float) -> Scores:
    total = precision + recall
    return Scores(2 * precision * recall / total if total else 0, precision, recall)


def tally(said: Sequence[bool], truths: Sequence[bool]) -> Tally:
    pairs = list(zip(said, truths, strict=True))
    return Tally(*map(pairs.count, [(True, True), (True, False), (False, True)]))


def pooled(tallies: Sequence[Tally]) -> Scores:
    hits, false_alarms, misses = map(sum, zip(*tallies, strict=True))
    return scores(hits / max(1, hits + false_alarms), hits / max(1, hits + misses))


def s_match(embed: Embed, said: Sequence[str], wanted: Sequence[str]) -> float:
    """Item against item, as far as the shorter list goes."""
    if not (count := min(len(said), len(wanted))):
        return 0
    return float((embed(said[:count]) * embed(wanted[:count])).sum(axis=1).mean())


def s_f1(embed: Embed, said: Sequence[str], reviewers: Sequence[Sequence[str]]) -> Scores:
    """Each item against its nearest, in each reviewer's list apart."""
    if not said:
        return Scores(0, 0, 0)
    tables = [embed(said) @ embed(each).T for each in reviewers if each]
    precision = np.mean([table.max(axis=1).mean() for table in tables])
    recall = np.mean([table.max(axis=0).mean() for table in tables])
    return scores(float(precision), float(recall))


def itf_idf(embed: Embed, papers: Sequence[Sequence[str]]) -> list[float]:
    """For each paper: how little its weaknesses repeat each other, and those of other papers."""
    blocks = [embed(each or ["None"]) for each in papers]
    if not blocks:
        return []
    everything = np.concatenate(blocks)
    starts = np.cumsum([0, *map(len, blocks[:-1])])
    found = []
    for number, own in enumerate(blocks):
        nearest = np.maximum.reduceat(own @ everything.T, starts, axis=1)
        elsewhere = 1 + related(np.delete(nearest, number, axis=1).round(2))
        within = related(own @ own.T)
        found.append(float(np.mean(np.log(len(own) / within) * np.log(len(blocks) / elsewhere))))
    return found


def related(similarities: Vectors) -> Vectors:
    return np.asarray(np.where(similarities < UNRELATED, 0, similarities).sum(axis=1))
