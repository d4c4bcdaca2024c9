"""The inside of an agent's sandbox: a workspace, a way to run commands, and a door to the gateway.

The door is a loopback port whose requests travel over the sandbox's own channel. So no network
and no shared socket is needed, and it works wherever Docker can attach to a container.
"""

import contextlib
import itertools
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import desk, proxy, workspace
from .wire import Channel, Kind

PORT = 8787
KEPT_BYTES = 2 << 20
# So that an agent can import a program that imports `labwright`.
HELPER = """from pathlib import Path
seed, public = 0, Path("/mnt/public")
def log(name, value, step=None): pass
"""


class Link:
    """Several conversations with the controller at once, each under its own number."""

    def __init__(self, channel: Channel):
        self.channel = channel
        self.lock = threading.Lock()
        self.numbers = itertools.count()
        self.waiting: dict[int, queue.SimpleQueue[Any]] = {}

    def send(self, kind: str, number: int, value: Any) -> None:
        with self.lock:
            self.channel.send(Kind.EVENT, [kind, number, value])

    def ask(self, kind: str, value: Any) -> Iterator[Any]:
        number = next(self.numbers)
        replies = self.waiting[number] = queue.SimpleQueue()
        self.send(kind, number, value)
        try:
            while (reply := replies.get()) is not None:
                if reply is False:
                    raise ConnectionError
                yield reply
        finally:
            del self.waiting[number]

    def call_model(self, request: proxy.Request) -> proxy.Response:
        replies = self.ask("model", vars(request))
        status, headers = next(replies)
        return proxy.Response(status, headers, replies)

    def watch_for_tries(self, folder: Path) -> None:
        while True:
            with contextlib.suppress(OSError):  # The agent may be moving files about.
                desk.serve_try(folder, lambda files: next(self.ask("try", files)))
            time.sleep(0.05)


def main(channel: Channel, paths: dict[str, str]) -> None:
    _, start = channel.receive()
    folder, link = Path.cwd(), Link(channel)
    desk.lay_out(folder, start["files"], paths.get("public"))
    furnish(folder.parent, start["home"], start["path"])
    proxy.serve(link.call_model, PORT)
    threading.Thread(target=link.watch_for_tries, args=[folder], daemon=True).start()

    def obey(kind: str, number: int, value: Any) -> None:
        try:
            link.send("done", number, run(**value) if kind == "run" else desk.collect(folder))
        except (OSError, ValueError) as error:
            link.send("done", number, [127, "", str(error)] if kind == "run" else str(error))

    while True:
        _, (kind, number, value) = channel.receive()
        if kind != "reply":
            threading.Thread(target=obey, args=[kind, number, value], daemon=True).start()
        elif replies := link.waiting.get(number):
            replies.put(value)


def furnish(scratch: Path, home: dict[str, bytes], path: list[str]) -> None:
    files = {f"home/{name}": content for name, content in home.items()}
    workspace.unpack({**files, "lib/labwright.py": HELPER.encode()}, scratch)
    for name in ("home", "tmp", "bin"):
        (scratch / name).mkdir(exist_ok=True)
    for name in ("python", "python3"):
        (scratch / "bin" / name).symlink_to(sys.executable)
    os.environ.update(
        HOME=str(scratch / "home"),
        TMPDIR=str(scratch / "tmp"),
        SHELL="/bin/bash",
        PATH=os.pathsep.join([str(scratch / "bin"), *path, os.environ["PATH"]]),
        PYTHONPATH=os.pathsep.join([str(scratch / "lib"), os.environ["PYTHONPATH"]]),
    )


def run(argv: list[str], env: dict[str, str], stdin: str, seconds: float) -> list[Any]:
    """The exit code (None if it ran out of time), standard output and standard error."""
    with contextlib.ExitStack() as stack:
        given, out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        child = subprocess.Popen(
            argv, stdin=given, stdout=out, stderr=err, env=os.environ | env, start_new_session=True
        )
        try:
            code = child.wait(seconds)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            code = None
        return [code, ends_of(out.fileno()), ends_of(err.fileno())]


def ends_of(file: int) -> str:
    size = os.fstat(file).st_size
    if size <= 2 * KEPT_BYTES:
        return os.pread(file, size, 0).decode(errors="replace")
    parts = os.pread(file, KEPT_BYTES, 0), os.pread(file, KEPT_BYTES, size - KEPT_BYTES)
    return b"\n[left out]\n".join(parts).decode(errors="replace")
