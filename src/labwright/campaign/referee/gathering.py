"""A submission from a user's files, with a note of all that the referees do not get."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from labwright.campaign.referee.secrets import holds_secrets, without_secrets
from labwright.campaign.referee.submission import Submission
from labwright.errors import InputError
from labwright.facts.text import counted
from labwright.literature.pdfs import read_pdf
from labwright.outside import files
from labwright.outside.folder import MAX_PAPER_CHARACTERS, read_folder
from labwright.outside.fulltext import Line, is_pdf, paper_lines, pdf_lines
from labwright.outside.pdf import MAX_PAGES
from labwright.study.tree import Files, Tree


def read_submission(path: Path, code: Path | None = None) -> Submission:
    """A paper's file comes alone: what lies beside it may be anything, and would reach a model."""
    if code and not code.is_dir():
        raise InputError.at(code, "", "there is no such folder", "give the folder of the code")
    others, notes = Files(), list[str]()
    if is_pdf(path):
        lines = pdf_lines(path, path.name)
    else:
        folder = read_folder(path)
        lines = paper_lines(path, folder)
        notes += names_of([each.text for each in folder.paper.unread], "included, but not found")
        if path.is_dir():
            sources = {line.file for line in lines}
            others = {name: data for name, data in folder.texts.items() if name not in sources}
            notes += unread(folder.names - sources, folder.texts, folder.skipped)
    if code:
        sizes = files.list_files(code)
        texts, skipped = files.read_texts(code, sizes)
        others |= {f"code/{name}": content for name, content in texts.items()}
        notes += unread(sizes, texts, skipped)
    return assembled(path, lines, others, notes)


def assembled(path: Path, lines: list[Line], others: Files, notes: list[str]) -> Submission:
    name = lines[0].file
    from_pdf = files.suffix(name) == ".pdf"
    text = "\n".join(line.text for line in lines)
    if len(text) > MAX_PAPER_CHARACTERS:
        notes.append(f"The paper after its first {MAX_PAPER_CHARACTERS:,} characters.")
    if from_pdf and lines[-1].number >= MAX_PAGES:
        notes.append(f"Any page after the first {MAX_PAGES}.")
    notes.append("The paper's pictures.")
    tree, withheld = shareable(others)
    text = without_secrets(text[:MAX_PAPER_CHARACTERS].encode(errors="replace"))[0].decode()
    plain = Submission.of(text, tree, f"{name}.txt" if from_pdf else name)
    source = path if path.is_file() else path / name
    return replace(
        plain,
        title=pdf_title(source, plain.title) if from_pdf else plain.title,
        left_out=tuple(dict.fromkeys([*notes, *withheld])),
        origins=tuple(f"page {n}" if from_pdf else f"{file}:{n}" for _, file, n in lines),
    )


def pdf_title(path: Path, otherwise: str) -> str:
    try:
        return read_pdf(path).title
    except InputError:  # Its first page is a picture.
        return otherwise


def shareable(texts: Files) -> tuple[Tree, list[str]]:
    """Within what one workspace holds, and without credentials."""
    kept, room = Files(), files.MAX_BYTES
    secret, cleaned, excess = list[str](), list[str](), list[str]()
    for name in sorted(texts, key=lambda name: len(texts[name])):
        if holds_secrets(name):
            secret.append(name)
            continue
        content, changed = without_secrets(texts[name])
        if len(content) > room or len(kept) >= files.MAX_FILES:
            excess.append(name)
            continue
        kept[name], room = content, room - len(content)
        cleaned += [name] if changed else []
    return Tree(kept), [
        *names_of(secret, "named as if it held credentials"),
        *names_of(cleaned, "only what looks like a key was removed"),
        *names_of(excess, "over a limit"),
    ]


def unread(names: Iterable[str], texts: Files, skipped: list[str]) -> list[str]:
    return [
        "Hidden files, links and installed packages.",
        *names_of(skipped, "over a limit, or unreadable"),
        *names_of(sorted(set(names) - texts.keys() - set(skipped)), "not code, text or results"),
    ]


def names_of(names: Sequence[str], why: str) -> list[str]:
    more = f" and {counted(len(names) - 3, 'other file')}" if names[3:] else ""
    return [f"{', '.join(names[:3])}{more}: {why}."] if names else []
