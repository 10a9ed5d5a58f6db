"""Labels that stand in a file of settings beside the results, such as each run's `config.yaml`."""

import tomllib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import yaml

from audit.core.inputs import limits
from audit.core.loaders.coded import Coded, as_text
from audit.core.loaders.fields import SETTINGS
from audit.core.loaders.members import Members
from audit.core.readers.content import Malformed, text_of
from audit.core.readers.files import extension
from audit.core.readers.json_files import parse_json
from audit.core.sources.snapshot import Snapshot, Unreadable

_MOST_SECTIONS, _DEEPEST = 100, 6
_YAML_NULLS = ("null", "~", "")


class SettingsFiles:
    def __init__(self, snapshot: Snapshot, members: Members) -> None:
        self._snapshot, self._members = snapshot, members

    def column(self, field: str) -> Coded:
        """A value for each of the group's files."""
        return Coded.of([fields.get(field) for fields in self._fields])

    @cached_property
    def _fields(self) -> list[dict[str, str]]:
        members, name = self._members, self._members.group.settings or ""
        places = [settings_of(path, name, self._snapshot) for path in members.paths]
        read = dict(read_settings(self._snapshot, sorted({place for place in places if place})))
        found = []
        for file, place in enumerate(places):
            fields = read.get(place or "", Unreadable("there is none"))
            if isinstance(fields, Unreadable):
                members.partly_read[file] = f"its labels in {place or name} were not read: {fields.reason}"
            found.append({} if isinstance(fields, Unreadable) else fields)
        return found


def settings_of(path: str, name: str, snapshot: Snapshot) -> str | None:
    """The nearest file of that name, in a file's folder or above. `*` stands for the file's stem."""
    *folders, own = path.split("/")
    name = name.replace("*", own.rpartition(".")[0])
    places = ("/".join([*folders[:depth], name]) for depth in range(len(folders), -1, -1))
    return next((place for place in places if place in snapshot.entries), None)


def read_settings(snapshot: Snapshot, paths: list[str]) -> Iterator[tuple[str, dict[str, str] | Unreadable]]:
    for path, content in snapshot.read(paths):
        try:
            yield path, content if isinstance(content, Unreadable) else _flattened(_parsed(path, content))
        except Malformed as why:
            yield path, Unreadable(str(why))


def _parsed(path: str, data: bytes) -> Any:
    kind = extension(path)
    if kind not in ("yaml", "yml", "toml"):
        return parse_json(data)
    if len(data) > limits.MAX_SOURCE_BYTES:
        raise Malformed(f"it is over the limit of {limits.mebibytes(limits.MAX_SOURCE_BYTES)}")
    try:
        return tomllib.loads(text_of(data)) if kind == "toml" else yaml.load(text_of(data), yaml.BaseLoader)
    except (ValueError, yaml.YAMLError, RecursionError):
        raise Malformed(f"it is not valid {kind.upper()}") from None


def _flattened(tree: Any) -> dict[str, str]:
    """Breadth first and bounded, since YAML's aliases can repeat a tree without end."""
    fields: dict[str, str] = {}
    waiting = [(SETTINGS, tree)]
    for start, node in waiting:
        for key, child in node.items() if type(node) is dict else ():
            if type(child) is dict and len(waiting) < _MOST_SECTIONS and start.count("/") < _DEEPEST:
                waiting.append((f"{start}{key}/", child))
            elif type(child) not in (dict, list) and (text := as_text(child) or "") not in _YAML_NULLS:
                fields[f"{start}{key}"] = text
    return fields
