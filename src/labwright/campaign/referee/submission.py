"""What a referee is given: a paper's text, and the code and logs behind it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from labwright.audit.quotes import Quotable
from labwright.campaign.referee.secrets import holds_secrets, without_secrets
from labwright.campaign.referee.sections import Section, sections_of, title_of
from labwright.errors import InputError
from labwright.facts.text import counted
from labwright.literature.pdfs import read_pdf
from labwright.outside import files
from labwright.outside.folder import MAX_PAPER_CHARACTERS, read_folder
from labwright.outside.fulltext import Line, is_pdf, paper_lines, pdf_lines
from labwright.outside.pdf import MAX_PAGES
from labwright.study.tree import Files, Tree
from labwright.trials.outcome import printable


@dataclass(frozen=True)
class Submission:
    title: str
    text: str
    file: str
    """The name under which `files` holds the text."""
    files: Tree
    """The agent's workspace."""
    left_out: tuple[str, ...] = ()
    """A sentence for each thing that the referee does not see."""
    origins: tuple[str, ...] = ()
    """For each line, where its author finds it, if that is not the same line of `file`."""

    @classmethod
    def of(cls, text: str, tree: Tree | None = None, file: str = "paper.md") -> Self:
        """The file's suffix says whether the text is LaTeX, Markdown or plain."""
        text = printable(text)
        workspace = Tree((tree.files if tree else {}) | {file: text.encode(errors="replace")})
        return cls(title_of(file, text), text, file, workspace)

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        return sections_of(self.file, self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def key(self) -> str:
        """For a turn's key, so that a changed paper or program is read again."""
        return self.files.hash[:8]

    @property
    def listing(self) -> str:
        others = sorted(self.files.files.keys() - {self.file}, key=lambda n: (n.count("/"), n))
        return "\n".join(f"{name} ({len(self.files.files[name])} bytes)" for name in others)

    @cached_property
    def _quotable(self) -> dict[str, Quotable]:
        return {}

    def line_of(self, quote: str, file: str) -> int | None:
        if file not in self._quotable:
            self._quotable[file] = Quotable(
                self.files.files.get(file, b"").decode(errors="replace")
            )
        return self._quotable[file].line_of(quote)

    def text_of(self, section: Section) -> str:
        return "\n".join(self.lines[section.first - 1 : section.last])

    def section_at(self, line: int) -> str:
        return next((each.title for each in self.sections if line <= each.last), "")

    def origin(self, line: int) -> str:
        return self.origins[line - 1] if self.origins else f"{self.file}:{line}"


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
    return Submission(
        pdf_title(path if path.is_file() else path / name, plain.title)
        if from_pdf
        else plain.title,
        plain.text,
        plain.file,
        plain.files,
        tuple(dict.fromkeys([*notes, *withheld])),
        tuple(f"page {n}" if from_pdf else f"{file}:{n}" for _, file, n in lines),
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
