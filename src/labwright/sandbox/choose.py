"""Picks the sandbox that the settings ask for."""

import logging

from labwright.errors import InputError, MachineError
from labwright.sandbox.base import Sandbox
from labwright.sandbox.bubblewrap import Bubblewrap
from labwright.sandbox.plain import Plain

log = logging.getLogger(__name__)


def choose_sandbox(name: str, image: str) -> Sandbox:
    if name == "none":
        return Plain()
    problems = []
    for option in ["bubblewrap", "docker"] if name == "auto" else [name]:
        try:
            return Bubblewrap() if option == "bubblewrap" else open_docker(image)
        except MachineError as error:
            problems.append(str(error))
    problem = "; ".join(problems)
    remedy = "install bubblewrap, or start Docker and run `make image`"
    if name != "auto":
        raise InputError.at("settings", "sandbox", problem, remedy)
    log.warning("No sandbox (%s). Your code runs unisolated; to isolate it, %s.", problem, remedy)
    return Plain()


def open_docker(image: str) -> Sandbox:
    from labwright.sandbox.docker import Docker  # Slow to import, and often not needed.

    return Docker(image)
