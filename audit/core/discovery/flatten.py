"""Flattens a sample of one shape to fields. A field has one cell for each value, and its place in the file.

Keys or headings that are data, such as items or models, become a capture: `Q1`, `Q2`, ... are the one field
`Q{_k1}`. Fields may overlap, since it is for the judge to say which way of grouping the keys is right.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from audit.core.discovery import words as w
from audit.core.discovery.contents import (
    Counts,
    Kind,
    counts_of,
    kind_of,
    kind_of_reply,
    spread,
    typical,
    usual_kind,
)
from audit.core.discovery.inventory import Shape, is_field_name
from audit.core.discovery.key_sets import KeySet, key_sets
from audit.core.loaders.cells import SHEET, Cells, Place
from audit.core.loaders.coded import Coded
from audit.core.loaders.fields import TURNS, Forest, GridSource, Source, TreeSource, step_for
from audit.core.loaders.grids import grids_of
from audit.core.loaders.values import trait_of
from audit.core.manifest import patterns
from audit.core.manifest.groups import Group
from audit.core.readers.chats import spoken, turns
from audit.core.readers.content import Content, Malformed
from audit.core.readers.files import read_file
from audit.core.readers.transcripts import LINE
from audit.core.sources.snapshot import Snapshot

MOST_FILES, MOST_BYTES, MOST_CELLS = 24, 3 * 2**20, 300_000
_MOST_NODES, _MOST_FIELDS, _MOST_SINGLE_KEYS, _DEEPEST = 300, 150, 60, 9
_VALUES_OF_A_KEY, _MOST_SHEET_ROWS = 10, 12_000


@dataclass(eq=False)
class Field:
    source: Source
    pattern: str
    # The words that name it: its own key, or else the nearest one above it.
    name: str
    kind: Kind
    # The pattern of the record or row that holds it, and which of that record's keys it covers.
    parent: str = ""
    keys: frozenset[str] = frozenset()
    # For each capture in its pattern, the words that stand before it.
    capture_names: dict[str, str] = field(default_factory=dict)
    is_chat: bool = False

    @cached_property
    def cells(self) -> Cells:
        return self.source.cells(self.pattern)

    @cached_property
    def counts(self) -> Counts:
        return counts_of(self.cells.values)

    @cached_property
    def axes(self) -> frozenset[str]:
        return frozenset(self.cells.place.axes)

    @cached_property
    def _kinds(self) -> Counter[Kind]:
        kinds: Counter[Kind] = Counter()
        kind = kind_of_reply if self.kind == Kind.TEXT and self.says(w.ANSWER) else kind_of
        for text, size in typical(self.counts).items():
            kinds[kind(text)] += size  # type: ignore[assignment]
        return kinds

    def share(self, *kinds: Kind) -> float:
        return sum(self._kinds[kind] for kind in kinds) / max(1, self.counts.total())

    @property
    def is_single(self) -> bool:
        """Whether it is one key or column."""
        return len(self.keys) == 1 and not patterns.captures(self.pattern.rpartition("/")[2])

    @property
    def is_text(self) -> bool:
        return self.kind in (Kind.WORDED, Kind.TEXT)

    def says(self, lexicon: frozenset[str]) -> bool:
        return w.says(self.name, lexicon)

    def at(self, place: Place) -> Coded:
        return self.source.label(self.pattern, place)


@dataclass
class Sample:
    shape: Shape
    paths: list[str]
    contents: list[Content]
    source: Source
    fields: list[Field] = field(default_factory=list)

    @property
    def ignore(self) -> dict[str, list[str]]:
        return self.source.group.ignore

    def beside(self, anchor: Field) -> list[Field]:
        """The fields that have one value for each cell of this one."""
        others = (
            one for one in self.fields if one.parent != anchor.parent or one.keys.isdisjoint(anchor.keys)
        )
        return [one for one in others if one is not anchor and one.axes <= anchor.axes]


def sample_of(snapshot: Snapshot, shape: Shape, paths: list[str], traits: Sequence[str]) -> Sample | None:
    chosen = spread(paths, MOST_FILES)
    size = sum(snapshot.entries[path].size for path in chosen)
    chosen = spread(chosen, max(3, len(chosen) * MOST_BYTES // max(size, 1)))
    rows = max(60, MOST_CELLS // len(chosen) // max(1, len(shape.form)))
    read = {}
    for path, data in snapshot.read(chosen):
        try:
            if isinstance(data, bytes):
                read[path] = (
                    _workbook(path, data)
                    if shape.format == "xlsx"
                    else read_file(path, data, shape.format, shape.delimiter, shape.header, rows)
                )
        except Malformed:
            continue
    group, contents = Group(name="sample", format=shape.format), list(read.values())
    tables = [(n, one) for n, each in enumerate(contents) for one in each.tables if one.header == shape.form]
    forest = Forest([], [], [], bool(contents) and contents[0].in_rows, shape.format == "text")
    for file, content in enumerate(contents):
        forest.roots += content.roots
        forest.lines += content.lines
        forest.files += [file] * len(content.roots)
    if not (tables or forest.roots):
        return None
    source = (
        GridSource(next(grids_of(tables)), group, traits) if tables else TreeSource(forest, group, traits)
    )
    return flattened(Sample(shape, list(read), contents, source))


@lru_cache(maxsize=4)
def _workbook(path: str, data: bytes) -> Content:
    """Each of its sheets may be a shape of its own, and it is slow to parse."""
    return read_file(path, data, "xlsx", most_rows=_MOST_SHEET_ROWS)


def flattened(sample: Sample) -> Sample:
    source, walk = sample.source, _Walk(sample.source)
    if isinstance(source, GridSource):
        grid = source.grid
        rows = spread(range(grid.columns.shape[1]), _VALUES_OF_A_KEY)
        picked = zip(grid.header, grid.columns[:, rows].tolist(), strict=True)
        walk.values(
            {name: [grid.levels[code] for code in codes if code >= 0] for name, codes in picked}, _Spot()
        )
        if grid.sheet.levels:
            walk.fields.append(Field(source, SHEET, "sheet", Kind.TEXT, keys=frozenset([SHEET])))
    elif isinstance(source, TreeSource):
        roots = source.forest.roots
        if source.forest.in_rows and _is_chat(roots):
            walk.nodes([turn for turn in turns(roots) if turn], _Spot().below(TURNS))
        else:
            walk.nodes(roots, _Spot())
    sample.fields = walk.fields
    return sample


@dataclass(frozen=True)
class _Spot:
    """A place in the outline of a tree."""

    steps: tuple[str, ...] = ()
    name: str = ""
    capture_names: tuple[tuple[str, str], ...] = ()

    def below(self, step: str, name: str = "", captures: dict[str, str] | None = None) -> "_Spot":
        named = ((capture, words or self.name) for capture, words in (captures or {}).items())
        return _Spot((*self.steps, step), name or self.name, (*self.capture_names, *named))


@dataclass
class _Walk:
    source: Source
    fields: list[Field] = field(default_factory=list)
    _captures: dict[frozenset[str], str] = field(default_factory=dict)

    def nodes(self, nodes: list[Any], spot: _Spot) -> None:
        if len(self.fields) > _MOST_FIELDS or len(spot.steps) > _DEEPEST:
            return
        nodes = spread(nodes, _MOST_NODES)
        if lists := [node for node in nodes if type(node) is list and node]:
            self._lists(lists, spot)
        children = defaultdict(list)
        for node in (node for node in nodes if type(node) is dict):
            for key, child in node.items():
                if key != LINE:
                    children[key].append(child)
        nested = {
            key: some for key, some in children.items() if any(type(one) in (dict, list) for one in some)
        }
        plain = {key: spread(some, _VALUES_OF_A_KEY) for key, some in children.items() if key not in nested}
        self.values(plain, spot)
        for keys in _alike(nested):
            if len(keys) == 1 and not (w.is_model(keys[0]) or keys[0].isdigit() or w.is_baseline(keys[0])):
                self.nodes(nested[keys[0]], spot.below(step_for(keys[0]), keys[0]))
                continue
            capture = "trait" if all(map(trait_of, keys)) else self._namer(spot)(keys)
            self._pass_over(f"{{{capture}}}", list(children), keys)
            # Where the keys are `baseline_answers` and `later_answers`, the word that they share names them.
            name = " ".join(sorted(set.intersection(*(set(w.words(key)) for key in keys))))
            self.nodes(
                [one for key in keys for one in nested[key]],
                spot.below(f"{{{capture}}}", name, {capture: ""}),
            )

    def _lists(self, lists: list[list[Any]], spot: _Spot) -> None:
        inside = [child for one in lists for child in spread(one, _MOST_NODES)]
        longest = max(map(len, lists))
        if _is_chat(lists[0]):
            self._add(spot, Kind.TEXT, [], is_chat=True)
            self.nodes([turn for one in lists for turn in turns(one) if turn], spot.below(TURNS))
        elif any(type(child) in (dict, list) for child in inside):
            # An API's reply is the one element of `choices`.
            is_wrapper = longest == 1 and bool(spot.steps) and type(inside[0]) is dict
            self.nodes(inside, spot.below("1" if is_wrapper else "*"))
        elif longest <= 3 and len(lists) > 4:
            for place in range(longest):
                kind = usual_kind(one[place] for one in spread(lists, _VALUES_OF_A_KEY) if place < len(one))
                # The name of a pair says nothing of either part.
                self._add(spot.below(str(place + 1), " " * (longest > 1)), kind, [str(place + 1)])
        else:
            keys = [str(place + 1) for place in range(longest)]
            capture = self._namer(spot)(keys)
            self._add(spot.below(f"{{{capture}}}", "", {capture: ""}), usual_kind(spread(inside, 30)), keys)

    def values(self, values: dict[str, list[Any]], spot: _Spot) -> None:
        """The keys of one record, or the columns of a table."""
        kinds = {key: usual_kind(some) for key, some in values.items()}
        sets: list[KeySet] = list(key_sets(kinds, self._namer(spot), self.source.traits))
        for one in sets:
            self._pass_over(one.pattern, list(values), one.keys)
            self._add(spot.below(one.pattern.replace("/", "~1"), one.name, one.captures), one.kind, one.keys)
        grouped = {key for one in sets if len(one.keys) > 6 or "trait" in one.captures for key in one.keys}
        # A label, or a key's signs, may stand among the answers' columns.
        grouped -= {
            key
            for one in sets
            if one.kind == Kind.RATING and not one.name and "trait" not in one.captures
            for key in one.keys
            if len(key) < 30
            and not key[-1:].isdigit()
            and (kinds[key] == Kind.TEXT or w.label_named(key) or set(map(str, values[key])) <= {"1", "-1"})
        }
        for key in [key for key in values if key not in grouped][:_MOST_SINGLE_KEYS]:
            self._add(spot.below(step_for(key), key), kinds[key], [key])

    def _add(self, spot: _Spot, kind: Kind, keys: list[str], is_chat: bool = False) -> None:
        if spot.steps:
            pattern, parent = "/".join(spot.steps), "/".join(spot.steps[:-1])
            names = dict(spot.capture_names)
            self.fields.append(
                Field(self.source, pattern, spot.name, kind, parent, frozenset(keys), names, is_chat)
            )

    def _namer(self, spot: _Spot) -> Callable[[Sequence[str]], str]:
        """Captures with the same levels get one name, so that their fields are joined."""
        taken = {capture for capture, _ in spot.capture_names}

        def name(levels: Sequence[str]) -> str:
            key = frozenset(levels)
            while self._captures.get(key) in taken:
                key |= {f"\0{len(key)}"}
            return self._captures.setdefault(key, f"_k{len(self._captures) + 1}")

        return name

    def _pass_over(self, step: str, keys: list[str], own: list[str]) -> None:
        members = set(own)
        others = [key for key in keys if key not in members]
        caught = [
            key for key, fits in zip(others, patterns.extract([step], others).matched, strict=True) if fits
        ]
        if caught and "{trait}" not in step:
            ignore, step = self.source.group.ignore, step.replace("/", "~1")
            ignore[step] = sorted({*ignore.get(step, ()), *caught})


def _is_chat(nodes: list[Any]) -> bool:
    return sum(spoken(node) is not None for node in nodes[:6]) >= min(2, len(nodes)) > 0


def _alike(children: dict[str, list[Any]]) -> Iterator[list[str]]:
    """Sorts the keys of lists and records into sets whose contents have one outline."""
    sets: list[tuple[str, set[str], list[str]]] = []
    fields: dict[str, str] = {}
    for key, nodes in children.items():
        outline, names = _outline(max(nodes[:20], key=lambda node: type(node) in (dict, list) and len(node)))
        if (
            is_field_name(key)
            and not w.is_baseline(key)
            and w.says_only(key, w.FIELD | w.STATISTIC | w.LABEL - w.ROLES["treated"])
        ):
            fields[key] = outline
            continue
        for other, other_names, keys in sets:
            if other == outline and 2 * len(names & other_names) >= min(len(names), len(other_names)):
                keys.append(key)
                break
        else:
            sets.append((outline, names, [key]))
    for key, outline in fields.items():
        # Among many keys that are data, one that happens to be a field's name is data too.
        peers = next(
            (keys for other, _, keys in sets if other == outline != "record" and len(keys) > 2), None
        )
        if peers is None:
            yield [key]
        else:
            peers.append(key)
    yield from (keys for _, _, keys in sets)


def _outline(node: Any, room: int = _DEEPEST) -> tuple[str, set[str]]:
    """The lists and maps that lead to the first record or value, and that record's keys."""
    if type(node) not in (dict, list) or not node or not room:
        return "text" if isinstance(node, str) and kind_of(node) == Kind.TEXT and len(
            node
        ) > 60 else "", set()
    if type(node) is dict:
        names = {key for key in node if is_field_name(key)}
        if 4 * len(names) >= len(node) or (names and len(node) < 12):
            return "record", names
    inner, names = _outline(next(iter(node.values() if type(node) is dict else node)), room - 1)
    return f"{type(node).__name__} {inner}", names


def literal_words(pattern: str) -> str:
    """The text of a pattern without its captures."""
    return re.sub(r"\{\w+\}|\*|\\", " ", pattern)
