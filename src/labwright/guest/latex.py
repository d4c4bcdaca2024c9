"""Compiles a paper. With no files, only says whether TeX and the needed packages are there."""

import os
import shutil
import subprocess
from pathlib import Path

from . import workspace
from .wire import Channel, Kind

COMMAND = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
PACKAGES = ["lmodern.sty", "booktabs.sty", "microtype.sty", "caption.sty", "hyperref.sty"]


def main(channel: Channel, paths: dict[str, str]) -> None:
    _, files = channel.receive()
    channel.send(Kind.RESULT, compile_paper(files) if files else installed())


def installed() -> bool:
    if not shutil.which("pdflatex") or not shutil.which("kpsewhich"):
        return False
    return not subprocess.run(["kpsewhich", *PACKAGES], check=False).returncode


def compile_paper(files: dict[str, bytes]) -> bytes | str:
    """The PDF, or TeX's complaint."""
    workspace.unpack(files)
    os.environ["openin_any"] = "p"  # noqa: SIM112
    for _ in range(2):  # The second pass resolves references.
        done = subprocess.run([*COMMAND, "paper.tex"], capture_output=True, check=False)
        if done.returncode:
            return done.stdout.decode(errors="replace").partition("\n!")[2][:400].strip()
    return Path("paper.pdf").read_bytes()
