"""Each kind of entry, by the name under which it is stored."""

from labwright.ledger.entries import campaign, people, pools, search, series, trials, turns, writing
from labwright.ledger.entries.base import Entry

# A subclass is known only once its module has been imported.
SUBJECTS = (campaign, people, pools, search, series, trials, turns, writing)
KINDS: dict[str, type[Entry]] = {entry.kind: entry for entry in Entry.__subclasses__()}
