"""The keywords that recent papers share, and how many of them a set of texts uses."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import comb

from labwright.literature.text import SMALL_WORDS, words
from labwright.literature.work import Work

RECENT_YEARS = 3
MOST = 20
# What titles say in every field.
FILLER = {
    *SMALL_WORDS.split(),
    *"via using towards toward through without into over under can do does how what why we you "
    "all new novel study approach method methods analysis based improved improving".split(),
}


def recent_keywords(papers: Sequence[Work]) -> list[str]:
    """Those of at least two papers from the newest years that were retrieved."""
    newest = max((work.year or 0 for work in papers), default=0)
    recent = [work for work in papers if work.year and work.year > newest - RECENT_YEARS]
    spelling: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for work in recent:
        own = {stems(phrase): phrase for phrase in phrases(work)}
        spelling = own | spelling
        counts.update(list(own))
    shared = [key for key, count in counts.most_common() if count > 1][: 2 * MOST]
    # A word that comes only in one phrase is not a second keyword.
    whole = [
        a for a in shared if not any(a != b and a in b and counts[a] == counts[b] for b in shared)
    ]
    return [spelling[key] for key in whole[:MOST]]


def phrases(work: Work) -> list[str]:
    """Its given keywords, and since most services give none, its title's words and word pairs."""
    title = words(work.title)
    groups = [*pairwise(title), *((word,) for word in title)]
    telling = (group for group in groups if all(w not in FILLER and len(w) > 2 for w in group))
    given = (" ".join(words(keyword)) for keyword in work.keywords)
    return [*filter(None, given), *map(" ".join, telling)]


def stems(text: str) -> str:
    """With a space at each end, so that `in` finds only whole words."""
    return f" {' '.join(word.removesuffix('s') for word in words(text))} "


def users(keywords: Sequence[str], texts: Sequence[str]) -> list[int]:
    """For each keyword, how many of the texts use it."""
    stemmed = [stems(text) for text in texts]
    return [sum(key in text for text in stemmed) for key in map(stems, keywords)]


def coverage(keywords: Sequence[str], texts: Sequence[str], size: int) -> float | None:
    """The expected share that `size` of the texts use, since more texts always use more."""
    if not keywords or not 0 < size <= len(texts):
        return None
    missing = [comb(len(texts) - n, size) / comb(len(texts), size) for n in users(keywords, texts)]
    return 1 - sum(missing) / len(missing)
