"""Prompts: Jinja templates, of which a study may replace any."""

import difflib
import re
from pathlib import Path
from typing import Any

from jinja2 import (
    ChoiceLoader,
    DictLoader,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateError,
    TemplateSyntaxError,
    meta,
)
from jinja2.sandbox import SandboxedEnvironment

from labwright.errors import InputError
from labwright.facts.text import literal
from labwright.trials.outcome import printable

DEFAULTS = PackageLoader("labwright.agents")
SUFFIX = ".md.j2"
SHARED = ("study" + SUFFIX, "outcome" + SUFFIX, "evidence" + SUFFIX)
INCLUDED = {"idea" + SUFFIX: ["notebook" + SUFFIX], "lean" + SUFFIX: ["notebook" + SUFFIX]}


class Prompts:
    def __init__(self, overrides: dict[str, str], folder: Path):
        self.folder = folder
        loaders = [DictLoader(overrides), DEFAULTS, PrefixLoader({"default": DEFAULTS})]
        self.templates = SandboxedEnvironment(
            loader=ChoiceLoader(loaders),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self.templates.filters |= {"quote": quote, "line": line, "literal": literal}
        for name, source in overrides.items():
            self._check(name, source)

    def render(self, name: str, /, **values: Any) -> str:
        try:
            text = self.templates.get_template(name + SUFFIX).render(values)
        except TemplateError as error:
            raise InputError.at(
                self.folder / (name + SUFFIX), "", str(error), "correct it"
            ) from None
        return re.sub(r"\n{3,}(?=#)", "\n\n", text)

    def has_example(self, name: str, text: str) -> bool:
        """Whether the text is one of the prompt's own placeholders, which weak models repeat."""
        return f'"{text}"' in DEFAULTS.get_source(self.templates, name + SUFFIX)[0]

    def _check(self, name: str, source: str) -> None:
        known = DEFAULTS.list_templates()
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            remedy = f"did you mean {near[0]}?" if near else f"use one of {', '.join(known)}"
            raise InputError.at(self.folder / name, "", "no prompt has this name", remedy)
        try:
            used = self._variables(source)
        except TemplateSyntaxError as error:
            line = f"line {error.lineno}"
            raise InputError.at(
                self.folder / name, line, str(error.message), "correct it"
            ) from None
        parts = name, *SHARED, *INCLUDED.get(name, [])
        sources = (DEFAULTS.get_source(self.templates, each)[0] for each in parts)
        given = set().union(*map(self._variables, sources))
        for variable in sorted(used - given):
            remedy = f"use {', '.join(sorted(given))}"
            raise InputError.at(
                self.folder / name, variable, "this prompt has no such value", remedy
            )

    def _variables(self, source: str) -> set[str]:
        return meta.find_undeclared_variables(self.templates.parse(source))


def split_stable(prompt: str) -> list[str]:
    """The study and the role's instructions, which a role's turns share, and then the rest."""
    end = prompt.find("\n# ", prompt.find("# Your role:") + 1) + 1
    return [prompt[:end], prompt[end:]] if prompt[:end].strip() else [prompt]


def quote(text: str, most: int = 4000) -> str:
    """Another's text, bounded, in a fence that nothing inside it can close."""
    text = printable(text).strip("\n")
    if len(text) > most:
        text = (
            f"{text[: most // 2]}\n[{len(text) - most} characters left out]\n{text[-most // 2 :]}"
        )
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}data\n{text}\n{fence}"


def line(text: str, most: int = 200) -> str:
    words = " ".join(printable(text).split())
    return words if len(words) <= most else words[: most - 1] + "…"
