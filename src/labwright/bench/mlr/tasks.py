"""MLR-Bench's task files: each is a workshop's call for papers, in Markdown."""

from dataclasses import dataclass
from pathlib import Path

from slugify import slugify

from labwright.campaign.drafter.outline import read_outline
from labwright.campaign.ideation.topic import title_of
from labwright.errors import InputError
from labwright.hashing import hash_values
from labwright.study.tree import is_clutter

# A drafter's outline holds the task, and then the idea with its methodology.
MAX_CHARACTERS = 12_000


@dataclass(frozen=True)
class Task:
    name: str
    text: str
    data: Path | None = None

    @property
    def title(self) -> str:
        return title_of(self.text)

    @property
    def key(self) -> str:
        """An edited task is another task."""
        return f"{slugify(self.name, max_length=60)}-{hash_values(self.name, self.text)[:6]}"


def load_tasks(path: Path, data: Path | None = None) -> dict[str, Task]:
    """From one file, a folder of them, or the repository that has that folder."""
    folder = path / "tasks" if (path / "tasks").is_dir() else path
    found = [path] if path.is_file() else sorted(folder.glob("*.md"))
    files = [file for file in found if not is_clutter(file)]
    if not files:
        problem = "it holds no .md file" if path.is_dir() else "there is no such file or folder"
        remedy = "give a checkout of github.com/chchenhui/mlrbench, or files of its tasks folder"
        raise InputError.at(path, "", problem, remedy)
    given = data_by_name(data, {file.stem for file in files}) if data else {}
    return {file.stem: Task(file.stem, text_of(file), given.get(file.stem)) for file in files}


def text_of(file: Path) -> str:
    if len(text := read_outline(str(file))) > MAX_CHARACTERS:
        raise InputError.at(file, "", f"it has over {MAX_CHARACTERS:,} characters", "shorten it")
    return text


def data_by_name(folder: Path, names: set[str]) -> dict[str, Path]:
    found = {name: folder / name for name in names if (folder / name).is_dir()}
    if not found:
        remedy = f"put each task's data in a folder of its name, as {folder / min(names)}"
        raise InputError.at("--data", str(folder), "it has data for none of the tasks", remedy)
    return found
