"""Each pool, draft and campaign has a ledger of its own. One cap covers them all."""

from contextlib import closing
from pathlib import Path

from labwright.campaign.freezing import locked
from labwright.gateway.purse import Purse, charge_abandoned
from labwright.ledger.entries.turns import Call
from labwright.ledger.glance import NAME
from labwright.ledger.record import Record
from labwright.ledger.store import Ledger

POOLS = "tasks/*/ideas"
WORK = ("study/.draft", "run")
EVERY = (POOLS, *(f"tasks/*/experiment-*/{place}" for place in WORK))


class Branch(Purse):
    """Pays into its own ledger, out of the benchmark's money."""

    def __init__(self, ledger: Ledger, whole: Purse):
        super().__init__(ledger, whole.budget)
        self.whole = whole

    def pay(self, call: Call) -> None:
        self.whole.count(call)
        super().pay(call)

    def empty(self, share: float, free: bool) -> str | None:
        """Whatever the share, so that a pool near the cap stops, and does not make do with less."""
        return self.whole.empty(1, free)


def records_in(folder: Path, *places: str) -> list[Record]:
    """In the order of `places`, with the calls that a crash left in flight."""
    found = []
    for path in [path for place in places for path in sorted(folder.glob(f"{place}/{NAME}"))]:
        with locked(path.parent), closing(Ledger(path.parent, write=True)) as ledger:
            charge_abandoned(ledger)
            found.append(ledger.record)
    return found


def calls_in(folder: Path, *places: str) -> list[Call]:
    return [call for record in records_in(folder, *places) for call in record.all(Call)]
