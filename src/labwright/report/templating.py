"""The pages' templates, style and script."""

from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from labwright.facts.text import counted, duration, literal, percent

TEMPLATES = Environment(
    loader=PackageLoader("labwright.report"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)
TEMPLATES.filters |= {each.__name__: each for each in (counted, duration, literal, percent)}
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def asset(name: str) -> Markup:
    path = resources.files("labwright.report").joinpath("templates", name)
    return Markup(path.read_text("utf-8"))
