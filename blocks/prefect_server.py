"""A Prefect server for the length of one command, unless there is one already.

Prefect reads its settings when it is imported, so this module imports none of it at the top.
"""

import contextlib
import gc
import os
import re
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator

import requests
from filelock import FileLock
from starlette.types import ASGIApp, Receive, Scope, Send

from labwright.blocks.addresses import lasting_addresses
from labwright.collector import collect_seldom
from labwright.errors import MachineError
from labwright.home import home

DATABASE = "PREFECT_SERVER_DATABASE_CONNECTION_URL"
START_SECONDS = 120
STOP_SECONDS = 10
CLIENT_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    # The terminal shows our own progress and messages. Prefect's logs go to its UI.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
}
# Scheduling and clean-up belong to a lasting server. Here they would only contend for SQLite.
IDLE_SERVICES = (
    *("SCHEDULER", "LATE_RUNS", "FOREMAN", "PAUSE_EXPIRATIONS", "CANCELLATION_CLEANUP"),
    *("REPOSSESSOR", "CLEANUP_RECONCILER", "TRIGGERS"),
)


@contextlib.contextmanager
def prefect_server() -> Iterator[Callable[[], None]]:
    """Starts the server, and gives a function that waits for it. Other work can go in between."""
    # Or every event that a lost server misses is printed, with all its fields.
    os.environ.setdefault("PREFECT_LOGGING_INTERNAL_LEVEL", "CRITICAL")
    if connect_to_server():
        yield lambda: None
        return
    # We hold the port from the start, so no other process can take it and be sent the password.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        configure(url, new_login())
        server = launch(listener)
    try:
        yield lambda: wait_until_up(url)
    finally:
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.communicate(timeout=STOP_SECONDS)
        server.kill()


def connect_to_server() -> bool:
    """Points Prefect at the user's server or at our lasting one, if there is either."""
    set_client_defaults()
    lasting = lasting_addresses()
    if lasting and os.environ.get("PREFECT_API_URL", "").rstrip("/") in ("", lasting.api):
        configure(lasting.api, lasting.login)
    return bool(os.environ.get("PREFECT_API_URL"))


def uses_lasting_server() -> bool:
    lasting = lasting_addresses()
    return bool(lasting and os.environ.get("PREFECT_API_URL") == lasting.api)


def set_client_defaults() -> None:
    for name, value in CLIENT_DEFAULTS.items():
        os.environ.setdefault(name, value)
    os.environ.setdefault("PREFECT_LOCAL_STORAGE_PATH", str(home("prefect/results")))
    # Our own servers' passwords must not go through a proxy.
    others = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = ",".join(filter(None, ["127.0.0.1", others]))


def new_login() -> str:
    return f"labwright:{secrets.token_urlsafe(24)}"


def configure(url: str, login: str) -> None:
    os.environ.pop("PREFECT_PROFILE", None)
    os.environ.pop("PREFECT_API_KEY", None)
    os.environ.update(
        PREFECT_HOME=str(home("prefect")),
        PREFECT_API_URL=url,
        PREFECT_API_AUTH_STRING=login,
        PREFECT_SERVER_API_AUTH_STRING=login,
        PREFECT_SERVER_ANALYTICS_ENABLED="false",
    )


def server_command(listener: socket.socket) -> list[str]:
    return [sys.executable, "-P", "-m", __name__, str(listener.fileno())]


def server_environment() -> dict[str, str]:
    database = f"sqlite+aiosqlite:///{home('prefect') / 'prefect.db'}"
    return {
        **os.environ,
        DATABASE: with_async_driver(os.environ.get(DATABASE) or database),
        "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": os.environ["PREFECT_API_URL"].removesuffix("/api"),
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "0.5",
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
    }


def with_async_driver(url: str) -> str:
    return re.sub("^postgres(ql)?://", "postgresql+asyncpg://", url)


def launch(listener: socket.socket) -> subprocess.Popen[bytes]:
    environment = server_environment() | {
        **{f"PREFECT_SERVER_SERVICES_{name}_ENABLED": "false" for name in IDLE_SERVICES},
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_UI_ENABLED": "false",
    }
    with (home("prefect") / "server.log").open("wb") as log:
        return subprocess.Popen(
            server_command(listener),
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[listener.fileno()],
            env=environment,
            cwd=home("prefect"),
            start_new_session=True,
        )


def wait_until_up(url: str) -> None:
    # The port is open already, so the request itself waits.
    try:
        requests.get(f"{url}/health", timeout=START_SECONDS).raise_for_status()
    except requests.RequestException as error:
        log = home("prefect") / "server.log"
        raise MachineError(f"the Prefect server did not start: see {log}") from error


def uncompressed(app: ASGIApp) -> ASGIApp:
    """On loopback it saves nothing, and packing the UI's scripts takes seconds."""

    async def plain(scope: Scope, receive: Receive, send: Send) -> None:
        headers = [each for each in scope.get("headers", ()) if each[0] != b"accept-encoding"]
        await app({**scope, "headers": headers}, receive, send)

    return plain


def serve(listener: int, lasting: bool) -> None:
    """The server's process. Unless it is to last, it ends when its standard input closes."""
    running = threading.Event()

    def stop_with_parent() -> None:
        sys.stdin.buffer.read()
        if running.is_set():
            server.should_exit = True
            time.sleep(STOP_SECONDS)
        os._exit(0)

    if not lasting:
        threading.Thread(target=stop_with_parent, daemon=True).start()

    import asyncio

    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.server.database import provide_database_interface

    async def run() -> None:
        with FileLock(home("prefect") / "migration.lock"):
            running.set()  # A migration must not be cut short.
            await provide_database_interface().create_db()
        await server.serve([socket.socket(fileno=listener)])

    gc.freeze()  # Prefect collects as it makes the app.
    app = uncompressed(create_app(final=True))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    asyncio.run(run())
    os._exit(0)


if __name__ == "__main__":
    collect_seldom()
    serve(int(sys.argv[1]), "lasting" in sys.argv)
