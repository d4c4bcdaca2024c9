"""Which literature services may be asked, and how."""

from typing import Literal

from pydantic import Field, HttpUrl, field_validator

from labwright.inputs import Input, KeyVariable

SourceName = Literal["crossref", "openalex", "semantic_scholar", "arxiv"]


class LiteratureSettings(Input):
    sources: list[SourceName] = Field(default=[])
    """The services to ask: crossref, openalex, semantic_scholar, arxiv. None unless named."""
    contact: str | None = None
    """An email address, sent to each service so that it can reach you."""
    crossref_key_variable: KeyVariable = "CROSSREF_API_KEY"
    """The environment variable that holds a Crossref Metadata Plus key, if you have one."""
    openalex_key_variable: KeyVariable = "OPENALEX_API_KEY"
    """The environment variable that holds an OpenAlex key."""
    semantic_scholar_key_variable: KeyVariable = "S2_API_KEY"
    """The environment variable that holds a Semantic Scholar key."""
    patience: float = Field(default=120, gt=0, le=86_400)
    """Seconds that one whole search, or one batch of references, may take."""
    urls: dict[SourceName, str] = Field(default={})
    """A mirror's address, instead of a service's own."""

    @field_validator("sources", mode="before")
    @classmethod
    def split_sources(cls, names: object) -> object:
        return names.replace(",", " ").split() if isinstance(names, str) else names

    @field_validator("contact")
    @classmethod
    def check_contact(cls, email: str | None) -> str | None:
        # It goes into a header.
        if email and not (email.count("@") == 1 and all("!" <= char <= "~" for char in email)):
            raise ValueError("it is not an email address; write it as name@example.org")
        return email or None

    @field_validator("urls")
    @classmethod
    def check_urls(cls, urls: dict[SourceName, str]) -> dict[SourceName, str]:
        for name, text in urls.items():
            url = HttpUrl(text)
            # Settings are stored, so they must have no place for a secret.
            if url.username or url.password or url.query or url.fragment:
                remedy = "write it as https://HOST/PATH, and keep a key in an environment variable"
                raise ValueError(f"{name} has no plain web address; {remedy}")
        return urls

    def key_variable(self, source: SourceName) -> str:
        variables = {
            "crossref": self.crossref_key_variable,
            "openalex": self.openalex_key_variable,
            "semantic_scholar": self.semantic_scholar_key_variable,
        }
        return variables.get(source, "")
