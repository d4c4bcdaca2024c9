"""What a job is using, as the kernel reports it."""

import os
import resource
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

SCRATCH = ("/tmp", "/dev/shm")


class Process(NamedTuple):
    pid: int
    threads: int
    resident: int


def descendants() -> list[Process]:
    children = defaultdict(list)
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            resident = int(fields[21]) * resource.getpagesize()
        except (OSError, IndexError):
            continue  # It ended while we looked.
        children[int(fields[1])].append(Process(int(folder.name), int(fields[17]), resident))
    found = children.pop(os.getpid(), [])
    for process in found:
        found += children.pop(process.pid, [])
    return found


def proportional_memory(process: Process) -> int:
    """Resident bytes with shared pages split among their users, so that a fork counts once."""
    try:
        text = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
    except PermissionError:
        return process.resident
    except OSError:
        return 0
    return sum(int(line.split()[1]) * 1024 for line in text.splitlines() if line[:4] == "Pss:")


def peak_bytes(used: resource.struct_rusage) -> int:
    return used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def scratch_bytes() -> int:
    """What the writable folders hold. Each file counts a block more, so empty ones are not free."""
    disks = map(os.statvfs, [*SCRATCH, "/dev"])  # Docker lets root write to its own /dev.
    return sum((d.f_blocks - d.f_bfree + d.f_files - d.f_ffree) * d.f_frsize for d in disks)
