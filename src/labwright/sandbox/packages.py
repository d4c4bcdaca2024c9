"""Python packages for a sandbox: installed once by uv, cached, and mounted read-only."""

import logging
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from labwright.errors import InputError
from labwright.hashing import hash_values
from labwright.home import home
from labwright.sandbox.base import Python

log = logging.getLogger(__name__)


def install(requirements: Sequence[str], python: Python, pins: Sequence[str] = ()) -> Path:
    """A folder that holds the packages, for the sandbox's interpreter.

    With `pins`, those versions are kept and only wheels are used.
    """
    key = hash_values([*requirements, *pins], python.version, python.platform or sys.base_prefix)
    folder = home("environments") / key[:16]
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            names = ", ".join(line.split()[0] for line in requirements)
            log.info("Installing %.200s for the sandbox (only the first time)", names)
            # Under another name until it is whole, so that an interrupted install is not used.
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            run_uv(requirements, python, pins, partial)
            partial.rename(folder)
    return folder


def run_uv(requirements: Sequence[str], python: Python, pins: Sequence[str], target: Path) -> None:
    listing = target.with_suffix(".txt")
    listing.write_text("\n".join([*requirements, *pins]), encoding="utf-8")
    command = [find_uv_bin(), "pip", "install", "--quiet", "--compile-bytecode", "--color", "never"]
    command += ["--python", sys.executable, "--target", str(target), "-r", listing.name]
    if python.platform:
        command += ["--python-version", python.version, "--python-platform", python.platform]
    # Building from source runs the package's code here, and builds it for this system.
    if python.platform or pins:
        command += ["--only-binary", ":all:"]
    done = subprocess.run(command, cwd=target.parent, capture_output=True, text=True, check=False)
    listing.unlink()
    if done.returncode:
        problem = f"uv could not install the packages:\n{done.stderr.strip()[-1500:]}"
        remedy = "correct the names and versions, or check the connection to the package index"
        raise InputError.at("requirements.txt", "", problem, remedy)


def installed_versions(folder: Path) -> dict[str, str]:
    pairs = (info.stem.rsplit("-", 1) for info in sorted(folder.glob("*.dist-info")))
    return {str(canonicalize_name(name)): version for name, version in pairs}
