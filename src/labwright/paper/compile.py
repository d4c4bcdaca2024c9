"""Runs TeX in a sandbox."""

from labwright.sandbox.base import Job, Sandbox
from labwright.sandbox.launch import run_once

TEX = Job(entry=".latex")


def has_tex(sandbox: Sandbox) -> bool:
    return bool(run_once(sandbox, TEX, {}))


def compile_paper(sandbox: Sandbox, files: dict[str, bytes]) -> bytes | str:
    """The PDF, or TeX's complaint."""
    result: bytes | str = run_once(sandbox, TEX, files)
    return result
