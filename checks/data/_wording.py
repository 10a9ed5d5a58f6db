"""Names runs, cells and places for a reader."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from audit.core.report_data.findings import Location
from audit.core.tables import Tables
from audit.core.wording import listed
from checks.data._scope import STUDY
from checks.engine import MOST_LOCATIONS

Subject = dict[str, str | None]

UNNAMED = "an unnamed model"


class Labels:
    """The labels that tell this release's cells apart."""

    def __init__(self, tables: Tables) -> None:
        runs = tables.runs
        uniform = [column for column in STUDY if runs[column].nunique(dropna=False) < 2]
        self._columns = [column for column in tables.cell_columns if column not in uniform]
        self._factors = [factor for factor in tables.factors if factor not in tables.attributes]

    def subject(self, row: Mapping[str, Any]) -> Subject:
        """A baseline keeps its empty factors, which say that no condition applied."""
        given = {column: row[column] for column in self._columns if pd.notna(row.get(column))}
        if given.get("role") == "treated":
            del given["role"]
        return given | {name: given.get(name) for name in self._factors if given.get("role") == "baseline"}

    def shared(self, rows: pd.DataFrame) -> Subject:
        """The subject made of the labels on which all these rows agree."""
        same = [name for name in self._columns if name in rows and rows[name].nunique(dropna=False) == 1]
        return self.subject(rows[same].iloc[0])

    def whose(self, rows: pd.DataFrame) -> Subject:
        """`shared`, down to the model and no further."""
        return {name: level for name, level in self.shared(rows).items() if name in ("model", *STUDY)}

    def names(self, rows: pd.DataFrame) -> list[str]:
        return [named(self.subject(row)) for row in rows.to_dict("records")]

    def conditions(self, rows: pd.DataFrame) -> list[str]:
        """`names` for rows whose model has been named already."""
        bare = rows.drop(columns=list(self.whose(rows)))
        return [condition(self.subject(row)) or "the only condition" for row in bare.to_dict("records")]


def condition(subject: Subject) -> str:
    """`location bar, event divorce`, or `baseline`. Levels of several words need a colon to be told apart."""
    parts = {name: level for name, level in subject.items() if level is not None and name != "model"}
    colon = ":" if any(" " in level for level in parts.values()) else ""
    return ", ".join(level if name == "role" else f"{name}{colon} {level}" for name, level in parts.items())


def named(subject: Subject) -> str:
    """`gpt-4 (location bar, event divorce)`."""
    model, rest = subject.get("model"), condition(subject)
    return f"{model} ({rest})" if model and rest else model or rest or "the release"


def models_of(rows: pd.DataFrame) -> str:
    return listed(rows["model"].fillna(UNNAMED).unique(), 10)


def places(rows: pd.DataFrame) -> list[Location]:
    """Where these rows came from."""
    spots = rows[["path", "line", "pointer"]].dropna(subset="path").drop_duplicates().head(MOST_LOCATIONS)
    return [
        Location(**{part: value for part, value in spot.items() if pd.notna(value)})
        for spot in spots.to_dict("records")
    ]
