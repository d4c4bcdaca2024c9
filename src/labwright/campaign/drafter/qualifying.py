"""The harness's answer to a draft: it is laid out, split, and put through a campaign's drafting."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from labwright.campaign.begin import new_campaign
from labwright.campaign.checks import checked_study
from labwright.campaign.drafter import attempt, provenance
from labwright.campaign.drafter.material import Material
from labwright.campaign.drafter.splitting import SPLIT, Splitter, sources_of
from labwright.campaign.drafting import qualify
from labwright.campaign.team.panel import Panel
from labwright.errors import InputError
from labwright.facts.reproduction import Reproduction, reproduction
from labwright.hashing import derive_seed
from labwright.ledger.entries.trials import Trial
from labwright.study.data import SPLITS, data_files
from labwright.study.load import Study
from labwright.study.spec import Published
from labwright.study.tree import Tree
from labwright.trials.alone import run_alone

TRIES = 6
FILES_SHOWN = 6


class FlawError(Exception):
    """What is wrong with a draft, in words for its drafter."""


@dataclass(frozen=True)
class Measured:
    mean: float
    noise: float
    detectable: float | None
    warning: str | None
    calls: list[str]
    seconds: float
    splits: str
    reproduction: Reproduction | None


class Qualifier:
    def __init__(self, panel: Panel, material: Material):
        self.material = material
        self.sandbox = panel.sandbox
        self.settings = panel.settings
        self.folder = panel.ledger.folder / "attempt"
        self.tries = TRIES

    def try_out(self, tree: Tree) -> str:
        """One trial, for a drafter that is still at work."""
        if not self.tries:
            return "This turn has no try left. Give your answer, and the harness will check it."
        self.tries -= 1
        try:
            with self._blaming():
                study, _, printed = self._make(tree)
                outcome = run_alone(study, self.sandbox, study.baseline)
        except FlawError as flaw:
            return f"{flaw}\nTries left: {self.tries}"
        result = f"{outcome.status} in {outcome.seconds:.2g} s: {outcome.reason or outcome.metrics}"
        logs = [f"The {side} printed:\n{text[-2000:]}" for side, text in outcome.logs.items()]
        lines = [printed and f"{SPLIT} printed:\n{printed}", splits_of(study), result, *logs]
        return "\n".join(filter(None, [*lines, f"Tries left: {self.tries}"]))

    def qualify(self, tree: Tree, paper: Published | None) -> Measured:
        with self._blaming():
            study, splitter, _ = self._make(tree)
            if splitter:
                splitter.check_needs_sources()
            if splitter and splitter.sources:
                provenance.check_values(study, splitter.sources.values())
            measured = self._measure(study, paper)
            if "final" in study.data:
                provenance.check_needs_data(study, self.sandbox)
            return measured

    def _make(self, tree: Tree) -> tuple[Study, Splitter | None, str]:
        shutil.rmtree(self.folder, ignore_errors=True)
        spec = attempt.lay_out(tree, self.material, self.settings.agents.packages, self.folder)
        sources = sources_of(tree.files[SPLIT], self.material) if SPLIT in tree.files else {}
        attempt.check_hidden(tree, spec, sources)
        seed = derive_seed("split", self.settings.seed)
        splitter = (
            Splitter(self.folder, sources, self.sandbox, seed) if SPLIT in tree.files else None
        )
        printed = splitter.split() if splitter else ""
        study = checked_study(self.folder)
        if sources and "final" not in study.data:
            raise ValueError(f"{SPLIT} must put test items in both out/search and out/final")
        self._check_data_used([*sources.values(), *map(Path, spec.mounts.values())])
        check_names(study)
        return study, splitter, printed

    def _check_data_used(self, used: list[Path]) -> None:
        for name, root in self.material.roots.items():
            if name.startswith("data") and not any(path.is_relative_to(root) for path in used):
                raise ValueError(f"the study must use {name}: list it in SOURCES, in {SPLIT}")

    def _measure(self, study: Study, paper: Published | None) -> Measured:
        settings = self.settings.changed({"agent": "tuner", "dask": None}, "settings")
        with (
            TemporaryDirectory() as scratch,
            new_campaign(study, Path(scratch, "run"), settings) as campaign,
        ):
            done = qualify(campaign)
            trials = campaign.record.at(Trial, done.output.trials)
            found = reproduction(campaign.record, trials, paper)
        if done.output.weaknesses:
            raise ValueError(done.output.weaknesses[0])
        return Measured(
            mean=done.metrics["baseline_mean"] or 0,
            noise=done.metrics["baseline_noise"] or 0,
            detectable=done.output.detectable,
            warning=done.output.warning,
            calls=trials[0].calls,
            seconds=done.output.trial_seconds,
            splits=splits_of(study),
            reproduction=found,
        )

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, InputError) as error:
            # The advice to run a command is for a person.
            text = str(error).replace(f"{self.folder}/", "")
            raise FlawError(text.partition(", and check with `labwright")[0]) from None


def check_names(study: Study) -> None:
    """No trial may try the final split, so it must look like the one that was tried."""
    if "final" not in study.data:
        return
    search, final = ({path.name for path in study.data[s].iterdir()} for s in ("search", "final"))
    if len(search) <= FILES_SHOWN and search != final:
        raise ValueError("out/search and out/final must hold files of the same names")


def splits_of(study: Study) -> str:
    lines = []
    for split in (name for name in SPLITS if name in study.data):
        files = data_files(study.data[split])
        shown = (f"{path.name} ({path.stat().st_size:,} bytes)" for path in files[:FILES_SHOWN])
        more = f", and {len(files) - FILES_SHOWN:,} more" * (len(files) > FILES_SHOWN)
        lines.append(f"data/{split}: {', '.join(shown)}{more}")
    return "\n".join(lines)
