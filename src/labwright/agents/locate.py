"""Finds an agent's program on the host, and the least that must be mounted for it to run."""

import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from labwright.errors import InputError
from labwright.sandbox.base import Sandbox


@dataclass
class Program:
    argv: list[str] = field(default_factory=list)
    mounts: dict[str, Path] = field(default_factory=dict)
    path: list[str] = field(default_factory=list)


def locate(command: str, sandbox: Sandbox, remedy: str) -> Program:
    """The command as the sandbox sees it. Files that it names are mounted, but never a folder."""
    try:
        first, *rest = shlex.split(command)
    except ValueError as error:
        raise InputError.at("settings", "command", str(error), "write it as in a shell") from None
    program = Program()
    found = shutil.which(Path(first).expanduser())
    if re.fullmatch(r"python[\d.]*", Path(first).name):
        program.argv.append("python3")  # The sandbox's own, which has the study's packages.
    elif sys.platform != "linux":
        program.argv.append(first)  # The host's binaries cannot run in a Linux container.
    elif found:
        add_executable(program, Path(found).resolve(), sandbox)
    elif sandbox.name == "docker":
        program.argv.append(first)  # The image may have it.
    else:
        raise InputError.at("settings", "agent", f"there is no program {first}", remedy)
    for word in rest:
        named = os.path.isfile(word)  # noqa: PTH113 (pathlib's raises for a long word)
        program.argv.append(mount_file(program, Path(word).resolve()) if named else word)
    return program


def add_executable(program: Program, file: Path, sandbox: Sandbox) -> None:
    modules = [folder for folder in file.parents if folder.name == "node_modules"]
    if sandbox.exposes(file):
        program.argv.append(str(file))
    elif modules:
        program.mounts["agent/node_modules"] = modules[-1]
        program.argv.append(f"/mnt/agent/node_modules/{file.relative_to(modules[-1])}")
    else:
        program.argv.append(mount_file(program, file))
    with file.open("rb") as opened:
        if opened.readline(100).rstrip() == b"#!/usr/bin/env node" and (
            node := shutil.which("node")
        ):
            add_node(program, Path(node).resolve())


def add_node(program: Program, node: Path) -> None:
    program.mounts["node/bin/node"] = node
    program.path.append("/mnt/node/bin")
    # Some builds keep their shared libraries beside them.
    if any((libraries := node.parent.parent / "lib").glob("libnode*")):
        program.mounts["node/lib"] = libraries


def mount_file(program: Program, file: Path) -> str:
    name = f"file{len(program.mounts)}/{file.name}"
    program.mounts[name] = file
    return f"/mnt/{name}"
