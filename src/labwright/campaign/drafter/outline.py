"""An outline: a few sentences, given as a file or on the command line."""

import os
from pathlib import Path

from labwright.errors import InputError
from labwright.inputs import as_text, read_text

MAX_CHARACTERS = 20_000
FEWEST_WORDS = 3


def is_outline(source: str) -> bool:
    """Anything else names a study. A mistyped path must not be paid for as a question."""
    if os.path.isfile(source):  # noqa: PTH113 (Path's raises on a long text.)
        return Path(source).name != "study.yaml"
    is_sentence = len(source.split()) >= FEWEST_WORDS and not is_path(source)
    return is_sentence and not os.path.lexists(source)


def is_path(text: str) -> bool:
    return text.startswith(("/", "./", "../", "~")) or text.endswith((".md", ".txt"))


def read_outline(source: str) -> str:
    if not is_outline(source):
        remedy = "give a text file, or the question itself in quotes"
        raise InputError.at(source[:200], "", "it is no file, and no sentence", remedy)
    is_file = os.path.isfile(source)  # noqa: PTH113
    text = as_text(
        (read_text(Path(source)) if is_file else source).encode(errors="replace")
    ).strip()
    where = source if is_file else "the outline"
    if not text or "\0" in text:
        raise InputError.at(
            where, "", "it holds no text", "write the question, and save it as UTF-8"
        )
    if len(text) > MAX_CHARACTERS:
        problem = f"it has over {MAX_CHARACTERS:,} characters"
        raise InputError.at(
            where, "", problem, "shorten it; give data with --data, a paper with --paper"
        )
    return text
