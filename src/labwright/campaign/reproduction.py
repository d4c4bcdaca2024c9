"""Nothing is built on a baseline that does not give the score of its paper."""

from pathlib import Path

from labwright.errors import InputError
from labwright.facts.reproduction import reproduction
from labwright.ledger.entries.trials import Trial
from labwright.ledger.record import Record


def check_reproduced(record: Record, trials: list[Trial]) -> None:
    found = reproduction(record, trials, record.spec.paper)
    if found and not found.holds:
        remedy = (
            "correct the program or the protocol. If you accept the gap, give its cause in "
            "paper.differences and raise paper.tolerance: the paper prints both scores"
        )
        where = Path(record.start.folder, "study.yaml")
        raise InputError.at(where, "paper.score", found.sentence, remedy)
