"""Hides secrets and the user's own folders. All output passes through `redacted`."""

import dataclasses
import hashlib
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

Value = TypeVar("Value")

HIDDEN = "[hidden]"
# A shorter string would be found in ordinary words and numbers.
SHORTEST_SECRET = 6

_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_VENDOR_KEY = re.compile(
    rf"{_START}(?:(?:sk|xai|pplx|nvapi|glpat|xox[abprs])-(?=[\w-]{{0,40}}(?:\d|(?-i:[a-z][A-Z])))[\w-]{{16,}}"
    r"|sk-(?:proj|ant|svcacct)-[\w-]{4,}"
    r"|(?:hf|r8|gsk|gh[pousr])_[a-z0-9]{20,}|github_pat_\w{20,}|ya29\.[\w-]{20,}"
    r"|eyJ[\w-]{8,300}\.eyJ[\w-]{8,}\.[\w-]*|(?-i:A[KS]IA[A-Z0-9]{16}))"
    r"|AIza[\w-]{16,}|sk-(?:proj|ant|svcacct)-[\w-]{32,}",
    re.IGNORECASE | re.ASCII,
)
_SPLIT_KEY_STARTS = "sk- xai- pplx- nvapi- glpat- xox hf_ r8_ gsk_ ghp_ gho_ ghs_ github_pat_ AIza".split()  # noqa: SIM905
_LONG_WORD = re.compile(r"[A-Za-z0-9]{32,}")
_PRIVATE_KEY = re.compile(r"(?s)(?<=PRIVATE KEY-----)(?!\s*(?:\[hidden]|\Z))[^-]+")
_USER_AND_PASSWORD = re.compile(r"(?<=://)(?!git@)[^/\s\"'<>]+@")
_SECRET_NAME = r"(?:api|access|auth|secret|private|subscription)[ _-]?key|token|secret|passw(?:or)?d"
_IN_A_QUERY = re.compile(
    r"([?&;](?:[\w-]{0,30}(?:key|token|secret|password|signature|credential)|sig|auth)=)[\w.~%+/=-]{4,}", re.I
)
_NAMED = re.compile(
    rf"((?:(?:{_SECRET_NAME})(?: provided| is)?\\?[\"']?]? ?[:=]|\bBearer|Authorization: Basic) ?\\?[\"']?)"
    r"(?=[\w.~+/=-]{0,60}\d)(?=[\w.~+/=-]{0,60}[a-z])(?!(?-i:[A-Z]+_[A-Z_]+\d*)\b)[\w~+/=-][\w.~+/=-]{8,}[\w=]",
    re.IGNORECASE | re.ASCII,
)
# Text that holds none of these holds no secret. It is also run by Arrow, over whole columns.
_HINTS = (
    r"sk-|xai-|pplx-|nvapi-|glpat-|xox.-|hf_|r8_|gsk_|gh._|github_pat_|ya29|eyJ|A[KS]IA|AIza|://|key|token"
    r"|secret|passw|bearer|authorization|sig=|signature=|credential=|auth=|[a-z0-9]{32}"
)
_RANDOM_PATH_PART = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?:.*[A-Za-z0-9]{16}.*|[0-9a-fA-F-]{32,})")
_ADDRESS = re.compile(r"(?s)(\w+://)(?:([^/]*)@)?([^/?#]*)([^?#]*)\??([^#]*).*")

_remembered: frozenset[str] = frozenset()


def redacted(value: Value) -> Value:
    """Text, or anything that holds text, with secrets hidden and the home folder written as `~`.

    It looks inside containers, dataclasses, pydantic models and data frames, and changes none of them.
    """
    return _Redactor.current().anything(value)


def without_keys(value: Value) -> Value:
    """Hides only what has a key's shape, so the result is the same in every process and on every machine."""
    return _KeyRedactor(frozenset(), "").anything(value)


def remember_secret(secret: str) -> None:
    """Hide this exact text from now on, whatever its shape: a key that was given, which a server may echo."""
    global _remembered
    if len(secret) >= SHORTEST_SECRET:
        _remembered |= {secret}


def remember_keys_in(paths: Iterable[str]) -> None:
    """Hide the parts of each key too, since a file's name is split into labels at `-` and `_`."""
    text = "\n".join(paths)
    for key in _VENDOR_KEY.findall(text) if any(start in text for start in _SPLIT_KEY_STARTS) else ():
        for part in re.split(r"[-_.]", key):
            if len(part) >= 8 and _is_random(part):
                remember_secret(part)


def shown_address(url: str) -> str:
    """An address with no user, password, query or token in its path. Those are remembered as secrets."""
    found = _ADDRESS.fullmatch(url)
    if not found:
        return redacted(url)
    scheme, login, host, path, query = found.groups("")
    user, _, password = login.partition(":")
    secrets = [password, *filter(_RANDOM_PATH_PART.fullmatch, [user, *path.split("/")])]
    for name, _, text in (pair.partition("=") for pair in query.split("&")):
        if _IN_A_QUERY.match(f"?{name}={text}") or _RANDOM_PATH_PART.fullmatch(text or name):
            secrets.append(text or name)
    for secret in secrets:
        remember_secret(secret)
        remember_secret(unquote(secret))
    return redacted(f"{scheme}{'git@' if login == 'git' else ''}{host}{path}")


def shown_path(path: Path | str) -> str:
    """A path that names none of the user's folders outside the working one: from there, or by name alone."""
    place, here = Path(os.path.abspath(Path(path).expanduser())), Path.cwd()  # noqa: PTH100
    home = Path("~").expanduser()
    passes_home = place.is_relative_to(home) and not here.is_relative_to(home)
    if place.is_relative_to(here) and not passes_home:
        return redacted(place.relative_to(here).as_posix())
    if here.is_relative_to(place.parent) and not passes_home:
        return redacted(Path(os.path.relpath(place)).as_posix())
    return "~" if place == home else redacted(place.name)


def _is_random(word: str) -> bool:
    """Whether capitals, small letters and digits alternate as in a key, and not as in a name or a hash."""
    kinds = [(letter.isdigit(), letter.isupper()) for letter in word]
    changes = sum(first != second for first, second in pairwise(kinds))
    return word not in (word.lower(), word.upper()) and changes >= 0.4 * len(word)


def _numbered(key: str) -> str:
    """Two keys that serve as labels stay two labels."""
    return f"[hidden-{hashlib.sha256(key.encode()).hexdigest()[:6]}]"


def _keys_numbered(text: str) -> str:
    hidden = _VENDOR_KEY.sub(lambda key: _numbered(key[0]), text)
    return _LONG_WORD.sub(lambda word: _numbered(word[0]) if _is_random(word[0]) else word[0], hidden)


class _Redactor:
    def __init__(self, secrets: frozenset[str], home: str) -> None:
        exact = [re.escape(secret) for secret in sorted(secrets, key=lambda secret: (-len(secret), secret))]
        self._exact = re.compile("|".join(exact), re.IGNORECASE) if exact else None
        # A home such as /root names nobody, and a release's own code may well mention it.
        homes = [re.escape(home)] if len(Path(home).parts) > 2 else []
        self._home = re.compile(rf"{homes[0]}(?![\w-])") if homes else None
        self._hints = "|".join([_HINTS, *exact, *homes])
        self._hinted = re.compile(self._hints, re.IGNORECASE).search

    @staticmethod
    def current() -> "_Redactor":
        return _redactor(_remembered, str(Path("~").expanduser()))

    def text(self, text: str) -> str:
        if not self._hinted(text):
            return text
        hidden = _keys_numbered(text)
        if self._exact:
            hidden = self._exact.sub(HIDDEN, hidden)
        hidden = _USER_AND_PASSWORD.sub("", _PRIVATE_KEY.sub(HIDDEN, hidden))
        hidden = _NAMED.sub(rf"\1{HIDDEN}", _IN_A_QUERY.sub(rf"\1{HIDDEN}", hidden))
        if self._home:
            hidden = self._home.sub("~", hidden)
        return text if hidden == text else hidden

    def anything(self, value: Any) -> Any:
        """What holds nothing to hide is returned itself, so large tables are not copied."""
        if isinstance(value, str):
            return self.text(value)
        if value is None or isinstance(value, int | float):
            return value
        if isinstance(value, dict):
            pairs = list(value.items())
            return value if (hidden := self.anything(pairs)) is pairs else dict(hidden)
        if isinstance(value, list | tuple | set | frozenset):
            parts = [self.anything(part) for part in value]
            if all(new is old for new, old in zip(parts, value, strict=True)):
                return value
            return getattr(value, "_make", type(value))(parts)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            changes = self._changes(value, [field.name for field in dataclasses.fields(value) if field.init])
            return dataclasses.replace(value, **changes) if changes else value
        if hasattr(type(value), "model_fields"):
            changes = self._changes(value, list(type(value).model_fields))
            return value.model_copy(update=changes) if changes else value
        if hasattr(type(value), "isetitem"):
            return self._frame(value)
        if isinstance(value, Path) or getattr(value, "ndim", None):
            plain = str(value) if isinstance(value, Path) else value.tolist()
            return value if (hidden := self.anything(plain)) is plain else hidden
        return value

    def _changes(self, holder: Any, names: list[str]) -> dict[str, Any]:
        values = ((name, getattr(holder, name)) for name in names)
        return {name: new for name, old in values if (new := self.anything(old)) is not old}

    def _frame(self, frame: Any) -> Any:
        names = list(frame.columns)
        columns = {at: self._column(column) for at, (_, column) in enumerate(frame.items())}
        changed = {at: column for at, column in columns.items() if column is not None}
        headings = self.anything(names)
        if not changed and headings is names:
            return frame
        frame = frame.set_axis(headings, axis="columns")
        for at, column in changed.items():
            frame.isetitem(at, column)
        return frame

    def _column(self, column: Any) -> Any:
        """None if it holds nothing to hide."""
        import pandas as pd

        if column.dtype.kind != "O":
            return None
        if column.dtype == object:
            cells = column.tolist()
            hidden = self.anything(cells)
            return None if hidden is cells else pd.Series(hidden, column.index, dtype=object)
        is_coded = isinstance(column.dtype, pd.CategoricalDtype)
        texts = pd.Series(column.cat.categories if is_coded else column.dropna().unique())
        if isinstance(texts.dtype, pd.StringDtype):
            texts = texts[texts.str.contains(f"(?i){self._hints}")]
        changes = {old: new for old in texts if (new := self.anything(old)) is not old}
        if not changes:
            return None
        replaced = column.astype(object).map(lambda cell: changes.get(cell, cell), na_action="ignore")
        return replaced.astype("str").astype("category" if is_coded else column.dtype)


class _KeyRedactor(_Redactor):
    def text(self, text: str) -> str:
        hidden = _keys_numbered(text) if self._hinted(text) else text
        return text if hidden == text else hidden


_redactor = lru_cache(maxsize=1)(_Redactor)
