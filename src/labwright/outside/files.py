"""The text files of a folder that we did not write, within limits."""

import codecs
import os
import posixpath
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

from labwright.outside.words import vocabulary

MAX_ENTRIES, MAX_FILES = 50_000, 3000
MAX_FILE_BYTES, MAX_PDF_BYTES, MAX_BYTES = 4 << 20, 50 << 20, 32 << 20
PAPER = (".tex", ".bib", ".bbl", ".md", ".markdown")
CODE = (".py", ".ipynb", ".sh", ".r", ".jl", ".c", ".cpp", ".rs", ".js", ".yaml", ".yml", ".toml")
RESULTS = (".json", ".jsonl", ".csv", ".tsv", ".log", ".out", ".txt")
REVIEW_MARK = ".labwright-review"
FOREIGN = vocabulary("__pycache__ node_modules site-packages venv third_party vendor")
# Code in these is read, since `data/` is as often a package.
DATA = vocabulary("data dataset datasets cache weights corpus")


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def stem(name: str) -> str:
    return PurePosixPath(name).stem


def beside(file: str, name: str) -> str:
    """The path that `file` means by `name`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), name))


def included(main: str, name: str, texts: dict[str, bytes]) -> str | None:
    """The file that a paper's `\\input` names."""
    path = beside(main, name)
    return next((each for each in (f"{path}.tex", path) if each in texts), None)


def list_files(root: Path) -> dict[str, int]:
    """The size of each ordinary file. No link is followed."""
    return dict(islice(((name, size) for name, size in entries(root) if size >= 0), MAX_ENTRIES))


def entries(root: Path) -> Iterator[tuple[str, int]]:
    """Level by level, so that a huge data folder cannot hide the paper."""
    folders = [root]
    for folder in islice(folders, MAX_ENTRIES):
        try:
            with os.scandir(folder) as scan:
                found = sorted(islice(scan, MAX_FILES), key=lambda entry: entry.name)
            for entry in found:
                if entry.name.startswith(".") or entry.name in FOREIGN:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders += [] if is_review(entry.path) else [Path(entry.path)]
                elif entry.is_file(follow_symlinks=False) and entry.name.isprintable():
                    yield Path(entry.path).relative_to(root).as_posix(), entry.stat().st_size
        except OSError:
            continue


def is_review(folder: str) -> bool:
    """What `labwright review` left beside a paper is no part of it."""
    return os.path.lexists(Path(folder, REVIEW_MARK))


def is_wanted(name: str) -> bool:
    in_data = not DATA.isdisjoint(name.lower().split("/")[:-1])
    is_data = in_data and "result" not in name.lower()
    return suffix(name) in PAPER + CODE or (suffix(name) in RESULTS and not is_data)


def read_texts(root: Path, sizes: dict[str, int]) -> tuple[dict[str, bytes], list[str]]:
    """The texts, and the names of those that a limit or an error left out."""
    texts, skipped, room = dict[str, bytes](), [], MAX_BYTES
    for name in sorted(filter(is_wanted, sizes), key=lambda n: (suffix(n) in RESULTS, sizes[n])):
        fits = len(texts) < MAX_FILES and sizes[name] <= min(MAX_FILE_BYTES, room)
        content = read_bytes(root / name, MAX_FILE_BYTES) if fits else None
        if content is None:
            skipped.append(name)
        elif "\0" not in decode(content[:1024]):
            texts[name] = content
            room -= len(content)
    return dict(sorted(texts.items())), skipped


def read_bytes(path: Path, limit: int) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(limit)
    except OSError:
        return None


def decode(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", "replace")
    else:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = content.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
