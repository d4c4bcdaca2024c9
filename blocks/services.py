"""Starts and stops the lasting servers and the worker."""

import os
import socket
import sys
import time

import requests
from filelock import FileLock

from labwright.blocks.addresses import MLFLOW, PREFECT, WORKER, Addresses, lasting_addresses
from labwright.blocks.daemon import Daemon
from labwright.blocks.prefect_server import (
    START_SECONDS,
    configure,
    new_login,
    server_command,
    server_environment,
    set_client_defaults,
)
from labwright.errors import MachineError
from labwright.home import home

POOL = "labwright"
DAEMONS = (WORKER, MLFLOW, PREFECT)


def bring_up() -> Addresses:
    with FileLock(home("services") / "change.lock"):
        if (addresses := lasting_addresses()) and all(each.is_alive() for each in DAEMONS):
            return addresses
        stop_all()
        try:
            return start_all()
        except BaseException:
            stop_all()
            raise


def bring_down() -> bool:
    """Whether anything was running."""
    with FileLock(home("services") / "change.lock"):
        running = any(each.is_alive() for each in DAEMONS)
        stop_all()
    return running


def stop_all() -> None:
    for daemon in DAEMONS:
        daemon.stop()


def start_all() -> Addresses:
    with listen(4200) as prefect, listen(5000) as mlflow:
        addresses = Addresses(url_of(prefect), url_of(mlflow), new_login())
        addresses.save()
        set_client_defaults()
        configure(f"{addresses.prefect}/api", addresses.login)
        os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "INFO"
        environment = server_environment() | {
            "PREFECT_SERVER_UI_API_URL": f"{addresses.prefect}/api",
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home("prefect/ui")),
            "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        }
        PREFECT.start([*server_command(prefect), "lasting"], environment, [prefect.fileno()])
        command = [sys.executable, "-P", "-m", "labwright.blocks.mlflow_ui", str(mlflow.fileno())]
        MLFLOW.start(command, {**os.environ, "LABWRIGHT_LOGIN": addresses.login}, [mlflow.fileno()])
    wait_for(PREFECT, addresses, "GET", f"{addresses.prefect}/api/health")
    worker = ["worker", "start", "--pool", POOL, "--type", "process", "--install-policy", "never"]
    WORKER.start([sys.executable, "-P", "-m", "prefect", *worker], dict(os.environ))
    wait_for(MLFLOW, addresses, "GET", f"{addresses.mlflow}/health")
    workers = f"{addresses.prefect}/api/work_pools/{POOL}/workers/filter"
    wait_for(WORKER, addresses, "POST", workers)
    return addresses


def listen(usual_port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", usual_port))
    except OSError:
        return socket.create_server(("127.0.0.1", 0))


def url_of(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


def wait_for(daemon: Daemon, addresses: Addresses, method: str, url: str) -> None:
    """Until the address answers with something, which for a list means a member."""
    user, _, password = addresses.login.partition(":")
    deadline = time.monotonic() + START_SECONDS
    while daemon.is_alive() and time.monotonic() < deadline:
        try:
            response = requests.request(method, url, auth=(user, password), timeout=START_SECONDS)
        except requests.RequestException:
            break
        if response.ok and response.text != "[]":
            return
        time.sleep(0.2)
    raise MachineError(f"{daemon.name} did not start: see {daemon.log}")
