"""`doctor`."""

from pathlib import Path

from labwright.campaign.checks import checked_study
from labwright.campaign.doctor import attempt, check_agents, no_tex
from labwright.cli.terminal import Terminal
from labwright.configure import load_settings
from labwright.errors import InputError
from labwright.ledger.outputs import Check
from labwright.paper.compile import has_tex
from labwright.sandbox.choose import choose_sandbox
from labwright.settings import Settings


def doctor(
    terminal: Terminal, study: Path | None, config: str | None, assignments: list[str]
) -> None:
    checks = check_machine(load_settings(config, assignments))
    if study:
        checks.append(attempt("study", lambda: checked_study(study).spec.title))
    for check in checks:
        mark = "ok     " if check.passed else "FAILED "
        terminal.say(f"{mark} {check.name}: {check.detail}", None if check.passed else "red")
    passed = all(check.passed for check in checks)
    terminal.answer({"passed": passed, "checks": [check.model_dump() for check in checks]}, passed)


def check_machine(settings: Settings) -> list[Check]:
    try:
        sandbox = choose_sandbox(settings.sandbox, settings.image)
    except InputError as error:
        return [Check(name="sandbox", passed=False, detail=str(error))]
    tex = has_tex(sandbox)
    return [
        Check(name="sandbox", passed=sandbox.name != "none", detail=sandbox.name),
        Check(name="TeX", passed=tex, detail="pdfLaTeX" if tex else no_tex(sandbox)),
        *check_agents(settings, sandbox),
    ]
