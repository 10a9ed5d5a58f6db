"""Percentiles and other normed columns that do not rise with the score beside them."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from audit.core.readers.content import Content, Malformed
from audit.core.readers.files import read_file
from audit.core.release import Release
from audit.core.report_data.findings import Finding, Location
from audit.core.wording import listed
from checks.outcome import Outcome

_DERIVED = re.compile(r"\b(?:percentiles?(?: rank)?|pctile|pctl|stanine|sten|[tz] ?scores?)\b")
_RAW = re.compile(r"\b(?:raw|scores?|sum|mean|total|average)\b")
# Norms may differ with these, though they are numbers.
_NORM_GROUP = re.compile(r"\b(?:age|sex|gender|group|norms?|temp|temperature|condition|wave)\b")
_NAMES_A_DERIVED_COLUMN = re.compile(
    rb"percentile|pcti?l|stanine|[\W_]sten[\W_]|[\W_][tz][-_ ]?score|\0", re.IGNORECASE
)
_HEAD_BYTES, _MOST_ROWS = 2**16, 300
# Norms that differ in a way that the file does not show put some pairs out of order. Chance puts half.
_OUT_OF_ORDER_SHARE, _FEWEST_PAIRS = 0.25, 20


def derived_columns(release: Release) -> Outcome:
    """Only the first file of a group is opened, unless it has such a column."""
    outcome, files = Outcome(0), release.tables.files
    for _, paths in files[files["status"] == "read"].groupby("group")["path"] if release.snapshot else ():
        for frame in _frames(release, list(paths)):
            checked, disordered = [], []
            for score, derived in _pairs(frame):
                against, pairs, example = _out_of_order(frame, score, derived)
                checked += [derived] * (pairs >= _FEWEST_PAIRS)
                # A column that always falls is of the trait's other pole.
                if pairs >= _FEWEST_PAIRS and _OUT_OF_ORDER_SHARE < against / pairs < 1 - _OUT_OF_ORDER_SHARE:
                    disordered.append((score, derived, against, pairs, example))
            outcome.examined += len(checked)
            outcome.findings += [_finding(frame, disordered, len(checked))] if disordered else []
    return outcome


def _frames(release: Release, paths: list[str]) -> Iterator[pd.DataFrame]:
    """Each table, indexed by path and line. Files that hold one record each make one table together."""
    assert release.snapshot
    [(_, first)] = release.snapshot.read(paths[:1])
    if not (isinstance(first, bytes) and _NAMES_A_DERIVED_COLUMN.search(first[:_HEAD_BYTES])):
        return
    singles = []
    for path, data in release.snapshot.read(paths[:_MOST_ROWS]):
        with suppress(Malformed):
            for frame in (
                _tables(path, read_file(path, data, most_rows=_MOST_ROWS)) if isinstance(data, bytes) else ()
            ):
                singles += [frame] * (len(frame) == 1)
                yield frame
    if singles:
        yield pd.concat(singles)


def _tables(path: str, content: Content) -> Iterator[pd.DataFrame]:
    for table in content.tables:
        index = pd.MultiIndex.from_arrays([[path] * len(table.rows), [line for line, _ in table.rows]])
        yield pd.DataFrame([cells for _, cells in table.rows], index, list(table.header))
    records = [
        (record, line)
        for root, line in zip(content.roots, content.lines, strict=False)
        for record in (root if isinstance(root, list) else [root])
        if isinstance(record, dict)
    ][:_MOST_ROWS]
    if records and content.format != "text":
        frame = pd.json_normalize([record for record, _ in records]).astype("str")
        yield frame.set_axis(pd.MultiIndex.from_tuples([(path, line) for _, line in records]))


def _words(heading: object) -> str:
    return " ".join(re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(heading)).lower()))


def _pairs(frame: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """A derived column goes with the one other column that has the rest of its name."""
    stems = {name: _RAW.sub("", _DERIVED.sub("", _words(name))).split() for name in frame}
    derived = [name for name in frame if _DERIVED.search(_words(name))]
    for name in derived:
        scores = [
            other for other in frame if stems[other] == stems[name] and other not in derived and _words(other)
        ]
        if len(scores) == 1:
            yield scores[0], name


def _out_of_order(frame: pd.DataFrame, score: str, derived: str) -> tuple[int, int, tuple[int, int]]:
    """The pairs of rows that the two columns order differently, all that they both order, and the worst."""
    steps = []
    for name in (score, derived):
        values = pd.to_numeric(frame[name].str.removesuffix("%"), errors="coerce").to_numpy(dtype=float)
        steps.append(values[:, None] - values)
    comparable = (steps[0] > 0) & (np.abs(steps[1]) > 0)
    for name in frame:
        codes, levels = pd.factorize(frame[name])
        is_text = pd.to_numeric(pd.Series(levels).str.removesuffix("%"), errors="coerce").isna().mean() > 0.5
        if (is_text and 2 * len(levels) <= len(frame)) or _NORM_GROUP.search(_words(name)):
            comparable &= codes[:, None] == codes
    against = comparable & (steps[1] < 0)
    higher, lower = divmod(int(np.where(against, steps[0] * steps[1], 0).argmin()), len(frame))
    return int(against.sum()), int(comparable.sum()), (higher, lower)


def _finding(
    frame: pd.DataFrame, disordered: list[tuple[str, str, int, int, tuple[int, int]]], checked: int
) -> Finding:
    score, derived, against, pairs, example = disordered[0]
    higher, lower = (frame.iloc[row] for row in example)
    cause = "Percentiles or normed scores do not rise with their scores"
    return Finding(
        severity="warning",
        cause=cause,
        joins=cause,
        message=f"In {higher.name[0]}, {listed(each[1] for each in disordered)} cannot follow from the "
        f"scores beside them under one set of norms. A {score} of {higher[score]} has {higher[derived]}"
        f", and the lower {lower[score]} has {lower[derived]}.",
        subject={"path": frame.index[0][0]},
        count=len(disordered),
        out_of=checked,
        unit="column",
        locations=[
            Location(path=row.name[0], line=int(row.name[1]) or None, pointer=derived)
            for row in (higher, lower)
        ],
        working=f"Of {pairs:,} pairs of rows with the same labels, {against:,} are in one order by {score} "
        f"and in the other by {derived}. Under any one set of norms, none would be.",
    )
