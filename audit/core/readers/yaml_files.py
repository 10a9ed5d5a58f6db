"""YAML as plain lists, maps and values. Tags are ignored, so nothing is constructed or run."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from audit.core.inputs import limits
from audit.core.readers.content import Content, Malformed, OverLimit, cell_text, text_of

# As in JSON. So `no` stays a word, and `3.50` keeps its printed precision.
_CONSTANTS = {"true": True, "false": False, **dict.fromkeys(("null", "~", "", ".nan"))}
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
_DECIMAL = re.compile(r"-?[0-9]{1,18}\.(?:0|[0-9]{0,20}[1-9])")
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_SMALLEST_ALLOWANCE = 2**20


@dataclass
class _Node:
    """A value with its size and height, were its aliases written out."""

    value: Any
    size: int = 1
    height: int = 0
    anchor: str | None = None


def read_yaml(data: bytes) -> Content:
    """Several documents in one file are a list."""
    if len(data) > limits.MAX_YAML_BYTES:
        raise OverLimit(f"it is over the limit of {limits.mebibytes(limits.MAX_YAML_BYTES)} for YAML")
    try:
        documents = _documents(text_of(data))
    except yaml.YAMLError as why:
        mark = getattr(why, "problem_mark", None)
        raise Malformed("it is not valid YAML" + (f" at line {mark.line + 1}" if mark else "")) from None
    return Content("yaml", roots=[documents[0] if len(documents) == 1 else documents], lines=[0])


def _documents(text: str) -> list[Any]:
    allowance = max(_SMALLEST_ALLOWANCE, min(limits.MAX_YAML_GROWTH * len(text), 4 * limits.MAX_YAML_BYTES))
    anchors: dict[str | None, _Node] = {}
    unfinished = [_Node([])]
    for event in yaml.parse(text, _PARSER):
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(_scalar(event), 1 + len(event.value), 0, event.anchor)
        elif isinstance(event, yaml.CollectionStartEvent):
            unfinished.append(_Node([], anchor=event.anchor))
            _refuse_if_too_deep(len(unfinished) - 1)
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            node = unfinished.pop()
            node.value = _mapping(node.value) if isinstance(event, yaml.MappingEndEvent) else node.value
            node.height += 1
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise Malformed(f"the alias at line {event.start_mark.line + 1} names nothing before it")
            node = anchors[event.anchor]
            _refuse_if_too_deep(len(unfinished) - 1 + node.height)
        else:
            continue
        anchors[node.anchor], parent = node, unfinished[-1]
        parent.value.append(node.value)
        parent.size, parent.height = parent.size + node.size, max(parent.height, node.height)
        if parent.size > allowance:
            raise OverLimit(f"its aliases make it over {limits.MAX_YAML_GROWTH} times as large")
    return unfinished[0].value


def _scalar(event: yaml.ScalarEvent) -> Any:
    text = event.value
    if event.style:
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else _CONSTANTS.get(text[:6].lower(), text)


def _mapping(keys_and_values: list[Any]) -> dict[str, Any]:
    """`<<` brings in the keys of other maps."""
    own = dict(zip(map(cell_text, keys_and_values[::2]), keys_and_values[1::2], strict=True))
    merged = own.pop("<<", [])
    for other in merged if type(merged) is list else [merged]:
        own = other | own if type(other) is dict else own
    return own


def _refuse_if_too_deep(depth: int) -> None:
    if depth > limits.MAX_NESTING:
        raise OverLimit(f"it is nested over the limit of {limits.MAX_NESTING} levels")
