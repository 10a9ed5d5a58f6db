"""The first pass over a group of answers: every cell, as text, with the run that it belongs to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit.core.loaders import labels
from audit.core.loaders.cells import FILE, ROW, SHEET, Cells, Place
from audit.core.loaders.coded import Coded, Codes, combine, firsts, ordinals
from audit.core.loaders.fields import Source
from audit.core.loaders.labels import Labels
from audit.core.loaders.members import Members
from audit.core.loaders.queries import apply_query, sources_of
from audit.core.manifest.groups import Group
from audit.core.sources.snapshot import Snapshot

_FEWEST_LINES = 5
_KEYS = ("run", "baseline_run")
_OF_A_CELL = ("item", "answer", "reply", "status")
# Labels that vary within a run.
ROW_LABEL = "_row"
_OF_AN_ITEM = ("item", "trait", ROW_LABEL)


@dataclass
class Records:
    """`runs` has the labels as text, with `@file`, `@pair` and the keys `@run` and `@baseline_run`."""

    runs: pd.DataFrame
    # Run, trait and text of each stored score. The row of an outcome has `outcome` in place of `trait`.
    scores: pd.DataFrame
    run: Codes
    file: Codes
    line: Codes
    # Those of item, answer, reply, status and legend that the group has, and the pointer.
    columns: dict[str, Coded]

    def keep(self, rows: np.ndarray) -> None:
        self.run, self.file, self.line = self.run[rows], self.file[rows], self.line[rows]
        self.columns = {name: column.take(rows) for name, column in self.columns.items()}


@dataclass
class _Rows:
    """A table that is cheaper to make than a frame, since each batch makes several."""

    numbers: dict[str, Codes]
    texts: Labels

    def __len__(self) -> int:
        return len(next(iter(self.numbers.values())))

    @classmethod
    def concat(cls, parts: list["_Rows"]) -> "_Rows":
        names = dict.fromkeys(name for part in parts for name in part.texts)
        texts = {
            name: Coded.concat(
                [
                    part.texts.pop(name) if name in part.texts else Coded.filled(None, len(part))
                    for part in parts
                ]
            )
            for name in names
        }
        return cls(
            {
                name: np.concatenate([part.numbers[name] for part in parts], dtype=np.int32)
                for name in parts[0].numbers
            },
            texts,
        )

    def frame(self) -> pd.DataFrame:
        return labels.as_frame(self.texts, len(self)).assign(**self.numbers)


class _Batch(NamedTuple):
    runs: _Rows
    cells: _Rows
    scores: list[_Rows]


class _RunPlaces(NamedTuple):
    """Where each run starts. `rows` are the answers' positions in `cells`, and `run` is the run of each."""

    starts: Place
    cells: Place
    rows: Codes
    run: Codes

    def values(self, texts: Coded, place: Place) -> Coded:
        """The value at each run's start, or else on the only one of its rows that has one."""
        found = texts.take_or_null(self.starts.rows_in(place))
        if self.cells.last == (ROW,) and not (is_given := found.each(bool, bool, False)).all():
            lacking = ~is_given[self.run]
            later = texts.take_or_null(self.cells.take(self.rows[lacking]).rows_in(place))
            is_filled = later.each(bool, bool, False)
            run, codes = self.run[lacking][is_filled], later.codes[is_filled]
            is_alone = np.bincount(run)[run] == 1
            found.codes[run[is_alone]] = codes[is_alone]
        return found


def anchors(group: Group) -> list[str]:
    """The fields whose cells are the group's rows: of answer and reply, the one with more axes."""
    if group.kind == "run_scores":
        return group.scores
    return max(
        group.answer, group.reply, key=lambda fields: sum(map(fields[0].count, "*{@")) if fields else -1
    )


def anchor_cells(source: Source, fields: Sequence[str]) -> Cells:
    return source.cells(next((one for one in fields if source.lacking(one) != source.files), fields[0]))


def read_records(
    snapshot: Snapshot,
    members: Members,
    traits: Sequence[str] = (),
    extra: Mapping[str, list[str]] | None = None,
) -> Records | None:
    """`extra` names more columns to gather, and the fields that hold them."""
    apply_query(snapshot, members)
    group = members.group
    batches = sources_of(snapshot, members, anchors(group), traits)
    of_files = labels.renamed(group, members.labels)
    found = [_batch(source, lacking, of_files, extra or {}) for source, lacking in batches]
    if not found:
        return None
    records = _joined(found)
    if group.run or members.labels.keys() & {"item", "trait"}:
        _join_runs_across_files(records)
    return records


def _batch(source: Source, lacking: set[int], of_files: Labels, extra: Mapping[str, list[str]]) -> _Batch:
    group = source.group
    cells = anchor_cells(source, anchors(group))
    place, file = cells.place, cells.place.positions[FILE]
    own = labels.of_cells(source, place) | _columns(
        source, place, {f"@{key}": getattr(group, key) for key in _KEYS}
    )
    columns = _columns(source, place, {key: getattr(group, key) for key in _OF_A_CELL} | dict(extra))
    if group.legend:
        columns["legend"] = Coded.joined([source.cells(field).at(place) for field in group.legend], "\n")
    if "item" not in columns and ("item" in own or "item" in of_files):
        columns["item"] = own["item"] if "item" in own else of_files["item"].take(file)
    columns["pointer"] = cells.pointers()
    if in_rows := group.kind == "run_scores" and "trait" in group.labels:
        columns |= {"item": own["trait"], "answer": cells.values}

    kept = labels.wanted(group, own, len(place)) & ~np.isin(file, list(lacking))
    kept &= ~source.strays((group.item or anchors(group))[0], place)
    if place.last == (ROW,) and group.kind == "answers" and not group.query:
        kept &= ~_about_something_else(columns, own, file, group)
    rows, own = np.flatnonzero(kept), labels.renamed(group, own)
    identity = {name: codes[rows] for name, codes in _identity(source, place, own).items()}
    if in_rows:
        # The second time that a run comes to a trait, a new run has begun.
        identity["@pass"] = ordinals(combine([*identity.values(), columns["item"].codes[rows]], len(rows)))
    run = combine(identity.values(), len(rows))
    starts = firsts(run)
    first = rows[starts]
    inherited = {name: column.take(file[first]).used() for name, column in of_files.items()}
    named = labels.merged({name: column.take(first) for name, column in own.items()}, inherited)
    named = {name: column for name, column in named.items() if name not in _OF_AN_ITEM}
    pair = combine((codes[starts] for name, codes in identity.items() if name != "role"), len(first))
    runs = _Rows(
        {FILE: file[first], "@line": place.line[first], "@pair": pair},
        named | {"@pointer": columns["pointer"].take(first)},
    )

    real = place.is_real[rows]
    rows = rows[real]
    answers = _Rows(
        {"run": run[real], "file": file[rows], "line": place.line[rows]},
        {name: one.take(rows) for name, one in columns.items()},
    )
    # A run's first cell is of one trait, and its scores are of all.
    bare = replace(place, captures={n: one for n, one in place.captures.items() if n != "trait"})
    of_runs = _RunPlaces(bare.take(first), bare, rows, run[real])
    beside = [
        *_beside_runs(source, of_runs, [] if in_rows else group.scores, "trait"),
        *_beside_runs(source, of_runs, group.outcomes, "outcome"),
    ]
    return _Batch(runs, answers, beside)


def _about_something_else(columns: Labels, own: Labels, file: Codes, group: Group) -> np.ndarray:
    """In a log of answers, the entries with no answer that also lack a label which every answer has."""
    found = np.zeros(len(file), bool)
    if group.all_items and group.format == "text":
        answered = columns["reply" if group.reply else "answer"].each(_may_hold_answers, bool, False)
    else:
        cells = [columns[key].codes >= 0 for key in _OF_A_CELL if key in columns]
        answered = np.logical_or.reduce(cells)
    if answered.all():
        return found
    for column in own.values():
        if (column.codes[answered] >= 0).all():
            found |= column.codes < 0
    return found & np.isin(file, file[answered])


def _may_hold_answers(text: str) -> bool:
    return sum(any(map(str.isdigit, line)) for line in text.splitlines()[:200]) >= _FEWEST_LINES


def _columns(source: Source, place: Place, fields: Mapping[str, list[str]]) -> Labels:
    found = {name: source.column(choices, place) for name, choices in fields.items()}
    return {name: column for name, column in found.items() if column is not None}


def _identity(source: Source, place: Place, own: Labels) -> dict[str, Codes]:
    """What the cells of one run share: their labels, and every axis but the one that runs through items."""
    group = source.group
    axes = dict(place.positions)
    if group.run:
        axes = {FILE: axes[FILE]}
    elif group.in_parts or not _holds_whole_runs(group, place):
        of_items = source.cells(group.item[0]).place if group.item else place
        for along in [axis for axis in of_items.positions if axis not in (FILE, SHEET)][-1:]:
            axes.pop(along, None)
    return axes | {name: column.codes for name, column in own.items() if name not in _OF_AN_ITEM}


def _holds_whole_runs(group: Group, place: Place) -> bool:
    """Whether the innermost row or list element is a run, and not one of its items or traits."""
    if group.kind == "run_scores":
        return "trait" not in group.labels
    return group.all_items or bool(place.captures.keys() & {"item", ROW_LABEL})


def _beside_runs(source: Source, runs: _RunPlaces, fields: list[str], named: str) -> Iterator[_Rows]:
    """Each run's scores or outcomes. The capture `named` gives their names, or else the heading does."""
    respelt = source.group.rename.get(named, {})
    for field in fields:
        cells = source.cells(field)
        names = cells.place.captures[named] if named in cells.place.captures else cells.headings()
        names = names.map(lambda name: respelt.get(name, name) or None)
        for code, name in enumerate(names.levels):
            rows = np.flatnonzero(names.codes == code)
            texts = runs.values(cells.values.take(rows), cells.place.take(rows))
            found = np.flatnonzero(texts.codes >= 0)
            yield _Rows({"run": found}, {named: Coded.filled(name, len(found)), "text": texts.take(found)})


def _joined(batches: list[_Batch]) -> Records:
    start = 0
    for batch in batches:
        batch.runs.numbers["@pair"] += start
        for rows in (batch.cells, *batch.scores):
            rows.numbers["run"] = (rows.numbers["run"] + start).astype(np.int32)
        start += len(batch.runs)
    runs, cells = (
        _Rows.concat([batch.runs for batch in batches]),
        _Rows.concat([batch.cells for batch in batches]),
    )
    nothing = Coded.filled(None, 0)
    scores = [_Rows({"run": nothing.codes}, {"trait": nothing, "outcome": nothing, "text": nothing})]
    scores += [rows for batch in batches for rows in batch.scores]
    return Records(runs.frame(), _Rows.concat(scores).frame(), **cells.numbers, columns=cells.texts)


def _join_runs_across_files(records: Records) -> None:
    naming = [name for name in records.runs if name not in (FILE, "@line", "@pointer", "@pair")]
    merged = combine((pd.factorize(records.runs[name])[0] for name in naming), len(records.runs))
    records.runs = records.runs.iloc[firsts(merged)].reset_index(drop=True)
    records.run = merged[records.run].astype(np.int32)
    records.scores["run"] = merged[records.scores["run"].to_numpy()]
