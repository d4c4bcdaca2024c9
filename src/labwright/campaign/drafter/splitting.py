"""Runs a drafted `data/split.py` in a sandbox, on the files that it names and no others."""

import ast
import io
import json
import tarfile
from contextlib import suppress
from pathlib import Path

from labwright.campaign.drafter.material import Material
from labwright.guest import splitter
from labwright.guest.workspace import MOUNT, inner_path, unpack
from labwright.sandbox.base import Sandbox
from labwright.study.data import SPLITS
from labwright.study.load import Study
from labwright.study.requirements import load_requirements
from labwright.study.spec import Metric, StudySpec, TrialLimits
from labwright.study.tree import Tree
from labwright.trials.alone import run_alone
from labwright.trials.outcome import Outcome

SPLIT = "data/split.py"
MOST_MB = 1024
# The folders and their archive are on its disk together.
LIMITS = TrialLimits(seconds=600, memory_mb=8192, disk_mb=2 * MOST_MB)
SPEC = StudySpec(title="-", question="-", metric=Metric(name="done", goal="max"), limits=LIMITS)
MOST_SOURCES = 20
PRINTED = 2000


def sources_of(script: bytes, material: Material) -> dict[str, Path]:
    names = None
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.parse(script).body:
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "SOURCES":
                names = ast.literal_eval(node.value)
    if not isinstance(names, list | tuple) or len(names) > MOST_SOURCES:
        form = f"a plain list of up to {MOST_SOURCES} files or folders"
        raise ValueError(f"{SPLIT} must be valid Python, and set SOURCES to {form}")
    found = {str(name): material.locate(name) for name in names}
    inner = {n for n, path in found.items() if set(path.parents).intersection(found.values())}
    return {inner_path(name): path for name, path in found.items() if name not in inner}


class Splitter:
    def __init__(self, folder: Path, sources: dict[str, Path], sandbox: Sandbox, seed: int):
        self.folder = folder
        self.sources = sources
        self.sandbox = sandbox
        self.seed = seed

    def split(self) -> str:
        """Fills the study's data folder, and gives what the script printed."""
        outcome = self._run(list(self.sources.values()))
        printed = outcome.logs.get("evaluator", "")[-PRINTED:]
        if outcome.status != "ok":
            reason = str(outcome.reason).replace("the evaluator", SPLIT)
            raise ValueError(f"{SPLIT} failed: {reason}\n{printed}")
        extract(outcome.saved.get(splitter.ARCHIVE, b""), self.folder / "data")
        return printed

    def check_needs_sources(self) -> None:
        if self.sources and self._run([]).status == "ok":
            raise ValueError(
                f"{SPLIT} ran to its end with its sources taken away. It must fail then, and "
                "never put made-up data in their place"
            )

    def _run(self, paths: list[Path]) -> Outcome:
        files = {
            "evaluate.py": Path(splitter.__file__).read_bytes(),
            "split.py": (self.folder / SPLIT).read_bytes(),
            "sources.json": json.dumps(list(self.sources)).encode(),
        }
        study = Study(
            folder=self.folder,
            spec=SPEC,
            baseline=Tree({"main.py": b""}),
            evaluator=Tree(files),
            requirements=load_requirements(self.folder),
            data={f"{MOUNT}{number}": path for number, path in enumerate(paths)},
            references="",
            papers=[],
            rivals={},
            prompts={},
            salt="",
        )
        return run_alone(study, self.sandbox, study.baseline, self.seed)


def extract(content: bytes, data: Path) -> None:
    """The archive comes from a sandbox, so only its plain files are taken."""
    try:
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            for member in (m for m in archive if m.isfile() and not m.issparse()):
                name, file = inner_path(member.name), archive.extractfile(member)
                if name.partition("/")[0] not in SPLITS or "/" not in name or not file:
                    raise ValueError(f"{SPLIT} wrote {name}, outside out/{', out/'.join(SPLITS)}")
                unpack({name: file.read()}, data)
    except (tarfile.TarError, FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        raise ValueError(f"what {SPLIT} wrote cannot be read: {error}") from None
