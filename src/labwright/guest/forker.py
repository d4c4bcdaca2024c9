"""A warm interpreter inside bubblewrap that forks a fresh sandbox for each job.

It has the study's libraries loaded and never sees a program or any data. Each fork gets its own
mount, process, network, IPC and user namespaces and empty scratch folders, then drops every right.
"""

import ctypes
import fcntl
import gc
import os
import signal
import socket
import struct
import traceback
from pathlib import Path
from typing import Any, NoReturn

from . import warden
from .warden import libc

NEW_USER = 0x10000000
NEW_PID = 0x20000000
NEW_OTHERS = 0x00020000 | 0x04000000 | 0x08000000 | 0x40000000  # mnt uts ipc net
READ_ONLY, NO_SUID, NO_DEV, NO_EXEC, REMOUNT, BIND = 1, 2, 4, 8, 32, 4096
SET_INTERFACE_FLAGS, INTERFACE_UP = 0x8914, 1
CAPABILITY_VERSION = 0x20080522
USER = 1000


def main(config: dict[str, Any], channel_out: int) -> NoReturn:
    os.close(channel_out)
    control = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    own_namespace = os.open("/proc/self/ns/pid", os.O_RDONLY)
    protect_devices()
    gc.freeze()  # Collections in a fork would copy every page that holds an object.
    while fds := socket.recv_fds(control, 1, 2)[1]:
        check(libc.unshare(NEW_PID))  # Only the next child enters it, as its first process.
        if not os.fork():
            control.close()
            os.close(own_namespace)
            start_sandbox(config, *fds)
        check(libc.setns(own_namespace, NEW_PID))
        for fd in fds:
            os.close(fd)
    os._exit(0)


def start_sandbox(config: dict[str, Any], channel: int, report: int) -> NoReturn:
    try:
        os.dup2(channel, 0)
        os.dup2(report, 1)
        os.dup2(report, 2)
        os.close(report)
        os.set_inheritable(channel, False)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        check(libc.unshare(NEW_OTHERS))
        mount_fresh(config["scratch"])
        start_loopback()
        drop_rights()
        warden.main(config, channel)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def mount_fresh(scratch: dict[str, int]) -> None:
    mount("proc", "/proc", NO_SUID | NO_DEV | NO_EXEC)
    mount("devpts", "/dev/pts", NO_SUID | NO_EXEC, "newinstance,ptmxmode=0666")
    for folder, size in scratch.items():
        mount("tmpfs", folder, NO_SUID | NO_DEV, f"size={size}m")


def protect_devices() -> None:
    """These are the host's own nodes, and root could change their modes and times."""
    for name in ("null", "zero", "full", "random", "urandom", "tty"):
        make_read_only(f"/dev/{name}")
    for device in Path("/dev").glob("nvidia*"):
        make_read_only(str(device))


def start_loopback() -> None:
    with socket.socket() as probe:
        fcntl.ioctl(probe, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", INTERFACE_UP))


def drop_rights() -> None:
    # Opened before /proc/sys turns read-only, to be used from inside the new user namespace.
    quotas = os.open("/proc/sys/user", os.O_PATH)
    for name in ("sys", "sysrq-trigger", "irq", "bus"):
        if os.access(path := f"/proc/{name}", os.F_OK):
            mount(path, path, BIND)
            make_read_only(path)
    check(libc.unshare(NEW_USER))
    write("/proc/self/setgroups", "deny")
    write("/proc/self/uid_map", f"{USER} 0 1")
    write("/proc/self/gid_map", f"{USER} 0 1")
    # With no further user namespace, the job can never mount anything.
    write("max_user_namespaces", "0", quotas)
    os.close(quotas)
    check(libc.capset(struct.pack("Ii", CAPABILITY_VERSION, 0), bytes(24)))


def write(path: str, text: str, folder: int | None = None) -> None:
    file = os.open(path, os.O_WRONLY, dir_fd=folder)
    os.write(file, text.encode())
    os.close(file)


def make_read_only(path: str) -> None:
    kept = os.statvfs(path).f_flag & (NO_SUID | NO_DEV | NO_EXEC)
    mount("none", path, REMOUNT | BIND | READ_ONLY | kept)


def mount(source: str, target: str, flags: int, options: str = "") -> None:
    kind = source.encode()
    check(libc.mount(kind, target.encode(), kind, ctypes.c_ulong(flags), options.encode()))


def check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
