"""The packages of each side of a trial, with those that a program adds for itself."""

from pathlib import Path

from labwright.sandbox.base import Sandbox
from labwright.sandbox.packages import install, installed_versions
from labwright.study.load import Study
from labwright.study.requirements import REQUIREMENTS, parse_requirements
from labwright.study.spec import Side
from labwright.study.tree import Tree


def packages_of(study: Study, sandbox: Sandbox) -> dict[Side, Path]:
    return {side: install(wanted, sandbox.python) for side, wanted in study.requirements.items()}


def added_requirements(study: Study, program: Tree) -> tuple[str, ...]:
    """The lines of the program's own requirements.txt that the baseline's lacks."""
    new, old = (
        tree.files.get(REQUIREMENTS, b"").decode("utf-8-sig", "replace").splitlines()
        for tree in (program, study.baseline)
    )
    lines = "\n".join("" if line in old else line for line in new)
    return tuple(sorted(set(parse_requirements(lines, Path(REQUIREMENTS)))))


def program_packages(study: Study, sandbox: Sandbox, added: tuple[str, ...]) -> Path:
    base = install(study.requirements["program"], sandbox.python)
    if not added:
        return base
    # The study's packages keep their versions, and a wheel runs no code as it is installed.
    pins = [f"{name}=={version}" for name, version in installed_versions(base).items()]
    return install([*added, *study.requirements["program"]], sandbox.python, pins)
