"""The one pattern language of manifests: `{name}` captures, `*` matches anything, `**/` any folders.

Patterns are matched by RE2, through Arrow, so no pattern can take more than linear time.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from audit.core.errors import AuditError

Levels = Mapping[str, Sequence[str]]

_PIECE = re.compile(
    r"\\(?P<escaped>.)|\{(?P<capture>\w+)\}|(?P<wild>\*\*/|\*\*|\*)|(?P<plain>[^\\{}*]+)", re.S
)
_SPECIAL = re.compile(r"[\\{}*]")
_SPECIAL_TO_RE2 = re.compile(r"[\\.+*?()|\[\]{}^$]")
# Captures of these names match only digits (or one of `item_names`), unless they are the whole pattern.
_NUMBERED = ("item", "repeat", "order")


def literal(text: str) -> str:
    """The pattern that matches this text alone."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def captures(pattern: str) -> list[str]:
    """The names that a pattern captures. Raises ValueError if it is malformed."""
    return [text for kind, text in _pieces(pattern) if kind == "capture"]


def plain(pattern: str) -> str | None:
    """The only text that a pattern matches, or None if it has a capture or a wildcard."""
    pieces = _pieces(pattern)
    return None if any(kind in ("capture", "wild") for kind, _ in pieces) else "".join(t for _, t in pieces)


class Extracted(NamedTuple):
    matched: NDArray[np.bool_]
    # None where the text did not match, or its pattern has no such capture.
    columns: dict[str, NDArray[np.object_]]


def extract(
    patterns: Sequence[str],
    texts: Sequence[str],
    levels: Levels | None = None,
    paths: bool = False,
    item_names: Sequence[str] = (),
) -> Extracted:
    """For each text, the captures of the first pattern that matches all of it."""
    matched = np.zeros(len(texts), bool)
    columns: dict[str, NDArray[np.object_]] = {}
    waiting, array = np.arange(len(texts)), _as_arrow(texts if patterns else [])
    for pattern in patterns:
        try:
            result = pc.extract_regex(array, _regex(pattern, levels or {}, paths, item_names))
        except pa.ArrowInvalid:
            raise AuditError(f"the pattern {pattern[:80]!r} is too large to match") from None
        hit = result.is_valid().to_numpy(zero_copy_only=False)
        matched[waiting[hit]] = True
        for name, found in zip(captures(pattern), result.filter(hit).flatten()[1:], strict=True):
            column = columns.setdefault(name, np.full(len(texts), None, object))
            column[waiting[hit]] = found.to_numpy(zero_copy_only=False)
        waiting, array = waiting[~hit], array.filter(~hit)
    return Extracted(matched, columns)


def _as_arrow(texts: Sequence[str]) -> pa.Array:
    try:
        return pa.array(texts, pa.string())
    except UnicodeEncodeError:
        return pa.array([text.encode(errors="replace") for text in texts], pa.string())


@lru_cache(maxsize=4096)
def _pieces(pattern: str) -> list[tuple[str, str]]:
    pieces, position = [], 0
    while position < len(pattern):
        piece = _PIECE.match(pattern, position)
        if not piece or not piece.lastgroup:
            raise ValueError(f"the pattern {pattern!r} has a stray {pattern[position]!r}")
        pieces.append((piece.lastgroup, piece[piece.lastgroup]))
        position = piece.end()
    return pieces


def _regex(pattern: str, levels: Levels, paths: bool, item_names: Sequence[str]) -> str:
    anything = "[^/]" if paths else "."
    wild = {"*": f"{anything}*?", "**": ".*", "**/": "(?:.*/)?"}
    pieces = _pieces(pattern)
    parts = []
    for position, (kind, text) in enumerate(pieces):
        if kind != "capture":
            parts.append(wild[text] if kind == "wild" else _quoted(text))
            continue
        if text in levels:
            body = _any_of(levels[text])
        elif text in _NUMBERED and len(pieces) > 1:
            body = rf"(?i:{_any_of(item_names)})|\d+" if text == "item" and item_names else r"\d+"
        else:
            body = f"{anything}+?"
        parts.append(f"(?P<c{position}>{body})")
    # Arrow wants at least one group, so an empty one comes first.
    return f"(?s)^(?P<start>){''.join(parts)}$"


def _any_of(texts: Sequence[str]) -> str:
    return "|".join(_quoted(text) for text in sorted(texts, key=len, reverse=True))


def _quoted(text: str) -> str:
    return _SPECIAL_TO_RE2.sub(r"\\\g<0>", text.encode(errors="replace").decode())
