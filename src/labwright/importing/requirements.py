"""The packages that a task needs: those that it lists, and well-known ones that it imports."""

import ast
import logging
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from labwright.importing.task import PeerTask
from labwright.inputs import as_text
from labwright.study.requirements import REQUIREMENTS
from labwright.study.tree import Files, Tree

log = logging.getLogger(__name__)

# No other name is guessed, since anyone may have put a package of that name on the index.
SAME_NAME = """
cvxpy datasets einops flax gymnasium h5py jax joblib lightgbm matplotlib mpmath networkx numba
numpy openai openevolve optax ortools pandas psutil pydantic requests scipy seaborn shapely
statsmodels sympy tensorboard tiktoken timm torch torchvision tqdm transformers xgboost
""".split()
PACKAGES = {name: name for name in SAME_NAME} | {
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "PIL": "pillow",
    "shinka": "shinka-evolve",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def requirements_of(task: PeerTask) -> list[str]:
    files = task.program | task.fixed
    listed = list(listed_in(as_text(files.get(REQUIREMENTS, b"")), task))
    own = {part for name in files for part in PurePosixPath(name).with_suffix("").parts}
    names = list(imports_in(code_of(task)))
    imported = {name.partition(".")[0] for name in names} - own
    imported |= {"tensorboard" for name in names if name.startswith("torch.utils.tensorboard")}
    found = {PACKAGES[name] for name in imported if name in PACKAGES}
    return [*map(str, listed), *sorted(found - {canonicalize_name(r.name) for r in listed})]


def listed_in(text: str, task: PeerTask) -> Iterator[Requirement]:
    """Only what the index has. A path or a URL would have its code run outside any sandbox."""
    for line in filter(None, (re.sub(r"(^|\s)#.*", "", each).strip() for each in text.split("\n"))):
        try:
            if not (requirement := Requirement(line)).url:
                yield requirement
                continue
        except InvalidRequirement:
            pass
        log.warning("%s: `%s` names no package, and is left out", task.folder / REQUIREMENTS, line)


def code_of(task: PeerTask) -> Files:
    """The files that the program and the evaluator can reach by imports."""
    files = task.fixed | task.program
    reached = {name: files[name] for name in (task.entry, task.evaluator) if name}
    while True:
        parts = {part for name in imports_in(reached) for part in name.split(".")}
        more = {
            name: code
            for name, code in files.items()
            if name.endswith(".py") and name not in reached and module_of(name) in parts
        }
        if not more:
            return reached
        reached |= more


def module_of(name: str) -> str:
    path = PurePosixPath(name)
    return path.parent.name if path.stem == "__init__" else path.stem


def imports_in(files: Files) -> Iterator[str]:
    for node in Tree(files).syntax():
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            stem = "." * node.level + (node.module or "")
            yield from (f"{stem}.{alias.name}" for alias in node.names)
