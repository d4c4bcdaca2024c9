"""A screened campaign becomes a supervised one, with all that it has tried."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from labwright.campaign.begin import continued_campaign
from labwright.campaign.campaign import Campaign
from labwright.campaign.gates import plain_words
from labwright.configure import find_config, load_settings
from labwright.errors import InputError
from labwright.inputs import read_mapping
from labwright.ledger import inbox
from labwright.ledger.entries.campaign import Rerun
from labwright.ledger.entries.people import Decision
from labwright.settings import Settings


@contextmanager
def promoted_campaign(folder: Path, assignments: list[str], by: str) -> Iterator[Campaign]:
    """To promote a study is to approve it."""

    def configure(settings: Settings) -> Settings:
        if settings.autonomy != "screen":
            remedy = "use `labwright resume`, with --set autonomy=supervised if you want that"
            raise InputError.at(folder, "", "it is not a screened campaign", remedy)
        return load_settings("supervised", assignments, without_economies(settings))

    name = plain_words(by, "--by")
    with continued_campaign(folder, configure, Rerun(step="exploration")) as campaign:
        subject = campaign.record.start.id
        campaign.ledger.append(
            Decision(id=inbox.new_id(), by=name, gate="promotion", subject=subject, approved=True)
        )
        yield campaign


def without_economies(settings: Settings) -> Settings:
    """What the screen's preset lowered goes back to its default. The user's own choices stay."""
    usual, now = Settings().model_dump(), settings.model_dump()
    changes = {
        f"{group}.{key}": usual[group][key]
        for group, keys in read_mapping(find_config("screen")).items()
        if isinstance(keys, dict)
        for key, cheap in keys.items()
        if now[group][key] == cheap
    }
    return settings.changed(changes, "the screen preset")
