"""The inside of an agent's sandbox: a workspace, a way to run commands, and a door to the gateway.

The door is a loopback port whose requests travel over the sandbox's own channel. So no network
and no shared socket is needed, and it works wherever Docker can attach to a container.
"""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from . import desk, proxy, workspace
from .link import Link
from .wire import Channel, Kind

PORT = 8787
KEPT_BYTES = 2 << 20
# So that an agent can import a program that imports `labwright`.
HELPER = """from pathlib import Path
seed, public = 0, Path("/mnt/public")
mounts = {path.name: path for path in Path("/mnt/mounts").glob("*")}
def log(name, value, step=None): pass
"""


def main(channel: Channel, paths: dict[str, str]) -> None:
    sending = threading.Lock()

    def send(kind: str, number: int, value: Any) -> None:
        with sending:
            channel.send(Kind.EVENT, [kind, number, value])

    def obey(kind: str, number: int, value: Any) -> None:
        try:
            send("done", number, run(**value) if kind == "run" else desk.collect(folder))
        except (OSError, ValueError) as error:
            send("done", number, [127, "", str(error)] if kind == "run" else str(error))

    _, start = channel.receive()
    folder, link = Path.cwd(), Link(send)
    desk.lay_out(folder, start["files"], paths.get("public"))
    furnish(folder.parent, start["home"], start["path"])
    proxy.serve(link.call_model, PORT)
    threading.Thread(target=watch_for_tries, args=[folder, link], daemon=True).start()
    while True:
        _, (kind, number, value) = channel.receive()
        if kind == "reply":
            link.deliver(number, value)
        else:
            threading.Thread(target=obey, args=[kind, number, value], daemon=True).start()


def watch_for_tries(folder: Path, link: Link) -> None:
    while True:
        with contextlib.suppress(OSError):  # The agent may be moving files about.
            desk.serve_try(folder, link.run_trial)
        time.sleep(0.05)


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
        # Given a time limit, `wait` would poll, and notice the end up to 50 ms late.
        (waiter := threading.Thread(target=child.wait, daemon=True)).start()
        waiter.join(seconds)
        if (code := child.returncode) is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            waiter.join()
        return [code, ends_of(out.fileno()), ends_of(err.fileno())]


def ends_of(file: int) -> str:
    size = os.fstat(file).st_size
    if size <= 2 * KEPT_BYTES:
        return os.pread(file, size, 0).decode(errors="replace")
    parts = os.pread(file, KEPT_BYTES, 0), os.pread(file, KEPT_BYTES, size - KEPT_BYTES)
    return b"\n[left out]\n".join(parts).decode(errors="replace")
