"""A data frame as a release: one file in memory, and the groups that read its documented columns."""

import hashlib

import pandas as pd

from audit.core.errors import AuditError
from audit.core.loaders.queries import documented_spelling, with_column_keys
from audit.core.manifest.groups import Group
from audit.core.manifest.schema import Manifest
from audit.core.sources.snapshot import MemorySnapshot, Snapshot
from audit.core.sql.quoting import column_names, sql_name, sql_text

NAME = "data frame"
# Findings give lines of this file, which is what `frame.to_csv(index=False)` writes.
_FILE = "data-frame.csv"


class _FrameSnapshot(MemorySnapshot):
    @property
    def digest(self) -> str:
        return hashlib.sha256(self._files[_FILE]).hexdigest()


def open_frame(frame: pd.DataFrame, users: Manifest) -> tuple[Snapshot, Manifest]:
    """The user's groups that name no `files` are about the frame. With none, its columns say everything."""
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [documented_spelling(str(name).strip()) for name in frame.columns]
    if twice := [name for name in names if names.count(name) > 1]:
        raise AuditError(f"the data frame has two columns named `{twice[0]}`")
    if frame.empty:
        raise AuditError("the data frame is empty")
    # The files that the rows came from are not here to point into, but they still tell runs apart.
    frame = frame.set_axis(names, axis=1).rename(columns={"path": "_path"})
    frame = frame.drop(columns=["line", "pointer"], errors="ignore")
    given = [group for group in users.groups if not group.files] or _groups_of(frame)
    groups = [_reading(group, frame) for group in given]
    others = [group for group in users.groups if group.files]
    snapshot = _FrameSnapshot({_FILE: frame.to_csv(index=False)}, NAME)
    return snapshot, users.model_copy(update={"groups": [*others, *groups], "name": users.name or NAME})


def _groups_of(frame: pd.DataFrame) -> list[Group]:
    has_answers = "answer" in frame or "reply" in frame
    if not has_answers and not {"trait", "score"} <= set(frame):
        raise AuditError(
            "the data frame needs a column `answer` or `reply`, or the columns `trait` and `score`"
        )
    group = Group(name="rows", kind="answers" if has_answers else "run_scores")
    if "instrument" not in frame:
        return [group]
    if frame["instrument"].isna().any():
        raise AuditError("some rows of the data frame have no `instrument`")
    names = frame["instrument"].astype("str").str.strip().unique()
    return [group.model_copy(update={"name": name, "instrument": name}) for name in names]


def _reading(group: Group, frame: pd.DataFrame) -> Group:
    group = group.model_copy(update={"files": [_FILE], "format": "table", "delimiter": ",", "header": True})
    if group.query:
        return group
    columns = column_names(frame.columns)
    instrument = columns.pop("instrument", None)
    chosen = ", ".join(f"{sql_name(column)} AS {sql_name(name)}" for name, column in columns.items())
    query = f"SELECT line, {chosen} FROM records"
    if instrument and group.instrument in set(frame["instrument"].astype("str").str.strip()):
        query += f" WHERE instrument = {sql_text(group.instrument or '')}"
    group = group.model_copy(update={"query": query})
    return group if group.names_its_rows else with_column_keys(group, list(columns), f"the {NAME}")
