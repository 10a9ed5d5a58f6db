"""Sorts files by shape. In a large folder only some are opened, and the words in the paths tell the rest."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from audit.core.discovery import words as w
from audit.core.discovery.contents import Kind, spread, usual_kind
from audit.core.loaders.summaries import printed_number
from audit.core.loaders.values import trait_of
from audit.core.manifest.groups import Format
from audit.core.readers.content import Content, Malformed, Table
from audit.core.readers.files import extension, format_of, read_file
from audit.core.readers.text_lines import parse_line
from audit.core.readers.transcripts import LINE
from audit.core.sources.snapshot import Snapshot, Unreadable

# A folder of more files than this is sampled.
OPEN_ALL_UP_TO = 1200
_FIRST_SAMPLE, _MOST_NOVEL, _MOST_SPLITS = 40, 400, 10
_HEAD_ROWS, _HEAD_LINES, _VALUES_OF_A_FIELD, _COLUMNS_LOOKED_AT = 24, 400, 6, 60
_DEEPEST = 9
_RATED = (Kind.RATING, Kind.WORDED, Kind.SHEET)
_TO_SPACES = str.maketrans(dict.fromkeys(string.punctuation + string.digits, " "))
_NEVER_DATA = re.compile(
    r"(?:^|/)(?:\.|__MACOSX/|node_modules/|~\$)|(?:^|/)(?:readme|licen[sc]e|requirements|changelog|contributing"
    r"|notice|code_of_conduct|security|citation|package(?:-lock)?\.json|pnpm-lock|tsconfig|environment\.y)[^/]*$",
    re.IGNORECASE,
)


class Shape(NamedTuple):
    """Files of one shape have the same fields, with ratings in the same ones."""

    format: Format
    delimiter: str | None
    header: bool | None
    # A table's headings, or the paths to a tree's values with the keys that are data masked.
    form: tuple[str, ...]
    rated: frozenset[str]


@dataclass
class Inventory:
    snapshot: Snapshot
    # A workbook is listed under the shape of each of its sheets.
    paths: dict[Shape, list[str]] = field(default_factory=lambda: defaultdict(list))
    unreadable: dict[str, str] = field(default_factory=dict)
    _opened: dict[str, tuple[Shape, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, snapshot: Snapshot, paths: list[str]) -> "Inventory":
        inventory, buckets = cls(snapshot), defaultdict(list)
        for path in paths:
            buckets[path.count("/"), extension(path), path[: path.find("/") + 1]].append(path)
        for (_, ending, _), bucket in buckets.items():
            if format_of(f"a.{ending}") is None:
                bucket = [
                    path for path in bucket if path.endswith(("/log", "/logs")) or path in ("log", "logs")
                ]
            bucket = [path for path in bucket if not is_never_data(path)]
            if len(bucket) > OPEN_ALL_UP_TO:
                by_size = sorted(bucket, key=lambda path: snapshot.entries[path].size)
                inventory._open([*novel(bucket, _MOST_NOVEL), *by_size[:5], *by_size[-5:]])
            inventory._divide(bucket, _MOST_SPLITS)
        return inventory

    def _open(self, paths: list[str]) -> None:
        fresh = [
            one for one in dict.fromkeys(paths) if one not in self._opened and one not in self.unreadable
        ]
        for path, data in self.snapshot.read(fresh):
            try:
                if isinstance(data, Unreadable):
                    raise Malformed(data.reason)
                self._opened[path] = shapes_of(_head(path, data))
            except Malformed as why:
                self.unreadable[path] = str(why)

    def _divide(self, paths: list[str], splits: int) -> None:
        is_large = len(paths) > OPEN_ALL_UP_TO
        self._open(spread(paths, _FIRST_SAMPLE) if is_large else paths)
        known = {path: self._opened[path] for path in paths if path in self._opened}
        shapes = Counter(known.values())
        word = _telling_word(known) if len(shapes) > 1 and is_large and splits else None
        if word:
            sides: dict[bool, list[str]] = defaultdict(list)
            for path in paths:
                sides[word in path and word in path_words(path)].append(path)
            for side in sides.values():
                self._divide(side, splits - 1)
            return
        usual, count = shapes.most_common(1)[0] if shapes else ((), 0)
        if count < 0.8 * len(known) or not usual:
            self._open(paths)
        for path in paths:
            for shape in () if path in self.unreadable else self._opened.get(path, usual):
                self.paths[shape].append(path)


def _head(path: str, data: bytes) -> Content:
    if format_of(path) not in ("text", None):
        return read_file(path, data, most_rows=_HEAD_ROWS)
    lines = [line.split()[:8] for line in data[:20_000].decode(errors="replace").splitlines()[:_HEAD_ROWS]]
    # A log that prints labels, a trait and its score on each line is a table.
    if len(lines) > 4 and all(
        any(map(trait_of, cells[1:-1]))
        and any(map(printed_number, cells))
        and not parse_line(" ".join(cells)).is_named_item
        for cells in lines
    ):
        return read_file(path, data, "table", " ", False, _HEAD_ROWS)
    return read_file(path, data, most_rows=_HEAD_LINES)


def is_never_data(path: str) -> bool:
    return bool(_NEVER_DATA.search(path))


def shapes_of(content: Content) -> tuple[Shape, ...]:
    how = content.format, content.delimiter, content.header
    if content.tables:
        return tuple({Shape(*how, table.header, _rated_columns(table)): 0 for table in content.tables})
    leaves = defaultdict(list)
    for root in spread(content.roots, _VALUES_OF_A_FIELD):
        for path, value in _leaves(root, "", _DEEPEST):
            leaves[path].append(value)
    kinds = {path: usual_kind(spread(some, _VALUES_OF_A_FIELD)) for path, some in leaves.items()}
    rated = [path for path, kind in kinds.items() if kind in _RATED]
    # A run that failed throughout must not share a shape with prose that has the same keys.
    rated += ["blank"] * (set(kinds.values()) == {Kind.BLANK})
    return (Shape(*how, tuple(sorted(leaves)), frozenset(rated)),)


def _rated_columns(table: Table) -> frozenset[str]:
    """Only how many are rated, since one refusal would otherwise make a file a shape of its own."""
    rows = [cells for _, cells in spread(table.rows, _VALUES_OF_A_FIELD)]
    columns = spread(range(len(table.header)), _COLUMNS_LOOKED_AT)
    rated = sum(usual_kind(cells[column] for cells in rows) in _RATED for column in columns)
    return frozenset(["some"] * (rated > 0) + ["most"] * (rated > max(3, len(columns) / 2)))


def _leaves(node: Any, path: str, room: int) -> Iterator[tuple[str, Any]]:
    if type(node) is dict and room:
        fields = {key: is_field_name(key) for key in list(node)[:200] if key != LINE}
        data_keys = spread([key for key, is_field in fields.items() if not is_field], _VALUES_OF_A_FIELD)
        for key in (*(key for key, is_field in fields.items() if is_field), *data_keys):
            yield from _leaves(node[key], f"{path}/{key if fields[key] else '*'}", room - 1)
    elif type(node) is list and room:
        for child in spread(node, _VALUES_OF_A_FIELD if room > _DEEPEST - 3 else 2):
            yield from _leaves(child, f"{path}/*", room - 1)
    elif type(node) not in (dict, list):
        yield path, node


def is_field_name(key: str) -> bool:
    """Whether a key names a part of a record, as opposed to a model, a condition or an item."""
    found = w.words(key)
    is_known = [word in w.FIELD or word in w.LABEL or word in w.STATISTIC for word in found]
    is_data = any(map(str.isdigit, key)) or len(found) > 4 or len(key) < 3 or w.says(key, w.BASELINE)
    return not is_data and 2 * sum(is_known) >= len(found) > 0


def path_words(path: str) -> list[str]:
    return path.translate(_TO_SPACES).split()


def novel(paths: list[str], most: int) -> list[str]:
    """The paths in which a word appears for the first time."""
    seen: set[str] = set()
    found = []
    for path, text in zip(paths, "\0".join(paths).translate(_TO_SPACES).split("\0"), strict=False):
        if not seen.issuperset(words := text.split()):
            seen.update(words)
            found.append(path)
    return spread(found, most)


def _telling_word(known: dict[str, tuple[Shape, ...]]) -> str | None:
    """The word whose presence best sorts these files by shape."""
    total = Counter(known.values())
    having: dict[str, Counter[tuple[Shape, ...]]] = defaultdict(Counter)
    for path, shapes in known.items():
        for word in set(path_words(path)):
            having[word][shapes] += 1

    def misplaced(word: str) -> int:
        sides = (having[word], total - having[word])
        return sum(side.total() - max(side.values(), default=0) for side in sides)

    best = min(sorted(having), key=misplaced, default=None)
    return best if best and misplaced(best) < total.total() - max(total.values()) else None
