"""Reading users' YAML into models, with errors that give file, field and remedy."""

import difflib
import io
import json
import os
import re
import typing
from collections.abc import Container
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from labwright.errors import InputError

MAX_BYTES = 1 << 20
# Text from a web page has them where YAML wants a space, and they look the same.
NO_BREAK = re.compile(r"(?:^[ -]*|:)\xa0", re.MULTILINE)
M = TypeVar("M", bound=BaseModel)


class Input(BaseModel):
    """Something that a user writes."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
    )


def check_variable(name: str) -> str:
    if name and not (name.isidentifier() and name.isupper()):
        raise ValueError("it is not a variable's name; give one such as MY_KEY, not the key")
    return name


KeyVariable = Annotated[str, AfterValidator(check_variable)]
WholePath = Annotated[
    str, AfterValidator(lambda path: path and str(Path(path).expanduser().absolute()))
]


def read_small(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            remedy = "keep only what is needed; a study's data belongs in its data folder"
            raise InputError.at(path, "", "the file is over 1 MB", remedy)
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError.at(path, "", "the file is missing", "create it") from None
    except OSError as error:
        raise InputError.at(path, "", str(error.strerror), "make it a readable file") from None


def read_text(path: Path) -> str:
    try:
        return read_small(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError.at(path, "", "the file is not UTF-8", "save it as UTF-8") from None


def as_text(data: bytes) -> str:
    """With any system's line ends, and whatever bytes a comment may hold."""
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace").read()


def parse_yaml(text: str, source: Path | str) -> Any:
    """YAML 1.2, in which `1e-3` is a number and `no` is a word."""
    try:
        return YAML(typ="safe", pure=True).load(text)
    except MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
        remedy = "indent with spaces, give each key once, and quote text that holds ': '"
        if space := NO_BREAK.search(text):
            number = text.count("\n", 0, space.start()) + 1
            remedy = f"retype the no-break space in line {number} as a plain one; {remedy}"
        raise InputError.at(source, line, str(error.problem), remedy) from None
    except (YAMLError, ValueError, RecursionError) as error:
        raise InputError.at(source, "", str(error), "save it as plain YAML text") from None


def read_mapping(path: Path) -> dict[str, Any]:
    values = parse_yaml(read_text(path), path)
    if not isinstance(values, dict | None):
        raise InputError.at(path, "", "it holds no keys", "write lines of the form `key: value`")
    return {key: value for key, value in (values or {}).items() if value is not None}


def read_json_object(path: Path, remedy: str) -> dict[str, Any]:
    try:
        values = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError.at(path, f"line {error.lineno}", error.msg, remedy) from None
    if not isinstance(values, dict):
        raise InputError.at(path, "", "it is not a JSON object", remedy)
    return values


def require_empty(
    folder: Path, remedy: str = "name a new folder", but: Container[str] = ()
) -> None:
    """It may be absent, or hold the names in `but`."""
    if os.path.lexists(folder) and (
        not folder.is_dir() or any(path.name not in but for path in folder.iterdir())
    ):
        raise InputError.at(folder, "", "it exists and is not empty", remedy)


def validate(model: type[M], values: Any, source: Path | str) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        errors = failure.errors()
        # A misspelt key is also a missing one: say it once.
        meant = {(*e["loc"][:-1], suggestion(model, e)) for e in errors}
        kept = [e for e in errors if e["type"] != "missing" or e["loc"] not in meant]
        raise InputError("\n".join(str(explain(model, e, source)) for e in kept[:20])) from None


def explain(model: type[BaseModel], error: ErrorDetails, source: Path | str) -> InputError:
    field = ".".join(map(str, error["loc"]))
    keys = keys_at(model, error["loc"][:-1])
    about = keys.get(str(error["loc"][-1])) if error["loc"] else None
    problem = error["msg"][0].lower() + error["msg"][1:]
    remedy = f"correct it. {about}" if about else "correct it"
    match error["type"]:
        case "extra_forbidden":
            guess = suggestion(model, error)
            problem = "unknown key"
            remedy = f"did you mean `{guess}`?" if guess else f"use one of {', '.join(keys)}"
        case "missing":
            problem, remedy = "it is missing", f"add it. {about or ''}"
        case "value_error":
            problem, _, remedy = str(error["ctx"]["error"]).partition("; ")
        case "string_type":
            problem, remedy = "it must be text", "put it in quotes"
        case "model_type":
            problem = "it must have keys of its own"
            remedy = f"write it as {{key: value}}, with {', '.join(keys_at(model, error['loc']))}"
        case _ if not isinstance(error["input"], list | dict):
            problem += f", not {error['input']!r:.60}"
    return InputError.at(source, field, problem, remedy)


def suggestion(model: type[BaseModel], error: ErrorDetails) -> str | None:
    if error["type"] != "extra_forbidden":
        return None
    keys = keys_at(model, error["loc"][:-1])
    name = str(error["loc"][-1]).lower()
    # A key put one level too high, such as `trials` for `budget.trials`.
    nested = [f"{key}.{name}" for key in keys if name in keys_at(model, (*error["loc"][:-1], key))]
    return next(iter(nested or difflib.get_close_matches(name, keys, n=1)), None)


def keys_at(model: type[BaseModel], place: tuple[int | str, ...]) -> dict[str, str | None]:
    """The keys allowed at a place in a model, each with its description."""
    kind: Any = model
    for step in place:
        if is_model(kind):
            field = kind.model_fields.get(step)
            kind = field and field.annotation
        else:  # A list's or a dict's items.
            kind = next(filter(is_model, typing.get_args(kind)), None)
    fields = kind.model_fields if is_model(kind) else {}
    return {name: field.description for name, field in fields.items()}


def is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)
