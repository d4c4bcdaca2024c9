"""A small working study to start from."""

from pathlib import Path

from labwright.errors import InputError
from labwright.study.tree import read_tree

STARTER = Path(__file__).resolve().parent / "templates" / "starter"


def create_study(folder: Path) -> list[str]:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError.at(folder, "", "it exists and is not empty", "name a new folder")
    tree = read_tree(STARTER)
    tree.write(folder)
    return sorted(tree.files)
