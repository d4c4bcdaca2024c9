"""What every entry has."""

from typing import ClassVar

from pydantic import BaseModel, ConfigDict

FORMAT = 1


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True)
    kind: ClassVar[str]
    # Columns of the row, set when it is written or read.
    seq: int = 0
    time: float = 0
