"""What the user gives a drafter: an outline, data, a paper with its code, or a study to lift."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from labwright.campaign.drafter.lifting import outline_of, roots_of, study_to_lift
from labwright.campaign.drafter.outline import read_outline
from labwright.errors import InputError
from labwright.guest.workspace import MAX_BYTES, MAX_FILES
from labwright.hashing import hash_values
from labwright.inputs import as_text
from labwright.outside.fulltext import paper_text
from labwright.study.load import Study
from labwright.study.tree import Files, Tree, is_clutter, is_study_or_run, name_of, walk

MOST_CODE_BYTES = 300_000
DATA_SUFFIXES = (".csv", ".tsv", ".jsonl", ".data", ".dat", ".arff", ".log", ".svg")


@dataclass(frozen=True)
class Material:
    outline: str = ""
    paper: Path | None = None
    paper_text: str = ""
    code: Tree | None = None
    """The repository's source files."""
    roots: dict[str, Path] = field(default_factory=dict)
    """What the drafter calls each file or folder that the user gave."""
    data: dict[str, Path] = field(default_factory=dict)
    """Every file that is not source, by the drafter's name for it."""
    ignored: set[str] = field(default_factory=set)
    """Those that git ignores, which may hold secrets."""
    lifted: Study | None = None
    """A study that lacks guarantees. Its whole folder is then the repository."""

    @property
    def program(self) -> Files:
        """What the drafter starts from."""
        if not self.code:
            return {}
        if not self.lifted:
            return self.code.files
        own = self.lifted.baseline.files
        return {name: own[name] for name in own if f"program/{name}" in self.code.files}

    @property
    def hash(self) -> str:
        sizes = {name: path.stat().st_size for name, path in self.data.items()}
        places = {name: str(path) for name, path in self.roots.items()}
        code = self.code and self.code.hash
        return hash_values(self.outline, self.paper_text, code, places, sizes)

    def locate(self, name: object) -> Path:
        """A path that a model wrote. It can name nothing but what the user gave."""
        wanted = PurePosixPath(str(name))
        hidden = any(part.startswith(".") for part in wanted.parts) or str(wanted) == "code"
        for prefix, root in self.roots.items():
            if wanted.is_relative_to(prefix) and wanted.parts and not hidden:
                path = (root / wanted.relative_to(prefix)).resolve()
                if path.is_relative_to(root) and path.exists():
                    return path
        raise ValueError(f"{str(name)[:200]!r} is none of the listed files, nor a folder of them")


def gather(
    source: str | None, data: Path | None, paper: Path | None, code: Path | None
) -> Material:
    if bool(paper) != bool(code):
        lacking = "--code" if paper else "--paper"
        raise InputError.at(lacking, "", "it is missing", "give both --paper and --code")
    if not source and not paper:
        remedy = "give a few sentences or a file of them, or --paper and --code"
        raise InputError.at("OUTLINE", "", "it is missing", remedy)
    lifted = study_to_lift(source) if source and not code else None
    outline = outline_of(lifted) if lifted else read_outline(source) if source else ""
    roots = roots_of(lifted) if lifted else {"code": given(code, "--code")} if code else {}
    if data:
        place = given(data, "--data")
        roots["data" if place.is_dir() else f"data/{data.name}"] = place
    files = {name: path for prefix, root in roots.items() for name, path in files_in(prefix, root)}
    root = roots.get("code")
    ignored = ignored_in(root, files) if root else set()
    splits = {name for name in files if lifted and name.startswith("code/data/")}
    tree = read_code(root, files.keys() - ignored - splits) if root else None
    source_names = {f"code/{name}" for name in tree.files} if tree else set()
    rest = {name: path for name, path in files.items() if name not in source_names}
    text = paper_text(paper) if paper else ""
    return Material(outline, paper, text, tree, roots, rest, ignored, lifted)


def given(path: Path, option: str) -> Path:
    if not (path.is_dir() or (path.is_file() and option == "--data")):
        what = "file or folder" if option == "--data" else "folder"
        raise InputError.at(option, str(path), f"there is no such {what}", "check the path")
    if not any(each.stat().st_size for _, each in files_in("", path.resolve())):
        raise InputError.at(option, str(path), "it is empty", "check the path")
    return path.resolve()


def files_in(prefix: str, root: Path) -> list[tuple[str, Path]]:
    if root.is_file():
        return [(prefix, root)]
    plain = (path for path in walk(root, is_foreign) if path.is_file() and not path.is_symlink())
    return [(f"{prefix}/{name_of(path, root)}", path) for path in plain]


def is_foreign(path: Path) -> bool:
    return is_study_or_run(path) or is_clutter(path) or path.name == "node_modules"


def ignored_in(root: Path, files: dict[str, Path]) -> set[str]:
    rules = (root / ".gitignore").read_bytes() if (root / ".gitignore").is_file() else b""
    spec = GitIgnoreSpec.from_lines(as_text(rules).splitlines())
    return {n for n in files if n.startswith("code/") and spec.match_file(n.removeprefix("code/"))}


def read_code(root: Path, files: set[str]) -> Tree:
    names = (name.removeprefix("code/") for name in sorted(files) if name.startswith("code/"))
    kept = [name for name in names if is_source(root / name)]
    if not kept:
        raise InputError.at("--code", str(root), "it holds no source file", "check the path")
    if len(kept) > MAX_FILES // 2 or sum((root / n).stat().st_size for n in kept) > MAX_BYTES // 2:
        problem = f"it has over {MAX_FILES // 2} source files or {MAX_BYTES >> 21} MB of them"
        raise InputError.at("--code", str(root), problem, "give the folder of the method itself")
    return Tree({name: (root / name).read_bytes() for name in kept})


def is_source(path: Path) -> bool:
    if path.suffix.lower() in DATA_SUFFIXES or path.stat().st_size > MOST_CODE_BYTES:
        return False
    return b"\0" not in path.read_bytes()
