"""What a referee is given: a paper's text, and the code and logs behind it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from labwright.audit.quotes import Quotable
from labwright.campaign.referee.sections import Section, sections_of, title_of
from labwright.study.tree import Tree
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
