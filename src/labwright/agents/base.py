"""The one interface of all agents."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from labwright.agents.serving import CallModel, RunTrial
from labwright.gateway.route import Route
from labwright.sandbox.base import Job, Sandbox
from labwright.study.tree import Files

MAX_TOKENS = 16_000


@dataclass
class Assignment:
    """One turn's work, and all that the agent may use for it."""

    key: str
    prompt: str
    files: Files
    sandbox: Sandbox
    job: Job
    """The sandbox's mounts and limits."""
    route: Route | None
    call_model: CallModel | None
    run_trial: RunTrial
    """Scores a workspace, and says in words what came of it."""
    run_folder: Path
    on_stop: Callable[[Callable[[], object]], None]
    """Registers what ends the agent at once."""
    needs_tools: bool = True
    """If not, the prompt holds all that the answer needs."""


@dataclass(frozen=True)
class Reply:
    files: Files | str
    """The workspace as the agent left it, or what is wrong with it. Untrusted."""
    message: str = ""
    transcript: str = ""
    error: str | None = None
    """How the agent itself failed, if it did."""


class Agent(Protocol):
    def check(self, sandbox: Sandbox) -> str:
        """What was found. Raises InputError if the agent cannot work."""

    def take_turn(self, assignment: Assignment) -> Reply: ...
