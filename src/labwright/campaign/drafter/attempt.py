"""From the files that a drafter left to a study folder, trusting none of them."""

import io
import re
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from ruamel.yaml import YAML

from labwright.campaign.drafter.material import Material
from labwright.campaign.drafter.splitting import SPLIT
from labwright.hashing import hash_bytes
from labwright.inputs import as_text, parse_yaml, validate
from labwright.study.hashes import hash_files
from labwright.study.load import ORIGINAL
from labwright.study.requirements import EVALUATOR_REQUIREMENTS, REQUIREMENTS, parse_requirements
from labwright.study.spec import StudySpec
from labwright.study.tree import Tree

SPEC = "study.yaml"
NOT_DRAFTED = ("data", "prompts", "references", "runs", ORIGINAL)
MOST_SECONDS = 7200
# A package may run code as it is installed, and a model may invent a name that another has taken.
KNOWN_PACKAGES = (
    "numpy scipy scikit-learn pandas statsmodels matplotlib pillow networkx sympy numba joblib "
    "tqdm pyyaml openpyxl pyarrow h5py xgboost lightgbm gymnasium torch"
).split()
DECLARATIONS = re.compile(
    r"(.*/)?(requirements.*\.txt|pyproject\.toml|setup\.(py|cfg)|environment\.ya?ml)"
)


def lay_out(tree: Tree, material: Material, allowed: list[str], folder: Path) -> StudySpec:
    """Raises ValueError or InputError with what to tell the drafter."""
    for name in tree.files:
        if name.split("/")[0] in NOT_DRAFTED and name != SPLIT:
            raise ValueError(f"remove {name}: a draft has no such file, and {SPLIT} makes the data")
    check_packages(tree, [*KNOWN_PACKAGES, *declared(material), *allowed])
    written = parse_yaml(as_text(tree.files.get(SPEC, b"")), SPEC)
    if not isinstance(written, dict):
        raise ValueError(f"{SPEC} is missing, or holds no keys")
    spec = validate(StudySpec, written, SPEC)
    if reserved := {"image", "paper", "drafted", "imported_from", "lacks"} & written.keys():
        raise ValueError(f"{SPEC}: remove `{min(reserved)}`, which is not the drafter's to set")
    if spec.limits.seconds > MOST_SECONDS:
        raise ValueError(f"{SPEC}: limits.seconds may be at most {MOST_SECONDS}")
    tree.write(folder)
    if mounts := {name: str(material.locate(path)) for name, path in spec.mounts.items()}:
        amend(folder, mounts=mounts)
    return spec.model_copy(update={"mounts": mounts})


def amend(folder: Path, **fields: Any) -> None:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 100
    spec = yaml.load(as_text((folder / SPEC).read_bytes()))
    spec.update(fields)
    yaml.dump(spec, text)
    (folder / SPEC).write_text(text.getvalue(), encoding="utf-8")


def declared(material: Material) -> list[str]:
    """Names that begin a line or a string where the repository lists what it needs."""
    files = material.code.files if material.code else {}
    texts = (as_text(data) for name, data in files.items() if DECLARATIONS.fullmatch(name))
    return re.findall(r"""(?m)(?:^[\s-]*|["'])([A-Za-z][\w.-]*)""", "\n".join(texts))


def check_packages(tree: Tree, names: list[str]) -> None:
    allowed = {canonicalize_name(name.strip()) for name in names}
    for file in (REQUIREMENTS, EVALUATOR_REQUIREMENTS):
        lines = parse_requirements(as_text(tree.files.get(file, b"")), Path(file))
        for wanted in map(Requirement, lines):
            if wanted.url or not allowed & {canonicalize_name(wanted.name), "*"}:
                remedy = "do without it, or the researcher must allow it in agents.packages"
                raise ValueError(f"{file}: {wanted} is not allowed; {remedy}")


def check_hidden(tree: Tree, spec: StudySpec, sources: dict[str, Path]) -> None:
    """Whatever the test items are drawn from is kept from programs."""
    for name, source in sources.items():
        for mount, path in spec.mounts.items():
            if source.is_relative_to(path) or Path(path).is_relative_to(source):
                raise ValueError(f"the mount {mount} would show {name}, and so the test items")
    drawn = {digest for path in sources.values() for digest in hash_files(path).values()}
    for name, content in tree.files.items():
        copied = content and hash_bytes(content) in drawn and not name.endswith(".py")
        if name.startswith("program/") and copied:
            raise ValueError(f"remove {name}: it is among the SOURCES, so it holds test items")
