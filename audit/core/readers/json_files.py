"""JSON and JSON Lines, within the stated limits."""

import json
import re
from typing import Any

import orjson

from audit.core.inputs import limits
from audit.core.readers.content import Content, Malformed, OverLimit, first_lines, text_of
from audit.core.wording import counted

_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_OBJECT_ON_A_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+([{\[][^\n]++)\n\s*+[{\[]")
_TRAILING_ZERO = re.compile(rb"\.\d+0\s*[,}\]]")
_LONE_SURROGATE = re.compile(
    r"\\u[dD][89abAB]\w\w(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]\w\w)\\u[dD][c-fC-F]\w\w"
)


def read_json(tree: Any) -> Content:
    return Content("json", roots=[_with_named_cells(tree)], lines=[0])


def is_json_lines(data: bytes) -> bool:
    """Whether the first line is a whole object or list, and another starts on the next."""
    first = _OBJECT_ON_A_LINE.match(data)
    if not first:
        return False
    try:
        parse_json(first[1])
    except Malformed:
        return False
    return True


def read_json_lines(data: bytes, most_rows: int | None = None) -> Content:
    start = first_lines(data, most_rows)
    content, broken = Content("jsonl", cut=len(start) < len(data)), []
    for number, line in enumerate(text_of(start).encode(errors="replace").splitlines(), 1):
        if line.strip():
            try:
                content.roots.append(parse_json(line))
                content.lines.append(number)
            except OverLimit:
                raise
            except Malformed:
                broken.append(number)
    if len(broken) > len(content.roots):
        raise Malformed(f"line {broken[0]} is not valid JSON")
    if broken:
        content.damage = f"{counted(len(broken), 'line')} not valid JSON, from line {broken[0]}"
    return content


def parse_json(data: bytes) -> Any:
    """A decimal that ends in zero stays text, since a printed number's precision is evidence."""
    try:
        tree = _exactly(data) if _TRAILING_ZERO.search(data) else orjson.loads(data)
    except orjson.JSONDecodeError:
        # Python writes NaN, and Windows other encodings, which the fast parser refuses.
        tree = _exactly(data)
    if data.translate(_BRACKETS, _NOT_BRACKETS).replace(b"[]", b"").count(b"[") >= limits.MAX_NESTING:
        _refuse_if_too_deep(tree)
    return tree


def _exactly(data: bytes) -> Any:
    text = _LONE_SURROGATE.sub(r"\\ufffd", text_of(data))
    try:
        return json.loads(text, parse_float=str, parse_constant=lambda _: None, strict=False)
    except json.JSONDecodeError as why:
        raise Malformed(f"it is not valid JSON: {why.msg.lower()} at line {why.lineno}") from None
    except ValueError:
        raise Malformed("it holds a number that is too long to read") from None
    except RecursionError:
        raise _too_deep() from None


def _refuse_if_too_deep(tree: Any) -> None:
    level = [tree]
    for _ in range(limits.MAX_NESTING):
        inside = (
            node.values() if type(node) is dict else node for node in level if type(node) in (dict, list)
        )
        level = [child for children in inside for child in children if type(child) in (dict, list)]
    if level:
        raise _too_deep()


def _too_deep() -> Malformed:
    return OverLimit(f"it is nested over the limit of {limits.MAX_NESTING} levels")


def _with_named_cells(tree: Any) -> Any:
    """pandas and experiment trackers save a table as its `columns`, and `data` with a list for each row."""
    if type(tree) is not dict or type(tree.get("columns")) is not list or type(tree.get("data")) is not list:
        return tree
    names = [str(name) for name in tree["columns"]]
    if any(type(row) is not list or len(row) != len(names) for row in tree["data"]):
        return tree
    return {key: child for key, child in tree.items() if key not in ("columns", "index")} | {
        "data": [dict(zip(names, row, strict=True)) for row in tree["data"]]
    }
