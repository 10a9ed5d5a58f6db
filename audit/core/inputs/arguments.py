"""Makes every wrong call of a public function an `AuditError`."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from numbers import Integral, Real
from pathlib import Path
from types import UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin

from audit.core.errors import AuditError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_ACCEPTED: dict[type, Any] = {int: Integral, float: Real, bool: Integral, Path: os.PathLike}


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Check each argument against its annotation."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*positional: Arguments.args, **named: Arguments.kwargs) -> Result:
        try:
            call = signature.bind(*positional, **named)
        except TypeError as error:
            raise AuditError(f"{function.__name__}: {error}") from None
        for name, value in call.arguments.items():
            call.arguments[name] = value = list(value) if isinstance(value, Iterator) else value
            parameter = signature.parameters[name]
            if not _fits(value, parameter.annotation):
                shown = repr(value) if len(repr(value)) <= 60 else f"a {type(value).__name__}"
                raise AuditError(f"`{name}` must be {_described(parameter.annotation)}, not {shown}")
        try:
            return function(*call.args, **call.kwargs)
        except OSError as error:
            raise AuditError(str(error)) from error

    return checked


def _fits(value: object, annotation: Any) -> bool:
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Any, inspect.Parameter.empty):
        return True
    if kind in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if kind is Iterable:
        return isinstance(value, Iterable) and all(_fits(each, parts[0]) for each in value)
    if isinstance(value, str | Path) and "\0" in str(value):
        return False
    return not isinstance(kind, type) or isinstance(value, _ACCEPTED.get(kind, kind))


def _described(annotation: Any) -> str:
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType):
        return " or ".join(map(_described, parts))
    if kind is Iterable:
        return f"a list of {_described(parts[0])}"
    return "None" if kind is type(None) else kind.__name__
