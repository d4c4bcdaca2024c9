"""What the analysis knows of a value: where it comes from, and what it is made of."""

from collections.abc import Iterable
from typing import Any, NamedTuple

MEASURED = 1  # From data, a library, a clock or a computed dynamic; or simply not understood.
DRAW = 2  # Random noise.
UNIFORM = 4  # An untouched draw from [0, 1), which a comparison turns into a coin.
COIN = 8
PRESET = 16  # From a typed number that is no mere 0, 1 or 100.
STEP = 32  # From a loop's counter.
BY_METHOD = 64  # Chosen by a method's name.
TRUTH = 128  # The right answers.
COPIED = 256  # The right answers, let through by a coin.
BOOSTED = 512  # A measured metric, moved by a typed number or by noise.
SIZE = 1024  # How many there are.
SETTING = 2048  # From the command line.
NOISED = 4096  # Anything measured, with noise laid on it.
PICKED = 8192  # A random selection, as of indices.
LABELLED = 16384  # Of a test: it only asks what kind of thing this is.
SCORED = 32768  # Any one of a dict of metrics.
SYNTHETIC = 65536  # Drawn by a function that makes data.
REAL = MEASURED | TRUTH | SIZE
RANDOM = DRAW | COIN

# The keys of a dict's other entries and of a list's items.
OTHER, ITEM = "*", -1
MAX_LITERALS, MAX_PARTS, MAX_DEPTH = 80, 40, 4

Key = str | int
Site = tuple[str, int]


class Suspect(NamedTuple):
    """A place where something that was not measured got the name of a result."""

    how: str
    file: str
    line: int
    name: str
    rank: int
    """2 if the name can only be a result's, 1 if it may be."""
    origin: Site | None = None
    numbers: frozenset[float] = frozenset()
    assessed: bool = False
    """Whether it was named in an evaluation or as a summary, as against in making data."""


class Ref(NamedTuple):
    """A function, class, instance or module of the folder, or a library's dotted name."""

    kind: str
    target: Any
    owner: "Ref | None" = None


class Value(NamedTuple):
    """The traits and the marks cover the parts too."""

    traits: int = 0
    marks: frozenset[Suspect] = frozenset()
    literals: frozenset[float | str] = frozenset()
    parts: tuple[tuple[Key, "Value"], ...] = ()
    refs: frozenset[Ref] = frozenset()
    origin: Site | None = None
    """Of its first random draw."""

    def has(self, traits: int) -> bool:
        return bool(self.traits & traits)

    def only(self, traits: int, without: int = REAL) -> bool:
        return bool(self.traits & traits) and not self.traits & without

    def strings(self) -> list[str]:
        return sorted(each for each in self.literals if isinstance(each, str))

    def keys(self) -> list[str]:
        return [key for key, _ in self.parts if isinstance(key, str)]


PLAIN, UNKNOWN = Value(), Value(MEASURED)


def referring(kind: str, target: Any) -> Value:
    return Value(refs=frozenset([Ref(kind, target)]))


def mix(values: Iterable[Value], add: int = 0, drop: int = UNIFORM) -> Value:
    """Something computed from these, with no structure left."""
    traits, origin = 0, None
    marks: frozenset[Suspect] = frozenset()
    literals: frozenset[float | str] = frozenset()
    for each in values:
        traits |= each.traits
        origin = origin or each.origin
        if each.marks:
            marks |= each.marks
        if each.literals and len(literals) < MAX_LITERALS:
            literals |= each.literals
    return Value(traits & ~drop | add, marks, literals, origin=origin)


def computed(values: Iterable[Value]) -> Value:
    """Counts as measured from here on, but still shows what went into it."""
    return Value(MEASURED, mix(values).marks)


def join(a: Value, b: Value) -> Value:
    """Either of the two."""
    if a is b or b is PLAIN:
        return a
    if a is PLAIN:
        return b
    parts = dict(a.parts)
    for key, part in b.parts:
        parts[key] = join(parts[key], part) if key in parts else part
    if parts and (bare := next((v for v in (a, b) if not v.parts and v.traits), None)):
        rest: Key = OTHER if isinstance(next(iter(parts)), str) else ITEM
        parts[rest] = join(parts.get(rest, PLAIN), bare)
    traits, marks, literals, _, _, origin = mix((a, b), drop=0)
    return Value(traits, marks, literals, tuple(parts.items()), a.refs | b.refs, origin)


def either(values: Iterable[Value]) -> Value:
    result = PLAIN
    for each in values:
        result = join(result, each)
    return result


def container(entries: Iterable[tuple[Key, Value]]) -> Value:
    parts: dict[Key, Value] = {}
    for key, part in entries:
        if len(parts) >= MAX_PARTS and key not in parts:
            key = OTHER if isinstance(key, str) else ITEM
        parts[key] = join(parts.get(key, PLAIN), shallow(part, MAX_DEPTH - 1))
    return mix(parts.values())._replace(parts=tuple(parts.items()))


def listing(item: Value) -> Value:
    return container([(ITEM, item)])


def shallow(value: Value, depth: int) -> Value:
    if not value.parts:
        return value
    parts = tuple((key, shallow(part, depth - 1)) for key, part in value.parts) if depth else ()
    return value._replace(parts=parts)


def tainted(value: Value, by: Value) -> Value:
    """It and all its parts gain these traits and marks."""
    if not (by.traits or by.marks):
        return value
    parts = tuple((key, tainted(part, by)) for key, part in value.parts)
    traits, marks = value.traits | by.traits, value.marks | by.marks
    return Value(traits, marks, value.literals, parts, value.refs, value.origin or by.origin)


def cleared(value: Value, how: str) -> Value:
    """Without the marks of this kind."""
    marks = frozenset(mark for mark in value.marks if mark.how != how)
    if len(marks) == len(value.marks):
        return value
    return value._replace(
        marks=marks, parts=tuple((key, cleared(part, how)) for key, part in value.parts)
    )


def part_of(value: Value, key: Key | None = None) -> Value:
    """With no key, any part."""
    if not value.parts:
        return value if value.traits or value.literals or value.refs else computed([value])
    found = [part for name, part in value.parts if key is None or name in (key, OTHER, ITEM)]
    return either(found) if found else part_of(value) if isinstance(key, int) else UNKNOWN


def item_of(value: Value) -> Value:
    """What a loop over it sees."""
    if keys := value.keys():
        return Value(MEASURED if OTHER in keys else 0, literals=frozenset(keys) - {OTHER})
    return part_of(value)
