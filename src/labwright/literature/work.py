"""One published work, as a service, a bibliography or a PDF describes it."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    field_validator,
    model_validator,
)

from labwright.literature.identifiers import find_arxiv, find_doi
from labwright.literature.text import one_line

MAX_ABSTRACT = 4000
OTHERS = "others"
Line = Annotated[
    str, BeforeValidator(lambda v: one_line(v) if isinstance(v, str) else "" if v is None else v)
]


class Work(BaseModel):
    """All text is plain and on one line. Others wrote it, so escape it wherever it goes."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    title: Line
    authors: tuple[Line, ...] = ()
    """Given names first. A list that was cut short ends with `others`."""
    year: int | None = None
    venue: Line = ""
    volume: Line = ""
    pages: Line = ""
    doi: str | None = None
    arxiv: str | None = None
    url: Line = ""
    abstract: Annotated[Line, AfterValidator(lambda text: text[:MAX_ABSTRACT])] = ""
    citations: int | None = None
    keywords: tuple[Line, ...] = ()
    """From OpenAlex or a bibliography. The other services give only whole fields of study."""
    source: str = ""
    """A service's name, `bib` or `pdf`."""

    @model_validator(mode="before")
    @classmethod
    def read_arxivs_doi(cls, values: Any) -> Any:
        if isinstance(values, dict) and not values.get("arxiv"):
            return values | {"arxiv": find_arxiv(str(values.get("doi")))}
        return values

    @field_validator("doi")
    @classmethod
    def bare_doi(cls, text: str | None) -> str | None:
        return find_doi(text) if text else None

    @field_validator("arxiv")
    @classmethod
    def bare_arxiv(cls, text: str | None) -> str | None:
        return find_arxiv(f"arxiv:{text}") if text else None
