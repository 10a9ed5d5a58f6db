"""A group with a `query`: its files go in as two tables, and the rows that come out are read as one."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from audit.core.errors import AuditError
from audit.core.inputs.settings import validated
from audit.core.loaders.batches import sources
from audit.core.loaders.cells import ROW, Cells, Place
from audit.core.loaders.coded import Coded
from audit.core.loaders.fields import Forest, GridSource, Source, TreeSource, step_for
from audit.core.loaders.grids import Grid
from audit.core.loaders.members import Members
from audit.core.loaders.settings_files import SettingsFiles
from audit.core.manifest.groups import FIELDS, Group
from audit.core.sources.snapshot import Snapshot
from audit.core.sql.confined import QueryFailed, run_query
from audit.core.sql.quoting import column_names
from audit.core.wording import listed

_PLACE = ("path", "line", "pointer")
# For each kind, the columns that stand for the group's key of the same name.
_KEY_COLUMNS = {
    "answers": ("item", "answer", "reply", "status", "legend", "run", "baseline_run"),
    "run_scores": ("run", "baseline_run"),
    "calls": ("prompt", "reply", "status", "item", "step", "run"),
    "questions": ("question", "right"),
    "attempts": ("question", "right", "chosen", "correct", "status"),
}
_LABELS = ("model", "experiment", "respondent", "repeat", "role", "population", "trait", "statistic")
_DOCUMENTED = {*_PLACE, *FIELDS, *_LABELS, "score", "value"}


def apply_query(snapshot: Snapshot, members: Members) -> None:
    """Sets `members.queried`, which is read as any table is. A group that does not say where its rows are
    gets the keys that the query's columns are named after."""
    group = members.group
    if group.query is None or members.queried is not None or len(members.unreadable) == len(members.paths):
        return
    tables = {"records": _records(snapshot, members), "files": _files(members)}
    if len(members.unreadable) == len(members.paths):
        return
    try:
        rows = run_query(group.query, tables)
        if not group.names_its_rows:
            rows = rows.rename_columns([documented_spelling(name) for name in rows.column_names])
            members.group = with_column_keys(group, rows.column_names)
        members.queried = _grid(rows, members.paths)
    except (QueryFailed, AuditError) as why:
        if group.origin == "declared":
            raise AuditError(f"the query of the group {group.name!r} failed: {why}") from None
        _leave_unread(members, f"its query failed: {why}")
    else:
        if not rows.num_rows:
            _leave_unread(members, "its query returned no rows")


def sources_of(
    snapshot: Snapshot, members: Members, needed: Sequence[str], traits: Sequence[str] = ()
) -> Iterator[tuple[Source, set[int]]]:
    """As `batches.sources`, for a group with or without a query."""
    if members.group.query is None:
        yield from sources(snapshot, members, needed, traits)
    elif members.queried is not None:
        source = _QueriedSource(members.queried, members.group, traits)
        source.settings = SettingsFiles(snapshot, members).column if members.group.settings else None
        if all(source.lacking(field) for field in needed):
            _leave_unread(members, f"its query returns no column {listed((f'`{f}`' for f in needed), 3)}")
        else:
            yield source, set()


class _QueriedSource(GridSource):
    """The rows are what the query says they are: no label is filled down, and no row is taken for a total."""

    def __init__(self, grid: Grid, group: Group, traits: Sequence[str]) -> None:
        super().__init__(grid, group, traits)
        self.rows = replace(self.rows, positions=self.rows.positions | {ROW: np.arange(len(grid.line))})

    def label(self, field: str, place: Place) -> Coded:
        return Source.label(self, field, place)

    def strays(self, pattern: str, place: Place) -> NDArray[np.bool_]:
        return Source.strays(self, pattern, place)

    def cells(self, pattern: str) -> Cells:
        cells = super().cells(pattern)
        is_one_column = cells.place is self.rows
        return replace(cells, located=super().cells("pointer").values) if is_one_column else cells


def _leave_unread(members: Members, reason: str) -> None:
    members.queried = None
    members.unreadable = dict.fromkeys(range(len(members.paths)), reason) | members.unreadable


def _files(members: Members) -> pa.Table:
    labels = {name: pa.array(one.texts(), pa.string()) for name, one in members.labels.items()}
    return pa.table({"path": members.paths} | labels)


def _records(snapshot: Snapshot, members: Members) -> pa.Table:
    paths = pa.array(members.paths, pa.string())
    pieces = [pa.table({"path": paths[:0], "line": pa.array([], pa.int32())})]
    spellings: dict[str, str] = {}
    for source, _ in sources(snapshot, members, ["**"]):
        assert isinstance(source, GridSource | TreeSource)
        columns = _of_grid(source.grid) if isinstance(source, GridSource) else _of_forest(source.forest)
        columns["path"] = paths.take(columns["path"])
        pieces.append(pa.table({spellings.setdefault(name.lower(), name): columns[name] for name in columns}))
    return pa.concat_tables(pieces, promote_options="default")


def _of_grid(grid: Grid) -> dict[str, pa.Array]:
    real = grid.line > 0
    columns = {"path": pa.array(grid.file[real]), "line": pa.array(grid.line[real], pa.int32())}
    if grid.sheet.levels:
        columns["sheet"] = pa.array(grid.sheet.take(real).texts(), pa.string())
    texts = pa.array([level or None for level in grid.levels], pa.string())
    for name, codes in zip(column_names(grid.header).values(), grid.columns[:, real], strict=True):
        columns[name] = texts.take(pa.array(codes, mask=codes < 0))
    return columns


def _of_forest(forest: Forest) -> dict[str, pa.Array]:
    return {
        "path": pa.array(forest.files, pa.int32()),
        "line": pa.array([line or None for line in forest.lines], pa.int32()),
        "json": pa.array([json.dumps(root, default=str) for root in forest.roots], pa.large_string()),
    }


def documented_spelling(name: str) -> str:
    return name.lower() if name.lower() in _DOCUMENTED else name


def with_column_keys(group: Group, names: list[str], owner: str = "") -> Group:
    """A column that no key names is a label."""
    keys: dict[str, object] = {
        key: [key] for key in _KEY_COLUMNS.get(group.kind, ()) if key in names and not getattr(group, key)
    }
    if group.kind == "run_scores" and {"trait", "score"} <= set(names):
        keys["scores"] = ["score"]
    if group.kind in ("scores", "summaries") and "value" in names:
        keys["values"] = {"value": "score"}
    group = group.model_copy(update=keys)
    nothing = np.empty(0, np.int32)
    header = GridSource(Grid(tuple(names), nothing, [], nothing, nothing, Coded(nothing, [])), group)
    named = {name for field in group.fields() for name in header.headings(field)}
    labels = {name: [step_for(name)] for name in names if name not in (*named, *_PLACE)}
    # With no query, the group must name every field that its kind needs.
    plain = group.model_dump() | {"labels": labels | group.labels, "query": None}
    return validated(Group, plain, owner).model_copy(update={"query": group.query})


def _grid(rows: pa.Table, paths: list[str]) -> Grid:
    if "path" in rows.column_names:
        file = pc.index_in(rows["path"], pa.array(paths))
        if file.null_count:
            stray = rows["path"].filter(file.is_null())[0].as_py()
            raise QueryFailed(f"it returns the path {stray!r}, which is none of the group's files")
    elif len(paths) > 1:
        raise QueryFailed("it must return `path`, since the group has several files")
    else:
        file = pa.array(np.zeros(rows.num_rows, np.int32))
    line = np.zeros(rows.num_rows, np.int32)
    if "line" in rows.column_names:
        numbers = pd.to_numeric(rows["line"].to_pandas(), errors="coerce")
        line = numbers.where(numbers.between(1, 2**31 - 1), 0).to_numpy(np.int32)
    header = tuple(name for name in rows.column_names if name not in ("path", "line"))
    cells = pa.chunked_array([chunk for name in header for chunk in rows[name].chunks], pa.string())
    encoded = cells.dictionary_encode().combine_chunks()
    codes = encoded.indices.fill_null(-1).to_numpy().reshape(len(header), rows.num_rows)
    sheet = Coded.filled(None, rows.num_rows)
    return Grid(header, codes, encoded.dictionary.to_pylist(), file.to_numpy(), line, sheet)
