"""The first process of a sandbox. It runs one job as its child and holds it to its limits.

The job gets the channel. The warden keeps standard error, which the job cannot reach, and ends
by writing there how the job ended. When the controller hangs up or dies, so does the job.
"""

import contextlib
import ctypes
import importlib
import json
import os
import select
import shutil
import signal
import sys
import tempfile
import time
import traceback
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from . import usage
from .wire import Channel, write_all

CHANNEL_IN = 0
READY = b"R"
TICK_MS = 20
KEPT_BYTES = 4096
MB = 1 << 20
PR_SET_DUMPABLE = 4
PR_SET_CHILD_SUBREAPER = 36

libc = ctypes.CDLL(None, use_errno=True)


def main(config: dict[str, Any], channel_out: int) -> NoReturn:
    # Not dumpable: the job, though the same user, cannot trace us or open our descriptors.
    prctl(PR_SET_DUMPABLE, 0)
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    # A namespace's first process gets only the signals that it handles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.write(channel_out, READY)
    try:
        _, places = open_channel(CHANNEL_IN, channel_out).receive()
    except (EOFError, ConnectionError):
        os._exit(0)
    config["cores"] = pin(places)
    scratch = Path("/tmp" if config["isolated"] else tempfile.mkdtemp(prefix="labwright-"))
    output_in, output_out = os.pipe()
    if not (job := os.fork()):
        os.close(output_in)
        run_job(config, scratch, channel_out, output_out)
    report = Watch(config, job, output_in).until_end()
    if not config["isolated"]:
        shutil.rmtree(scratch, ignore_errors=True)
    os.close(CHANNEL_IN)
    os.close(channel_out)
    with contextlib.suppress(OSError):
        print("\n" + json.dumps(report), file=sys.stderr, flush=True)
    os._exit(0)


def pin(places: list[int]) -> set[int]:
    """Keeps the job to some cores. They come by place, as an engine's machine has its own."""
    if not places or sys.platform != "linux":
        return set()
    own = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores := {own[place % len(own)] for place in places})
    return cores


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        libc.prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def run_job(config: dict[str, Any], scratch: Path, channel_out: int, output: int) -> NoReturn:
    try:
        channel = open_channel(os.dup(CHANNEL_IN), channel_out)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        prctl(PR_SET_DUMPABLE, 1)
        os.setsid()
        # The warden must get the processor even under a fork bomb.
        os.nice(1)
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch), PWD=str(scratch / "work"))
        tempfile.tempdir = None
        (scratch / "work").mkdir()
        os.chdir(scratch / "work")
        importlib.import_module(config["entry"], __package__).main(channel, config["paths"])
    except (EOFError, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def open_channel(read_fd: int, write_fd: int) -> Channel:
    return Channel(lambda view: os.readv(read_fd, [view]), partial(write_all, write_fd), read_fd)


class Watch:
    def __init__(self, config: dict[str, Any], job: int, output: int):
        self.limits = config["limits"]
        self.isolated = config["isolated"]
        self.cores = config["cores"]
        self.job = job
        self.output = output
        self.deadline = time.monotonic() + self.limits["seconds"]
        self.next_check = time.monotonic() + TICK_MS / 1000
        self.head = self.tail = b""
        self.written = 0
        self.peak = 0
        self.cpu = 0.0
        self.maps_files = False
        self.code: int | None = None

    def until_end(self) -> dict[str, Any]:
        cause = self.wait()
        # Processes, and the memory that they hold, can be counted only while they live.
        if cause in ("stopped", "exited"):
            cause = self.overrun() or cause
        self.kill_all()
        os.set_blocking(self.output, False)
        with contextlib.suppress(BlockingIOError):
            while self.written <= self.limits["output_mb"] * MB:
                self.keep_output()
        # A job that passed a limit between two checks has still passed it.
        if cause in ("stopped", "exited"):
            cause = self.overrun() or cause
        return {"cause": cause, "code": self.code, "output": self.text(), "cpu": self.cpu}

    def wait(self) -> str:
        poll = select.poll()
        poll.register(self.output, select.POLLIN)
        poll.register(CHANNEL_IN, select.POLLHUP)
        while True:
            events = dict(poll.poll(TICK_MS))
            if CHANNEL_IN in events:
                return "stopped"
            if self.output in events:
                self.keep_output()
            self.reap(os.WNOHANG)
            if self.code is not None:
                return "exited"
            if time.monotonic() > self.deadline:
                return "time"
            if time.monotonic() > self.next_check:
                if cause := self.overrun():
                    return cause
                self.next_check = time.monotonic() + TICK_MS / 1000

    def overrun(self) -> str | None:
        processes = usage.descendants()
        memory = self.limits["memory_mb"] * MB
        if sum(process.threads for process in processes) > self.limits["processes"]:
            return "processes"
        if usage.holds_more(memory, processes, self.isolated):
            return "memory"
        self.maps_files |= any(process.resident > memory for process in processes)
        # The kernel's peak catches a brief excess, but cannot tell mapped files from the rest.
        if self.peak > memory and not self.maps_files:
            return "memory"
        if self.cores and not all(usage.keeps_to(self.cores, each) for each in processes):
            return "cpus"
        if self.isolated and (cause := self.full_folder()):
            return cause
        return "output" if self.written > self.limits["output_mb"] * MB else None

    def full_folder(self) -> str | None:
        shared, own_limit = usage.bytes_in(usage.SHARED), self.limits["shm_mb"]
        if own_limit and shared > own_limit * MB:
            return "shm"
        # Docker lets root write to its own /dev.
        written = usage.bytes_in("/tmp") + usage.bytes_in("/dev") + (0 if own_limit else shared)
        return "disk" if written > self.limits["disk_mb"] * MB else None

    def reap(self, flags: int) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.wait4(-1, flags))[0]:
                pid, status, used = ended
                self.peak = max(self.peak, usage.peak_bytes(used))
                self.cpu += used.ru_utime + used.ru_stime
                if pid == self.job:
                    self.code = os.waitstatus_to_exitcode(status)

    def kill_all(self) -> None:
        if self.isolated:
            kill(-1)
        else:
            kill(-self.job)
            kill(self.job)
            while processes := usage.descendants():
                for process in processes:
                    kill(process.pid)
                self.reap(os.WNOHANG)
        self.reap(0)

    def keep_output(self) -> None:
        data = os.read(self.output, 1 << 16)
        self.written += len(data)
        room = KEPT_BYTES - len(self.head)
        self.head += data[:room]
        self.tail = (self.tail + data[room:])[-KEPT_BYTES:]

    def text(self) -> str:
        cut = self.written - len(self.head) - len(self.tail)
        gap = f"\n[{cut} bytes left out]\n".encode() if cut else b""
        return (self.head + gap + self.tail).decode(errors="replace")


def kill(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.kill(pid, signal.SIGKILL)
