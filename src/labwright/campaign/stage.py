"""What every step has in common: its key, the test of whether it is done, and its record."""

import itertools
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic

from labwright import __version__
from labwright.campaign.campaign import Campaign
from labwright.facts.summary import cost_usd
from labwright.hashing import hash_values
from labwright.ledger.entries.campaign import Rerun, Step
from labwright.ledger.files import differences, roots
from labwright.ledger.outputs import Output
from labwright.ledger.record import O
from labwright.sandbox.process import OutageError
from labwright.study.tree import Tree

STAGED = ".staged"
PAUSE_SECONDS = 2


@dataclass(frozen=True)
class Done(Generic[O]):
    output: O
    summary: str
    metrics: dict[str, float | None]
    files: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Stage(Generic[O]):
    """A step, with all that it depends on besides the outputs that are passed to it."""

    output: type[O]
    logic: Callable[..., Done[O]]
    depends_on: Callable[[Campaign], object] = lambda campaign: None

    @property
    def name(self) -> str:
        return self.output.step

    def key(self, campaign: Campaign, *inputs: Output) -> str:
        record = campaign.record
        reruns = sum(rerun.step == self.name for rerun in record.all(Rerun))
        earlier = [step.key for each in inputs if (step := record.step(each.step))]
        values = [each.model_dump_json() for each in inputs]
        own = repr(self.depends_on(campaign))
        return hash_values(record.start.id, __version__, self.name, reruns, own, earlier, values)

    def is_done(self, campaign: Campaign, *inputs: Output) -> bool:
        """The ledger decides, and the step's files must still be as it wrote them."""
        step = campaign.record.step(self.name)
        current = step and step.key == self.key(campaign, *inputs)
        return bool(step and current and not differences(campaign.folder, step.files))

    def run(self, campaign: Campaign, *inputs: Output) -> O:
        if self.is_done(campaign, *inputs):
            return campaign.record.output(self.output)
        campaign.step, campaign.step_began = self.name, time.monotonic()
        done = self._work(campaign, inputs)
        files = Tree(done.files)
        step = Step(
            name=self.name,
            key=self.key(campaign, *inputs),
            output=done.output.model_dump(mode="json"),
            metrics={name: value for name, value in done.metrics.items() if value is not None},
            files=files.hashes,
            summary=done.summary,
            cost_usd=cost_usd(campaign.record) - sum(s.cost_usd for s in campaign.record.all(Step)),
            seconds=round(time.monotonic() - campaign.step_began, 3),
        )
        with publishing(campaign.folder, files):
            step = campaign.ledger.append(step, *done.files.values())
        for listener in campaign.listeners:
            listener(step)
        return done.output

    def _work(self, campaign: Campaign, inputs: tuple[Output, ...]) -> Done[O]:
        """A short outage is waited out. The step then goes on from its last trial or turn."""
        while True:
            try:
                return self.logic(campaign, *inputs)
            except BaseException as error:
                campaign.stop_trials()
                if not (isinstance(error, OutageError) and error.is_short):
                    raise
            time.sleep(PAUSE_SECONDS)


@contextmanager
def publishing(folder: Path, files: Tree) -> Iterator[None]:
    """Around a step's row. What its files replace, which a person may have edited, is kept.

    The old files go before the row and the new come after it, whole. So a crash can leave them
    missing, and the step is done again, but never leaves what looks like a person's edit.
    """
    staged, changed = folder / STAGED, roots(differences(folder, files.hashes))
    shutil.rmtree(staged, ignore_errors=True)
    try:
        files.write(staged)
        for root in changed:
            if (folder / root).exists():
                (folder / root).rename(free_place(folder / "earlier", root))
        yield
        for root in changed:
            (staged / root).rename(folder / root)
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def free_place(folder: Path, name: str) -> Path:
    folder.mkdir(exist_ok=True)
    places = (folder / f"{number}-{name}" for number in itertools.count(1))
    return next(place for place in places if not place.exists())
