"""The packages that a study lists, for its program and for its evaluator."""

import re
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from labwright.errors import InputError
from labwright.inputs import read_text
from labwright.study.spec import Side

DEFAULT_PACKAGES = ["scikit-learn", "scipy"]
REQUIREMENTS = "requirements.txt"
EVALUATOR_REQUIREMENTS = "requirements-evaluator.txt"


def load_requirements(folder: Path) -> dict[Side, list[str]]:
    common, extra = folder / REQUIREMENTS, folder / EVALUATOR_REQUIREMENTS
    # Arrays cross the sandbox's wall, so every study needs NumPy.
    program = {"numpy", *(read_requirements(common) if common.exists() else DEFAULT_PACKAGES)}
    evaluator = program.union(read_requirements(extra) if extra.exists() else [])
    return {"program": sorted(program), "evaluator": sorted(evaluator)}


def read_requirements(path: Path) -> list[str]:
    return parse_requirements(read_text(path), path)


def parse_requirements(lines: str, path: Path) -> list[str]:
    requirements = []
    for number, line in enumerate(lines.splitlines(), 1):
        if text := re.sub(r"(^|\s)#.*", "", line).strip():
            try:
                requirements.append(str(Requirement(text)))
            except InvalidRequirement:
                remedy = "list one package a line, such as torch>=2; name an index in UV_INDEX"
                problem = f"`{text}` is not a package requirement"
                raise InputError.at(path, f"line {number}", problem, remedy) from None
    return requirements
