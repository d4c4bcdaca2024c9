"""A campaign's settings, with their defaults and limits."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, field_validator

from labwright.inputs import Input, KeyVariable, WholePath, validate
from labwright.sources import LiteratureSettings

AgentName = Literal["claude", "codex", "opencode", "pi", "api", "command", "manual"]
Role = Literal[
    "drafting",
    "judge",
    "idea",
    "assessor",
    "execution",
    "check",
    "inspection",
    "ablation",
    "analysis",
    "writing",
    "audit",
    "referee",
    "sceptic",
    "editor",
    "scorer",
]
PAPER_ROLES: tuple[Role, ...] = ("writing", "audit", "referee", "sceptic", "editor", "scorer")
Skill = Literal["equations", "experiments", "weaknesses", "critique"]
USUAL_SKILLS: list[Skill] = ["equations", "experiments", "critique"]
MAX_REFEREES = 5
BY_COMMAS = BeforeValidator(lambda v: list(filter(None, v.split(","))) if isinstance(v, str) else v)
Words = Annotated[list[str], BY_COMMAS]


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Budget(Input):
    trials: int = Field(default=60, ge=0, le=1_000_000)
    """Search trials. The control arm's come on top."""
    total: int | None = Field(default=None, ge=1)
    """Trials in all steps together. The final evaluation's are reserved first."""
    hours: float | None = Field(default=None, gt=0)
    """Time for all steps. The final evaluation's share is reserved first."""
    usd: float = Field(default=10, ge=0)
    """Money for models. The tuner spends none."""
    series_usd: float | None = Field(default=None, ge=0)
    """Money for all the campaigns of a series together. Else as it was before, or 100."""
    tokens: int | None = Field(default=None, ge=0)
    """Input and output tokens for models."""
    reserve: float = Field(default=0.4, ge=0, lt=1)
    """The share of money and tokens that exploration leaves: half for paper and review."""
    ideas: int | None = Field(default=None, ge=0)
    """The most ideas that agents may try."""


class Price(Input):
    input: float | None = Field(default=None, ge=0)
    """Dollars for a million input tokens."""
    output: float | None = Field(default=None, ge=0)
    """Dollars for a million output tokens."""

    @property
    def free(self) -> bool:
        return self.input == self.output == 0


class Connection(Input):
    model: str | None = None
    """`anthropic:NAME` or `openai:NAME`."""
    base_url: str | None = None
    """A compatible server, instead of the provider's own."""
    key_variable: KeyVariable | None = None
    """The environment variable that holds the key, if not the provider's usual one."""
    price: Price = Price()
    command: str | None = None
    """The `command` agent's command line, or where another agent's program is."""

    @field_validator("model")
    @classmethod
    def check_model(cls, model: str | None) -> str | None:
        provider, _, name = (model or "").partition(":")
        if model and (provider not in ("anthropic", "openai") or not name):
            remedy = "write anthropic:NAME or openai:NAME, and set base_url for a compatible server"
            raise ValueError(f"{model} names no provider that Labwright knows; {remedy}")
        return model

    @field_validator("base_url")
    @classmethod
    def check_url(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        # Settings are stored, so they must have no place for a secret.
        if url and (parts.scheme not in ("http", "https") or "@" in parts.netloc or parts.query):
            remedy = "write it as http://HOST:PORT/v1, and keep the key in an environment variable"
            raise ValueError(f"it is not a plain web address; {remedy}")
        return url


class Seat(Connection):
    """Who takes a role, where that differs from the campaign's agent and model."""

    agent: AgentName | None = None

    @property
    def calls_model(self) -> bool:
        return bool(self.model) and self.agent != "manual"


class Agents(Input):
    cycle: Literal["full", "lean"] = "full"
    """`lean` asks for an idea and its edit at once, and checks only what beats its parent."""
    tries: int = Field(default=2, ge=0, le=100)
    """Trials that an execution agent may ask for while it works on one idea."""
    repairs: int = Field(default=4, ge=0, le=20)
    """Further turns after a program fails or is refused."""
    retries: int = Field(default=2, ge=0, le=10)
    """Further turns after a malformed answer."""
    restart: int = Field(default=3, ge=1)
    """Ideas after which a worker starts afresh."""
    lineages: int = Field(default=3, ge=1)
    """Lines of descent that are kept going."""
    tuning: int = Field(default=5, ge=0)
    """Trials for the knobs that an agent declares."""
    baselines: int = Field(default=2, ge=0, le=10)
    """Competing baselines that the ablation agent may propose."""
    packages: Words = Field(default=[])
    """Packages that agents may add, by name, or `*` for any."""
    minutes: float = Field(default=30, gt=0)
    """Time for one turn."""
    calls: int = Field(default=100, ge=1)
    """Model calls in one turn."""


class GatewaySettings(Input):
    patience: float = Field(default=600, ge=0)
    """Seconds for which one call waits out rate limits and outages."""
    stall: float = Field(default=300, gt=0)
    """Seconds of silence after which a call is given up."""
    web: bool = False
    """Whether the provider's own tools, such as web search, are allowed."""


class Drafting(Input):
    seeds: int = Field(default=5, ge=2, le=1000)
    """Seeds on which the baseline's noise is measured."""
    repeats: int = Field(default=2, ge=1, le=100)
    """Further trials on its first seed, for the noise that no seed explains."""
    rounds: int = Field(default=4, ge=0, le=20)
    """How often a drafted study that fails, or misses the question, is sent back."""


class Ideation(Input):
    pool: int = Field(default=0, ge=0, le=30)
    """Ideas in a first pool. With none, a campaign's agents propose one idea a cycle."""
    generations: int = Field(default=1, ge=0, le=10)
    """How often the chosen ideas are varied, assessed and chosen among again."""
    variants: int = Field(default=2, ge=1, le=5)
    """Variants of each chosen idea, in each generation."""
    top: int = Field(default=3, ge=1, le=10)
    """Ideas that are chosen in each generation, and written up after the last."""
    components: int = Field(default=3, ge=1, le=6)
    """The most components in an idea's methodology. Each takes a cycle."""
    deviations: float = Field(default=1, ge=0)
    """The gain that keeps a component, in deviations of the difference between two trials."""
    embedder: str | None = None
    """The gate's model: a Hugging Face repository, a folder or `none`. Else all-MiniLM-L6-v2."""
    source: WholePath | None = None
    """An ideas.json from `labwright ideas`, or its folder, to take instead of a new pool."""

    @property
    def wanted(self) -> bool:
        return bool(self.pool or self.source)


class Control(Input):
    share: float = Field(default=1.0, ge=0, le=1)
    """The control arm's trials, as a share of the search's."""


class Ablation(Input):
    max: int = Field(default=6, ge=0, le=100)
    """The most changes to revert, largest first."""
    seeds: int = Field(default=2, ge=1, le=1000)
    """Search trials for each reverted change."""


class Final(Input):
    seeds: int | None = Field(default=None, ge=2, le=10_000)
    """Final seeds. Planned from the measured noise unless given."""
    max_seeds: int = Field(default=30, ge=2, le=10_000)
    """The most seeds that the plan may ask for."""


class Replay(Input):
    trials: int = Field(default=3, ge=1, le=100)
    """Search trials to run again before the audit."""
    repeats: int = Field(default=5, ge=2, le=100)
    """How often, for one whose score does not repeat exactly."""


class Paper(Input):
    author: str = Field(default="", max_length=300)
    """Printed under the title."""
    writer: Literal["agent", "template"] = "agent"
    """Who writes the text. With no agent to take the role, it is the template."""
    template: WholePath | None = None
    """A venue's LaTeX template: its main file, or its folder."""
    pages: int | None = Field(default=None, ge=1)
    """The most pages of main text."""
    rounds: int = Field(default=3, ge=0, le=10)
    """Rounds in which the writer answers the audit."""
    followups: int = Field(default=2, ge=0, le=20)
    """Experiments that the audit agent may have run, on search data. So may the sceptic."""


class Reviewing(Input):
    referees: int = Field(default=2, ge=0, le=MAX_REFEREES)
    """Agents that each write a report. With none, the review is only what code can check."""
    skills: Annotated[list[Skill], BY_COMMAS] = Field(default=USUAL_SKILLS)
    """What else is done. `weaknesses` reads section by section, and takes several turns."""
    revise: bool = True
    """Whether a campaign's writer answers the review and revises the paper, once."""
    scores: bool = True
    """Whether a model scores each stage of a campaign."""


class Plan(Input):
    """What a campaign does, and how much of it."""

    autonomy: Literal["unattended", "screen", "supervised"] = "unattended"
    """`screen` stops after the search. `supervised` waits for a person at three gates."""
    direction: str | None = Field(default=None, max_length=2000)
    """Where agents should look for ideas."""
    seed: int = Field(default=0, ge=0)
    """Decides every seed of the campaign."""
    workers: int | None = Field(default=None, ge=1, le=256)
    """Trials, or pairs of agents, that work at once. Else the cores, up to 8."""
    probes: Literal["all", "few"] = "all"
    """`few` saves the trials that attack the study, and most of those that test a leader."""
    budget: Budget = Budget()
    drafting: Drafting = Drafting()
    ideas: Ideation = Ideation()
    control: Control = Control()
    ablation: Ablation = Ablation()
    final: Final = Final()
    replay: Replay = Replay()
    paper: Paper = Paper()
    review: Reviewing = Reviewing()

    @property
    def worker_count(self) -> int:
        return self.workers or min(usable_cores(), 8)


class AgentSettings(Connection):
    """Who proposes."""

    agent: Literal["tuner", AgentName] = "tuner"
    """What proposes new programs."""
    roles: dict[Role, Seat] = Field(default={})
    """Another agent or model for a role."""
    worker: dict[Annotated[int, Field(ge=1)], Seat] = Field(default={})
    """Another agent or model for one worker's pair, by its number."""
    referee: dict[Annotated[int, Field(ge=1, le=MAX_REFEREES)], Seat] = Field(default={})
    """Another agent or model for one referee, by its number."""
    agents: Agents = Agents()
    gateway: GatewaySettings = GatewaySettings()


class SandboxSettings(Input):
    """Where trials and turns run."""

    sandbox: Literal["auto", "bubblewrap", "docker", "none"] = "auto"
    """`auto` takes the first of the others that works."""
    image: str = "labwright-sandbox"
    """The Docker sandbox's image."""
    dask: str | None = None
    """A Dask scheduler's address, such as tcp://HOST:8786. Else all runs on this machine."""


class Settings(Plan, AgentSettings, SandboxSettings):
    literature: LiteratureSettings = LiteratureSettings()

    @property
    def has_writer(self) -> bool:
        seat = self.roles.get("writing")
        return self.paper.writer == "agent" and bool(self.agent != "tuner" or (seat and seat.agent))

    @property
    def referees(self) -> range:
        """Their numbers. One that has a seat of its own is among them, unless there are none."""
        count = self.review.referees and max([self.review.referees, *self.referee])
        return range(1, count + 1)

    @property
    def has_referees(self) -> bool:
        """In a campaign. The template's paper costs nothing, and nor does its review."""
        return self.has_writer and bool(self.referees)

    @property
    def active_roles(self) -> list[Role]:
        roles = [
            role for role in get_args(Role) if role not in PAPER_ROLES and self.agent != "tuner"
        ]
        return roles + list(PAPER_ROLES) * self.has_writer

    def changed(self, changes: dict[str, Any], source: Path | str) -> "Settings":
        return validate(Settings, merge(self.model_dump(mode="json"), changes), source)


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for dotted, change in changes.items():
        key, _, rest = str(dotted).partition(".")
        value = {rest: change} if rest else change
        inner = merged.get(key) if isinstance(merged.get(key), dict) else {}
        merged[key] = merge(inner or {}, value) if isinstance(value, dict) else value
    return merged
