"""What a job is using, as the kernel reports it."""

# In a fresh fork, pathlib would cost more than all the rest of a look.
# ruff: noqa: PTH115, PTH123, PTH208

import contextlib
import itertools
import os
import resource
import sys
from collections import defaultdict
from collections.abc import Container, Iterator
from typing import NamedTuple

SHARED = "/dev/shm"
MEMFD, SEGMENT = "/memfd:", "/SYSV"
# So that a job cannot keep the warden from its other checks by opening ever more files.
MAX_DESCRIPTORS = 16_384
# For each kind of System V object, the bytes that one unit of a column stands for.
SYSTEM_V = {"shm": {"rss": 1, "swap": 1}, "msg": {"cbytes": 1, "qnum": 64}, "sem": {"nsems": 64}}


class Process(NamedTuple):
    pid: int
    threads: int
    resident: int
    view: str
    """Its folder in /proc, or a living thread's if the main one has ended."""


def descendants() -> list[Process]:
    children = defaultdict(list)
    for pid in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        try:
            fields = stat_of(view := f"/proc/{pid}")
            if fields[0] == b"Z" and int(fields[17]) > 1:
                view += "/task/" + os.listdir(f"{view}/task")[-1]
                fields = stat_of(view)
            resident = int(fields[21]) * resource.getpagesize()
        except (OSError, IndexError):
            continue  # It ended while we looked.
        children[int(fields[1])].append(Process(int(pid), int(fields[17]), resident, view))
    found = children.pop(os.getpid(), [])
    for process in found:
        found += children.pop(process.pid, [])
    return found


def stat_of(folder: str) -> list[bytes]:
    return read(f"{folder}/stat").rpartition(b")")[2].split()


def read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def own_memory(process: Process) -> int:
    """Resident bytes, with shared pages split among their users and mapped files left out."""
    try:
        lines = read(f"{process.view}/smaps_rollup").decode().splitlines()
    except PermissionError:
        return process.resident
    except OSError:
        return 0
    sizes = {name: int(size) * 1024 for name, size, _ in map(str.split, lines[1:])}
    return sizes.get("Pss:", 0) - sizes.get("Pss_File:", 0)


def memfds(processes: list[Process]) -> dict[int, int]:
    """The bytes in each memory file that is open, by its inode."""
    sizes = {}
    links = (link for process in processes for link in descriptors(process))
    for link in itertools.islice(links, MAX_DESCRIPTORS):
        with contextlib.suppress(OSError):
            if os.readlink(link).startswith(MEMFD):
                stat = link.stat()
                sizes[stat.st_ino] = stat.st_blocks * 512
    return sizes


def descriptors(process: Process) -> Iterator[os.DirEntry[str]]:
    with contextlib.suppress(OSError), os.scandir(f"{process.view}/fd") as links:
        yield from links


def system_v_bytes() -> int:
    """In all the segments, queues and semaphores of this IPC namespace."""
    total = 0
    for kind, weights in SYSTEM_V.items():
        with contextlib.suppress(OSError):
            names, *rows = map(str.split, read(f"/proc/sysvipc/{kind}").decode().splitlines())
            for name, weight in weights.items():
                total += weight * sum(int(row[names.index(name)]) for row in rows)
    return total


def mapped_share(process: Process, files: Container[int], segments: bool) -> int:
    """The part of `own_memory` that lies in these memory files, or in System V segments."""
    total = share = 0
    counted = False
    with contextlib.suppress(OSError), open(f"{process.view}/smaps", errors="replace") as lines:
        for name, *fields in filter(None, map(str.split, lines)):
            if not name.endswith(":"):
                path = "".join(fields[4:])
                is_file = path.startswith(MEMFD) and int(fields[3]) in files
                counted = is_file or (segments and path.startswith(SEGMENT))
            elif counted and name == "Pss:":
                share = int(fields[0])
            elif counted and name == "Anonymous:":  # Private copies are not in the file.
                total += max(0, share - int(fields[0])) * 1024
    return total


def holds_more(most: int, processes: list[Process], isolated: bool) -> bool:
    """Counts what no process maps as well. Each closer look costs more than the one before."""
    files = memfds(processes)
    # Without a namespace, System V objects may be anyone's.
    unmapped = sum(files.values()) + (system_v_bytes() if isolated else 0)
    if unmapped + sum(process.resident for process in processes) <= most:
        return False
    if unmapped + sum(map(own_memory, processes)) <= most:
        return False
    return not unmapped or unmapped + sum(apart_from(p, files, isolated) for p in processes) > most


def apart_from(process: Process, files: Container[int], segments: bool) -> int:
    """Read on both sides, so that pages mapped or unmapped meanwhile are not counted twice."""
    before = own_memory(process)
    mapped = mapped_share(process, files, segments)
    return min(before, own_memory(process)) - mapped


def keeps_to(cores: set[int], process: Process) -> bool:
    with contextlib.suppress(OSError):
        threads = os.listdir(f"/proc/{process.pid}/task")
        return all(os.sched_getaffinity(int(thread)) <= cores for thread in threads)
    return True


def peak_bytes(used: resource.struct_rusage) -> int:
    return used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def bytes_in(folder: str) -> int:
    """Each file counts a block more, so that empty ones are not free."""
    disk = os.statvfs(folder)
    return (disk.f_blocks - disk.f_bfree + disk.f_files - disk.f_ffree) * disk.f_frsize
