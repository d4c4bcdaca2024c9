"""Putting a study into a new run folder's ledger, and getting it back."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from labwright import __version__
from labwright.campaign.series import Legacy
from labwright.errors import InputError
from labwright.ledger import glance
from labwright.ledger.entries.campaign import Setup, Start
from labwright.ledger.record import Record
from labwright.ledger.store import Ledger
from labwright.literature.pdfs import read_pdf
from labwright.study.data import find_data
from labwright.study.hashes import hash_data
from labwright.study.load import Study

UNBORN = ".unborn"


class InUseError(InputError):
    """Another command has the run folder."""


def freeze(
    study: Study, folder: Path, legacy: Legacy | None = None, setup: Setup | None = None
) -> None:
    """Makes a run folder whose ledger holds the study as it is now.

    The ledger appears whole, so after a crash the folder can either be resumed or be used anew.
    """
    check_unused(folder)
    for part in (study.folder / "program", study.folder / "data", *study.data.values()):
        if folder.resolve().is_relative_to(part):
            raise InputError.at(folder, "", f"it lies inside {part}", "name a folder elsewhere")
    start = start_of(study)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / glance.LOCK).touch()
    except OSError as error:
        raise InputError.at(folder, "", str(error.strerror), "name another folder") from None
    with locked(folder):
        check_unused(folder)
        shutil.rmtree(draft := folder / UNBORN, ignore_errors=True)
        draft.mkdir()
        with closing(Ledger(draft, write=True)) as ledger:
            ledger.append(start)
            inherited = legacy.programs if legacy else []
            own = [study.baseline, study.evaluator, study.original, *study.rivals.values()]
            for tree in filter(None, [*own, *inherited]):
                ledger.add_tree(tree)
            for entry in filter(None, [legacy.series if legacy else None, setup]):
                ledger.append(entry)
        (draft / glance.NAME).rename(folder / glance.NAME)
        draft.rmdir()


def check_unused(folder: Path) -> None:
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if names - {glance.LOCK, UNBORN} or (folder.exists() and not folder.is_dir()):
        again = ", or use `labwright resume`" if glance.NAME in names else ""
        raise InputError.at(folder, "", "it exists and is not empty", f"name a new folder{again}")


def start_of(study: Study) -> Start:
    return Start(
        id=uuid.uuid4().hex[:12],
        version=__version__,
        folder=str(study.folder),
        spec=study.spec,
        baseline=study.baseline.hash,
        evaluator=study.evaluator.hash,
        data=hash_data(study.data),
        requirements=study.requirements,
        references=study.references,
        papers=[read_pdf(path).model_dump() for path in study.papers],
        salt=study.salt,
        rivals={name: tree.hash for name, tree in study.rivals.items()},
        prompts=study.prompts,
        original=study.original.hash if study.original else None,
    )


def thaw(record: Record, folder: Path) -> Study:
    """The frozen study. Only its data comes from the folder."""
    start = record.start
    return Study(
        folder=folder,
        spec=start.spec,
        baseline=record.tree(start.baseline),
        evaluator=record.tree(start.evaluator),
        requirements=start.requirements,
        data=find_data(folder, start.spec.mounts) if start.data else {},
        references=start.references,
        papers=[],
        salt=start.salt,
        rivals={name: record.tree(program) for name, program in start.rivals.items()},
        prompts=start.prompts,
    )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            # `status` holds it for an instant when it looks.
            stack.enter_context(FileLock(folder / glance.LOCK, timeout=0.5))
        except Timeout:
            remedy = "wait for it to end, or stop it"
            raise InUseError.at(folder, "", "another command is using it", remedy) from None
        yield
