"""Which agent and model take each role, for each worker."""

from labwright.agents.base import Agent
from labwright.agents.claude import Claude
from labwright.agents.codex import Codex
from labwright.agents.command import CommandAgent
from labwright.agents.manual import Manual
from labwright.agents.opencode import OpenCode
from labwright.agents.pi import Pi
from labwright.errors import InputError
from labwright.settings import Role, Seat, Settings

PROGRAMS = {
    "claude": Claude,
    "codex": Codex,
    "opencode": OpenCode,
    "pi": Pi,
    "command": CommandAgent,
}
SPEAKS_ONLY = {"claude": "anthropic", "codex": "openai"}
PAIR = ("idea", "execution")


def seat_for(settings: Settings, role: Role, worker: int | None = None) -> Seat:
    """The campaign's choice, then the role's, then the worker's or the referee's."""
    if settings.agent == "tuner":  # Then only the paper has agents.
        seat = settings.roles.get("writing") or Seat()
    else:
        seat = Seat.model_validate(settings.model_dump(include=set(Seat.model_fields)))
    numbered = settings.worker if role in PAIR else settings.referee if role == "referee" else {}
    own = numbered.get(worker or 0)
    for change in filter(None, [settings.roles.get(role), own]):
        seat = override(seat, change)
    check_seat(seat)
    return seat


def override(seat: Seat, change: Seat) -> Seat:
    """What belonged to the replaced agent, model or provider does not carry over."""
    dropped = {"command"} if change.agent not in (None, seat.agent) else set()
    if change.model and change.model != seat.model:
        dropped.add("price")
        if seat.model and change.model.partition(":")[0] != seat.model.partition(":")[0]:
            dropped |= {"base_url", "key_variable"}
    kept = seat.model_dump(exclude=dropped)
    return Seat.model_validate(kept | change.model_dump(exclude_defaults=True))


def all_seats(settings: Settings) -> list[Seat]:
    workers = [*range(1, settings.worker_count + 1), *settings.referees]
    seats = [seat_for(settings, role, n) for role in settings.active_roles for n in workers]
    return list(dict.fromkeys(seats))


def check_seat(seat: Seat) -> None:
    if seat.agent == "command" and not seat.command:
        remedy = "add --set command='python my_agent.py'"
        raise InputError.at("settings", "command", "the command agent has none", remedy)
    provider = SPEAKS_ONLY.get(str(seat.agent))
    if seat.agent not in ("command", "manual") and not seat.model:
        remedy = f"add --set model={provider or 'anthropic'}:NAME"
        raise InputError.at("settings", "model", f"the agent {seat.agent} needs one", remedy)
    if provider and not str(seat.model).startswith(f"{provider}:"):
        problem = f"{seat.agent} cannot speak to {seat.model}"
        remedy = f"use {provider}:NAME, or the agent api, opencode or pi"
        raise InputError.at("settings", "model", problem, remedy)


def agent_for(seat: Seat) -> Agent:
    if seat.agent == "api":
        from labwright.agents.api import Api  # Slow to import.

        return Api()
    return Manual() if seat.agent == "manual" else PROGRAMS[str(seat.agent)](seat)
