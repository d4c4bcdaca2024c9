"""How people's words reach the ledger's one writer: as files in the run folder's `inbox`."""

import threading
import time
import uuid
from pathlib import Path

from pydantic import ValidationError

from labwright.errors import InputError
from labwright.ledger.entries.people import Decision, Guidance
from labwright.ledger.store import Ledger

Letter = Decision | Guidance

COLLECTING = threading.Lock()


def new_id() -> str:
    """Sorts by time."""
    return f"{time.time_ns()}-{uuid.uuid4().hex[:6]}"


def post(folder: Path, letter: Letter) -> None:
    path = folder / "inbox" / f"{letter.id}.{letter.kind}"
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".partial")
    draft.write_text(letter.model_dump_json(), encoding="utf-8")
    draft.rename(path)


def letters(folder: Path, kind: type[Letter]) -> list[Path]:
    return sorted(folder.glob(f"inbox/[0-9]*.{kind.kind}"))


def collect(ledger: Ledger, kind: type[Letter]) -> None:
    with COLLECTING:
        for path in letters(ledger.path.parent, kind):
            try:
                letter = kind.model_validate_json(path.read_bytes())
            except ValidationError:
                remedy = "delete it, and use `labwright steer` or `labwright approve`"
                raise InputError.at(path, "", "Labwright did not write it", remedy) from None
            # A crash may have come between the ledger's write and the file's removal.
            if letter.id not in {getattr(known, "id", None) for known in ledger.record.all(kind)}:
                ledger.append(letter)
            path.unlink()
