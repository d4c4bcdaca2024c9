"""`up` and `down`."""

from dataclasses import asdict

from labwright.blocks.services import bring_down, bring_up
from labwright.cli.terminal import Terminal


def up(terminal: Terminal) -> None:
    with terminal.err.status("Starting Prefect, a worker and MLflow"):
        addresses = bring_up()
    terminal.say(f"Prefect: {addresses.prefect}\nMLflow:  {addresses.mlflow}")
    terminal.say(f"Login:   {addresses.login}")
    terminal.say("Prefect asks for the whole login, and MLflow for its two halves.", "dim")
    terminal.answer(asdict(addresses))


def down(terminal: Terminal) -> None:
    stopped = bring_down()
    terminal.say("Stopped." if stopped else "Nothing was up.")
    terminal.answer({"stopped": stopped})
