"""Reads a file that a user wrote or kept, and says in one line what is wrong with it."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from audit.core.errors import AuditError
from audit.core.inputs import limits
from audit.core.inputs.text import decode
from audit.core.wording import listed

Model = TypeVar("Model", bound=BaseModel)


def read_settings_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limits.MAX_SETTINGS_BYTES + 1)
    except OSError as error:
        raise AuditError(f"{path} cannot be read: {error.strerror}") from None
    check_size(len(data), str(path))
    return decode(data)


def check_size(size: int, name: str) -> None:
    if size > limits.MAX_SETTINGS_BYTES:
        raise AuditError(f"{name} is over the limit of {limits.mebibytes(limits.MAX_SETTINGS_BYTES)}")


def parse_toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise AuditError(f"{name} is not valid TOML: {error}") from None


def validated(model: type[Model], data: Any, name: str) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = error.errors()
    # A file from a later release breaks in many places, and its version is the cause of them all.
    for problem in problems:
        if problem["loc"] in (("version",), ("schema_version",)) and problem["type"] == "literal_error":
            if problem["input"] == "1":
                raise AuditError(f"{name}: write its version as the number 1, with no quotes")
            raise AuditError(
                f"{name} has format version {problem['input']!r}, which this trait-audit cannot read"
            )
    first = problems[0]
    message = first["msg"].removeprefix("Value error, ")
    if first["type"] == "extra_forbidden":
        keys = _keys_at(model, first["loc"][:-1])
        close = get_close_matches(str(first["loc"][-1]), keys, 1)
        message = "unknown key" + (f"; did you mean {close[0]}?" if close else ".") * bool(keys)
        message += f" The keys here are {listed(keys, len(keys))}" * bool(keys)
    more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
    raise AuditError(": ".join(filter(None, [name, _place(first["loc"]), message])) + more)


def _keys_at(model: type[BaseModel], steps: tuple[int | str, ...]) -> list[str]:
    """The keys of the table that these steps lead to. A step may also be an index or a union's tag."""
    models = [model]
    for step in steps:
        fields = [field for each in models for key, field in _fields(each).items() if key == step]
        tagged = [each for each in models if step in (each.__name__, *_tags(each))]
        models = [inner for field in fields for inner in _models_in(field.annotation)] or tagged or models
    return sorted({key for each in models for key in _fields(each)})


def _fields(model: type[BaseModel]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _tags(model: type[BaseModel]) -> list[Any]:
    annotations = [field.annotation for field in model.model_fields.values()]
    return [
        get_args(each)[0] for each in annotations if get_origin(each) is Literal and not get_args(each)[1:]
    ]


def _models_in(annotation: Any) -> list[type[BaseModel]]:
    if not get_origin(annotation) and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for part in get_args(annotation) for model in _models_in(part)]


def _place(steps: tuple[int | str, ...]) -> str:
    """Entries are counted from 1, as a person counts them in the file."""
    return "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
