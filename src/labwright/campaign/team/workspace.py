"""From what an agent left to a program, trusting none of it."""

import contextlib
import json
import re
from pathlib import PurePosixPath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from labwright.campaign.campaign import Campaign
from labwright.errors import InputError
from labwright.guest.desk import ANSWER
from labwright.guest.workspace import MAX_BYTES, MAX_FILES
from labwright.sandbox.packages import installed_versions
from labwright.study.editable import trespass
from labwright.study.tree import CLUTTER, PARAMS, Files, Tree
from labwright.trials.packages import added_requirements, packages_of, program_packages

LEADING = (
    "main.py",
    PARAMS,
    "experiment.py",
    "evaluate.py",
    "task/evaluate.py",
    "task/evaluator.py",
)


def as_tree(files: Files | str) -> Tree:
    """Raises ValueError with what to tell the agent."""
    if isinstance(files, str):
        raise ValueError(files[:500])
    kept = {name: data for name, data in files.items() if not is_left_out(name)}
    if len(kept) > MAX_FILES or sum(map(len, kept.values())) > MAX_BYTES:
        raise ValueError("the workspace is too large")
    for name in kept:
        parts = name.split("/")
        clash = any(str(folder) in kept for folder in PurePosixPath(name).parents)
        if len(parts) > 20 or clash or not all(map(is_plain, parts)):
            raise ValueError(f"the file name {name[:100]!r} is not a plain one")
    return Tree(kept)


def is_plain(part: str) -> bool:
    return part.isprintable() and 0 < len(part.encode()) <= 200 and not part.startswith(".")


def is_left_out(name: str) -> bool:
    hidden = any(part in CLUTTER or re.match(r"\.[^.]", part) for part in name.split("/"))
    return hidden or name.endswith("pyvenv.cfg")


def answer_in(files: Files | str) -> str:
    return "" if isinstance(files, str) else files.get(ANSWER, b"").decode("utf-8-sig", "replace")


def under(folder: str, tree: Tree) -> Files:
    """A tree as reference material, beside the workspace's own files."""
    return {f".labwright/{folder}/{name}": content for name, content in tree.files.items()}


def listing(tree: Tree) -> str:
    """A program's text for a prompt, with the main files first, since the end may be cut off."""
    names = sorted(tree.files, key=lambda name: (name not in LEADING, name))
    texts = (tree.files[name][:100_000].decode(errors="replace") for name in names)
    return "\n".join(
        f"--- {n}\n{'(binary)' if chr(0) in t else t}" for n, t in zip(names, texts, strict=True)
    )


def flaw_in(campaign: Campaign, program: Tree) -> str | None:
    """Why a program cannot be given a trial."""
    if "main.py" not in program.files and "main.py" in campaign.baseline.files:
        return "the program has no main.py"
    if reason := trespass(program, campaign.baseline, campaign.record.spec.editable):
        return reason
    with contextlib.suppress(ValueError, RecursionError):
        params = json.loads(program.files.get(PARAMS, b"{}"))
        if (
            isinstance(params, dict)
            and json.dumps(params, allow_nan=False, ensure_ascii=False).encode()
        ):
            return package_flaw(campaign, program)
    return "params.json must be a JSON object with finite numbers"


def package_flaw(campaign: Campaign, program: Tree) -> str | None:
    allowed = {canonicalize_name(name.strip()) for name in campaign.settings.agents.packages}
    study, sandbox = campaign.study, campaign.sandbox
    try:
        if not (added := added_requirements(study, program)):
            return None
        program_side, evaluator_side = map(installed_versions, packages_of(study, sandbox).values())
        for requirement in map(Requirement, added):
            name = canonicalize_name(requirement.name)
            if requirement.url or not (allowed & {name, "*"} or name in program_side):
                return f"requirements.txt: the study's owner does not allow {requirement}"
        found = installed_versions(program_packages(study, sandbox, added))
    except InputError as error:
        return str(error)
    # The evaluator's own packages may ship the test data.
    secret = {canonicalize_name(Requirement(line).name) for line in study.requirements["evaluator"]}
    if shared := (secret & evaluator_side.keys() & found.keys()) - program_side.keys():
        return f"requirements.txt: {', '.join(sorted(shared))} is for the evaluator alone"
    return None
