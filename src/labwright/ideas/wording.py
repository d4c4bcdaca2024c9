"""Whether two texts use the same telling words. To an embedder, opposites look alike."""

import re
from collections import Counter
from itertools import pairwise

from py_rust_stemmers import SnowballStemmer

from labwright.literature.text import words

STEMMER = SnowballStemmer("english")
# Words whose coming or going leaves a mechanism as it was.
IDLE = set(
    """a an the this that these those it its their them they we our s which who so and as be is
    are been being do does of for in into on onto at by with within through during to since
    because thus hence therefore then order can will should may when once if where each every all
    any one per just also own other another use using used apply make makes making give gives let
    lets add put set take go goes has have among between from about out""".split()
)
NEGATIONS = {"no", "not", "never", "without", "cannot", "nor", "t"}
# Numbers keep their signs and points, and operators count as words.
SYMBOL = re.compile(r"(?<!\w)-?\d+(?:\.\d+)?(?:e-?\d+)?|[<>+*^]")


def same_wording(one: str, other: str) -> bool:
    return telling(one) == telling(other) and marks(one) == marks(other) and not swapped(one, other)


def telling(text: str) -> set[str]:
    return {STEMMER.stem_word(word) for word in words(text) if word not in IDLE}


def marks(text: str) -> tuple[list[str], Counter[str]]:
    return SYMBOL.findall(text), Counter(word for word in words(text) if word in NEGATIONS)


def swapped(one: str, other: str) -> bool:
    """Whether two words changed places, as in "replace SGD with Adam" and its reverse."""
    left, right = (set(pairwise([*STEMMER.stem_words(words(text)), ""])) for text in (one, other))
    changes = {(a, b) for a, then in left - right for b, too in right - left if then == too}
    return any((b, a) in changes for a, b in changes)
