"""A ledger's entries in memory, and the questions asked of them."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar, cast

from labwright.ledger.entries.base import Entry
from labwright.ledger.entries.campaign import Files, Setup, Start, Step
from labwright.ledger.entries.search import Arm, Dismissal
from labwright.ledger.entries.series import Series
from labwright.ledger.entries.trials import Opening, Purpose, Trial
from labwright.ledger.outputs import FinalEvaluation, Output, Qualification
from labwright.study.spec import StudySpec
from labwright.study.tree import Tree

E = TypeVar("E", bound=Entry)
O = TypeVar("O", bound=Output)  # noqa: E741
GENESIS = "0" * 64


class Record:
    def __init__(self, blob: Callable[[str], bytes]):
        self.blob = blob
        self.entries: list[Entry] = []
        self.hashes: list[str] = []
        self.saved = 0
        """How many entries are on the disk. Only those may be copied elsewhere."""
        self._by_kind: dict[str, list[Entry]] = defaultdict(list)
        self._trials: dict[tuple[Purpose, str, int, int], Trial] = {}
        self.trees: dict[str, dict[str, str]] = {}

    def add(self, entry: Entry, digest: str) -> None:
        self.hashes.append(digest)
        self.entries.append(entry)
        self._by_kind[entry.kind].append(entry)
        if isinstance(entry, Trial):
            self._trials[entry.purpose, entry.program, entry.seed, entry.repeat] = entry
        elif isinstance(entry, Files):
            self.trees[entry.hash] = entry.files

    def until(self, head: str) -> "Record":
        """The record as it stood when its head was this hash."""
        earlier = Record(self.blob)
        for entry, digest in zip(self.entries, self.hashes[: self.hashes.index(head) + 1]):  # noqa: B905
            earlier.add(entry, digest)
        return earlier

    @property
    def head(self) -> str:
        return self.hashes[-1] if self.hashes else GENESIS

    def all(self, kind: type[E]) -> list[E]:
        return cast(list[E], self._by_kind[kind.kind])

    def since(self, kind: type[E], seq: int) -> list[E]:
        entries = self.all(kind)
        return entries[bisect(entries, seq, key=lambda entry: entry.seq) :]

    def at(self, kind: type[E], seqs: Iterable[int]) -> list[E]:
        return [cast(E, self.entries[seq - 1]) for seq in seqs]

    @property
    def start(self) -> Start:
        return self.all(Start)[0]

    @property
    def spec(self) -> StudySpec:
        return self.start.spec

    @property
    def setup(self) -> Setup:
        return self.all(Setup)[-1]

    @property
    def series(self) -> Series | None:
        return next(iter(self.all(Series)), None)

    @property
    def series_id(self) -> str:
        """A campaign on its own is the first of any series that later continues it."""
        return (self.series or self.start).id

    @property
    def openings(self) -> list[Opening]:
        """This campaign's looks at the final split."""
        return [opening for opening in self.all(Opening) if opening.seeds]

    @property
    def opening(self) -> Opening:
        """The opening on which the verdicts rest."""
        return self.at(Opening, [self.output(FinalEvaluation).opening])[0]

    @property
    def baseline_trials(self) -> list[Trial]:
        """From drafting, one a seed. The first is on the seed that all candidates share."""
        return self.at(Trial, self.output(Qualification).trials)

    def incumbent_trials(self, arm: Arm) -> list[Trial]:
        """On the baseline's seeds. Empty unless the arm has an incumbent that still stands."""
        trials = self.at(Trial, self.output(Qualification).incumbents.get(arm, []))
        dismissed = {each.program for each in self.all(Dismissal)}
        return trials if all(t.ok and t.program not in dismissed for t in trials) else []

    def step(self, name: str) -> Step | None:
        return next((step for step in reversed(self.all(Step)) if step.name == name), None)

    @property
    def versions(self) -> dict[str, Step]:
        """For each folder that has held the paper, the step that last wrote it."""
        return {step.output["folder"]: step for step in self.all(Step) if step.name == "writing"}

    def source_of(self, writing: Step) -> str:
        """The LaTeX that a writing step left."""
        return self.blob(writing.files[f"{writing.output['folder']}/paper.tex"]).decode()

    def output(self, kind: type[O]) -> O:
        step = self.step(kind.step)
        if not step:
            raise LookupError(f"the {kind.step} step has not finished")
        return kind.model_validate(step.output)

    def trial(self, purpose: Purpose, program: str, seed: int, repeat: int = 0) -> Trial | None:
        return self._trials.get((purpose, program, seed, repeat))

    def tree(self, digest: str) -> Tree:
        return Tree({name: self.blob(blob) for name, blob in self.trees[digest].items()})
