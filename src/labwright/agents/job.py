"""The sandbox in which an agent works, described so that any machine can set it up."""

from dataclasses import dataclass, replace
from pathlib import Path

from labwright.agents.session import GRACE_SECONDS
from labwright.home import home
from labwright.sandbox.base import Job, Limits, Sandbox
from labwright.sandbox.packages import install
from labwright.study.data import mounted
from labwright.study.load import Study
from labwright.study.spec import TrialLimits
from labwright.trials.packages import program_packages

AGENT_MEMORY_MB = 3072


@dataclass(frozen=True)
class Needs:
    minutes: float
    added: tuple[str, ...] = ()
    """Requirements beyond the study's."""
    instead: tuple[str, ...] = ()
    """Requirements in place of the study's."""


def agent_job(study: Study, sandbox: Sandbox, needs: Needs) -> Job:
    """It has the public data, mounts and packages, and room to run the program too."""
    packages = (
        install(needs.instead, sandbox.python)
        if needs.instead
        else program_packages(study, sandbox, needs.added)
    )
    public = {name: path for name, path in study.data.items() if name == "public"}
    mounts = {"packages": packages} | public | mounted(study.data)
    return replace(turn_job(mounts, study.spec.limits, needs.minutes), env=study.spec.env)


def bare_job(sandbox: Sandbox, needs: Needs) -> Job:
    """For an agent that has no study."""
    packages = install(needs.instead, sandbox.python) if needs.instead else home("empty")
    return turn_job({"packages": packages}, TrialLimits(), needs.minutes)


def turn_job(mounts: dict[str, Path], limits: TrialLimits, minutes: float) -> Job:
    return Job(
        entry=".turn",
        mounts=mounts,
        imports=("packages",),
        preload=(".turn",),
        limits=Limits(
            seconds=60 * minutes + GRACE_SECONDS,
            memory_mb=limits.memory_mb + AGENT_MEMORY_MB,
            disk_mb=limits.disk_mb + (limits.shm_mb or 0) + 512,
            processes=limits.processes + 1024,
        ),
    )
