"""Reading a study's folder, and refusing its mistakes before any work starts."""

import ast
import difflib
import json
from dataclasses import dataclass
from pathlib import Path

from labwright.errors import InputError
from labwright.hashing import hash_values
from labwright.inputs import read_json_object, read_mapping, read_small, read_text, validate
from labwright.study.data import find_data, mounted
from labwright.study.editable import check_blocks
from labwright.study.requirements import EVALUATOR_REQUIREMENTS, REQUIREMENTS, load_requirements
from labwright.study.spec import Knob, Side, StudySpec, TrialLimits
from labwright.study.tree import PARAMS, Tree, is_clutter, read_tree

CALLS = ("call", "call_each", "call_causal", "time")
ARMS = ("baseline", "winner", "control")
ORIGINAL = "original"
NOT_THE_EVALUATOR = (
    *("data", "program", "baselines", "prompts", "runs", "study.yaml", "references.bib"),
    *("references", "venue", ORIGINAL, REQUIREMENTS, EVALUATOR_REQUIREMENTS),
)


@dataclass(frozen=True)
class Study:
    folder: Path
    spec: StudySpec
    baseline: Tree
    evaluator: Tree
    requirements: dict[Side, list[str]]
    data: dict[str, Path]
    """The folders that exist, of `public`, `search` and `final`, and the mounts."""
    references: str
    papers: list[Path]
    """The PDFs in its `references` folder."""
    rivals: dict[str, Tree]
    """Competing baselines, by name."""
    prompts: dict[str, str]
    """Templates that replace the agents' own, by file name."""
    salt: str
    """Mixed into seeds. No program can know it, so none can work out a trial's seed."""
    original: Tree | None = None
    """The repository that the baseline was made from."""

    @property
    def commands_only(self) -> bool:
        return "main.py" not in self.baseline.files


def load_study(folder: Path) -> Study:
    if folder.name == "study.yaml":
        folder = folder.parent
    if not (folder / "study.yaml").is_file():
        remedy = "give a study's folder, or make one with `labwright new`"
        raise InputError.at(folder / "study.yaml", "", "the file is missing", remedy)
    spec = validate(StudySpec, read_mapping(folder / "study.yaml"), folder / "study.yaml")
    code = parse_python(folder / "evaluate.py")
    check_evaluator(folder / "evaluate.py", code)
    references, data = folder / "references.bib", find_data(folder, spec.mounts)
    # A mount may lie in the study's folder, and is no part of the code there.
    mounts = mounted(data).values()
    evaluator = read_tree(
        folder, lambda p: is_outside_evaluator(p, folder) or p.resolve() in mounts
    )
    used = methods_called(evaluator)
    spec = spec.model_copy(update={"limits": settled(spec.limits, "time" in used)})
    # An imported task's own code may have methods of those names.
    commands_only = "run" in used and (used.isdisjoint(CALLS) or bool(spec.imported_from))
    return Study(
        folder=folder.resolve(),
        spec=spec,
        baseline=load_baseline(folder / "program", spec, commands_only),
        evaluator=evaluator,
        requirements=load_requirements(folder),
        data=data,
        references=read_text(references) if references.exists() else "",
        papers=[p for p in contents(folder / "references") if p.suffix.lower() == ".pdf"],
        rivals={
            path.name: load_rival(path, commands_only) for path in contents(folder / "baselines")
        },
        prompts={path.name: read_text(path) for path in contents(folder / "prompts")},
        salt=hash_values(ast.unparse(code)),
        original=read_tree(folder / ORIGINAL) if (folder / ORIGINAL).is_dir() else None,
    )


def contents(folder: Path) -> list[Path]:
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in paths if not is_clutter(path) and path.name != "README.md"]


def settled(limits: TrialLimits, timed: bool) -> TrialLimits:
    """Unless more are asked for, a timed program gets one core, and cannot win by taking more."""
    alone = timed if limits.exclusive is None else limits.exclusive
    return limits.model_copy(update={"exclusive": alone, "cpus": limits.cpus or int(alone) or None})


def methods_called(evaluator: Tree) -> set[str]:
    """With arguments, which tells `trial.time(...)` from `time.time()`."""
    calls = (node for node in evaluator.syntax() if isinstance(node, ast.Call))
    return {getattr(call.func, "attr", "") for call in calls if call.args or call.keywords}


def load_program(folder: Path, commands_only: bool) -> Tree:
    if not ((folder / "main.py").is_file() or (commands_only and folder.is_dir())):
        remedy = "put the functions that the evaluator calls in it"
        raise InputError.at(folder / "main.py", "", "the file is missing", remedy)
    return read_tree(folder)


def load_rival(folder: Path, commands_only: bool) -> Tree:
    if folder.name.lower() in ARMS:
        raise InputError.at(folder, "", "the paper has its own use for this name", "rename it")
    return load_program(folder, commands_only)


def load_baseline(folder: Path, spec: StudySpec, commands_only: bool) -> Tree:
    program = load_program(folder, commands_only)
    check_blocks(program, spec.editable, folder)
    if "main.py" in program.files:
        parse_python(folder / "main.py")
    if not spec.knobs and PARAMS not in program.files:
        return program
    remedy = 'write it as {"rate": 0.1, "name": "text"}, with no comment or trailing comma'
    params = read_json_object(folder / PARAMS, remedy)
    for name, knob in spec.knobs.items():
        if name not in params:
            near = "".join(
                f" (it has `{key}`)" for key in difflib.get_close_matches(name, params, 1)
            )
            problem = f"study.yaml has this knob, but it has no value here{near}"
            raise InputError.at(folder / PARAMS, name, problem, "add the baseline's value")
        check_value(folder / PARAMS, name, knob, params[name])
    return program


def check_value(path: Path, name: str, knob: Knob, value: object) -> None:
    # Zero turns a quantity off, and no log scale can hold it.
    if knob.allows(value) or (knob.log and value == 0):
        return
    allowed = knob.choices or f"{knob.type} from {knob.low:g} to {knob.high:g}"
    problem = f"{json.dumps(value)} is outside the knob's values ({allowed})"
    raise InputError.at(path, name, problem, "change it, or the knob in study.yaml")


def parse_python(path: Path) -> ast.Module:
    try:
        return ast.parse(read_small(path))
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None)
        remedy = "correct the syntax, and save the file as UTF-8"
        raise InputError.at(path, f"line {line}" if line else "", error.args[0], remedy) from None


def check_evaluator(path: Path, code: ast.Module) -> None:
    fields = ("name", "asname", "id")
    if "evaluate" not in {getattr(node, f, None) for node in ast.walk(code) for f in fields}:
        raise InputError.at(path, "evaluate", "there is no such function", "define evaluate(trial)")


def is_outside_evaluator(path: Path, study: Path) -> bool:
    named = path.parent == study and (path.name in NOT_THE_EVALUATOR or path.suffix == ".md")
    return named or is_clutter(path) or (path / "ledger.db").exists()
