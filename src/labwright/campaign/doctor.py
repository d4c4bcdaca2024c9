"""Checks, before anything is spent, that all a campaign needs is there."""

from collections.abc import Callable, Iterator
from functools import partial

from labwright.agents.seats import agent_for, all_seats
from labwright.errors import InputError, MachineError, require_extra
from labwright.gateway.meter import has_price
from labwright.gateway.ping import ping
from labwright.gateway.route import key_variable, needs_key, route_of
from labwright.ledger.outputs import Check
from labwright.sandbox.base import Sandbox
from labwright.settings import Seat, Settings


def attempt(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name=name, passed=True, detail=check())
    except (InputError, MachineError) as error:
        return Check(name=name, passed=False, detail=str(error))


def no_tex(sandbox: Sandbox) -> str:
    docker = sandbox.name == "docker"
    remedy = "run `make image`" if docker else "install texlive-latex-recommended and lmodern"
    return f"No TeX: you will get paper.tex and the report but no PDF. For one, {remedy}."


def check_agents(settings: Settings, sandbox: Sandbox) -> Iterator[Check]:
    check = check_roles if settings.active_roles else check_tuner
    yield (roles := attempt("agent", partial(check, settings, sandbox)))
    seats = all_seats(settings) if roles.passed else []
    programs = list({(seat.agent, seat.command): seat for seat in seats}.values())
    if settings.dask:
        yield attempt("Dask workers", partial(check_cluster, settings, sandbox, programs))
    for seat in [] if settings.dask else programs:
        yield attempt(f"agent {seat.agent}", partial(agent_for(seat).check, sandbox))
    models = {(s.model, s.base_url, s.key_variable, s.price): s for s in seats if s.calls_model}
    for seat in models.values():
        yield attempt(f"model {seat.model}", partial(check_model, seat, settings))


def key_variables(settings: Settings) -> list[str]:
    """Those that must be set."""
    seats = all_seats(settings)
    return list({key_variable(seat) for seat in seats if seat.calls_model and needs_key(seat)})


def check_cluster(settings: Settings, sandbox: Sandbox, seats: list[Seat]) -> str:
    require_extra("distributed", "dask")
    from labwright.cluster.checkup import check_workers

    return check_workers(settings, sandbox.name, seats)


def check_tuner(settings: Settings, sandbox: Sandbox) -> str:
    named = {*settings.roles, *("referee" for _ in settings.referee)}
    unused = named - set(settings.active_roles)
    if any([settings.model, settings.command, unused, settings.worker, settings.direction]):
        problem = "it is the tuner, which would ignore the model, command, roles or direction"
        raise InputError.at("settings", "agent", problem, "add --set agent=NAME, such as api")
    if settings.ideas.wanted:
        problem = "it is the tuner, which makes and takes no pool of ideas"
        raise InputError.at("settings", "agent", problem, "add --set agent=NAME, such as api")
    return "the tuner, which needs no model"


def check_roles(settings: Settings, sandbox: Sandbox) -> str:
    if settings.agent == "tuner":
        check_tuner(settings, sandbox)
    if sandbox.name == "none":
        problem = "code that a model writes never runs without one"
        remedy = "install bubblewrap, or start Docker and run `make image`"
        raise InputError.at("settings", "sandbox", problem, remedy)
    if extra := [number for number in settings.worker if number > settings.worker_count]:
        problem = f"there are only {settings.worker_count} workers"
        raise InputError.at("settings", f"worker.{extra[0]}", problem, "raise `workers`")
    return ", ".join(dict.fromkeys(str(seat.agent) for seat in all_seats(settings)))


def check_model(seat: Seat, settings: Settings) -> str:
    route, limits = route_of(seat), settings.budget
    assert route
    if not (priced := has_price(route)) and limits.tokens is None:
        problem = f"the price of {route.model} is not known, so budget.usd cannot limit it"
        remedy = "set price.input and price.output (dollars a million tokens), or budget.tokens"
        raise InputError.at("settings", "model", problem, remedy)
    caps = [f"${limits.usd:g}"] * priced + [f"{limits.tokens} tokens"] * (limits.tokens is not None)
    return f"{ping(route)}; the campaign's cap is {' or '.join(caps)}"
