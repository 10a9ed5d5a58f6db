"""The tables. Data checks and pipelines read these, never files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from audit.core.instruments.instrument import Instrument

# Where a row came from: a line (from 1) for text, a pointer for JSON, a sheet or a column.
_PLACE = {"path": "category", "line": "Int32", "pointer": "category"}

# Labels are text, and null where they do not apply. In `runs`, `summaries` and `attempts`, a text
# column for each of `Tables.factors` follows the columns named here. `summaries` also has its own labels.
COLUMNS: dict[str, dict[str, str]] = {
    "runs": {
        "run_id": "int32",  # The row's own position.
        "group": "str",
        "population": "str",  # model or human.
        "model": "str",
        "experiment": "str",
        "instrument": "str",  # A key of `Tables.instruments`.
        "respondent": "str",
        "repeat": "Int32",  # As the release numbers it, which may be from 0.
        "role": "str",  # baseline, treated, control or retest.
        "baseline_id": "Int32",
        # complete, partial (items absent or blank), blank or scores_only. The last two have no `answers`.
        "status": "str",
        **_PLACE,
    },
    "answers": {
        "run_id": "int32",
        "item": "int16",
        "stored": "float64",  # Null where the release recorded only a reply.
        "answer": "float64",
        "status": "category",  # One of ANSWER_STATUSES.
        "reply": "category",  # The start of the reply to this item, if there is one.
        "unclear": "boolean",  # The reply took judgement to read, so it is no evidence against the release.
        "superseded": "float64",  # An earlier answer, where the run answered this item twice.
        **_PLACE,
    },
    "scores": {
        "run_id": "int32",
        "trait": "category",
        "sum": "float64",  # Of keyed `answer`; null unless every item of the trait has one.
        "mean": "float64",  # Of the keyed answers that there are.
        "n_answered": "int16",
        "n_items": "int16",
        "sum_as_stored": "float64",  # Of keyed `stored` (or `answer`, if none is stored), defaults included.
        "n_stored": "int16",
        "stored": "float64",  # The score that the release keeps with the run, on whatever scale.
        "stored_text": "category",
    },
    "outcomes": {
        "run_id": "int32",
        "outcome": "category",
        "value": "float64",
    },
    "summaries": {
        "group": "str",
        "row": "int32",  # Shared by the numbers of one row or record.
        "column": "str",  # The heading or key, as printed.
        "model": "str",
        "experiment": "str",
        "instrument": "str",
        "respondent": "str",
        "repeat": "Int32",
        "role": "str",
        "trait": "str",
        "labels": "str",  # Every label of the row as printed, as a JSON object.
        "statistic": "str",  # score (scale not named), sum, mean, sd, change, icc3, icc3k, n or other.
        "text": "str",
        "value": "float64",
        **_PLACE,
    },
    "calls": {
        "run_id": "Int32",
        "item": "Int16",
        "step": "str",
        "messages": "object",  # A list of {"role": ..., "content": ...}.
        "reply": "str",
        "status": "str",
        **_PLACE,
    },
    "questions": {
        "task": "str",
        "text_hash": "str",  # Of the passage, question and options.
        "label": "str",  # Several right options are sorted and joined by commas.
        "options": "str",  # A JSON list of their texts; null for a question with none.
        **_PLACE,
    },
    "attempts": {
        "model": "str",
        "task": "str",
        "text_hash": "str",
        "condition": "str",
        "chosen": "str",
        "correct": "boolean",
        "status": "str",  # ok, invalid, refused, truncated or failed.
        **_PLACE,
    },
    "files": {
        "path": "str",
        "status": "str",  # read, skipped or unreadable.
        "reason": "str",
        # answers, copy, run scores, summaries, items, human sample, log or other. Null if it is not known.
        "part": "str",
        "group": "str",
        "unread_results": "bool",  # Looks like results, was not read, and the manifest does not skip it.
    },
}

# Only the first two have an `answer`.
ANSWER_STATUSES = (
    "ok",  # The reply supports it.
    "unverified",  # A valid stored value, with no reply to compare it with.
    "missing",
    "refused",
    "failed",
    "truncated",
    "invalid",  # The reply holds no single answer.
    "off_scale",
    "fractional",
    "sentinel",
)

# The tables whose rows belong to a run.
_OF_RUNS = ("answers", "scores", "outcomes")

# Runs that agree on these and on every factor are repetitions of one cell.
CELL_LABELS = ("model", "experiment", "instrument", "respondent", "role")


def conform(name: str, frame: pd.DataFrame | None = None) -> pd.DataFrame:
    """Give a frame its table's columns and types. Absent columns are null, and extra ones are kept."""
    frame = pd.DataFrame() if frame is None else frame
    columns = COLUMNS[name]
    extra = [column for column in frame.columns if column not in columns]
    return frame.reindex(columns=[*columns, *extra]).astype(columns)


def _below(upper: pd.DataFrame, lower: pd.DataFrame) -> pd.DataFrame:
    """Columns whose categories differ would be joined as millions of texts."""
    types = {
        name: pd.CategoricalDtype(sorted({*upper[name].cat.categories, *lower[name].cat.categories}))
        for name in upper.select_dtypes("category")
        if upper[name].dtype != lower[name].dtype
    }
    return pd.concat([upper.astype(types), lower.astype(types)], ignore_index=True)


@dataclass
class Tables:
    runs: pd.DataFrame = field(default_factory=lambda: conform("runs"))
    answers: pd.DataFrame = field(default_factory=lambda: conform("answers"))
    scores: pd.DataFrame = field(default_factory=lambda: conform("scores"))
    outcomes: pd.DataFrame = field(default_factory=lambda: conform("outcomes"))
    summaries: pd.DataFrame = field(default_factory=lambda: conform("summaries"))
    questions: pd.DataFrame = field(default_factory=lambda: conform("questions"))
    attempts: pd.DataFrame = field(default_factory=lambda: conform("attempts"))
    files: pd.DataFrame = field(default_factory=lambda: conform("files"))
    # Columns of `runs` beyond the fixed ones: location, event, arm, ...
    factors: list[str] = field(default_factory=list)
    # Factors that describe the respondent, such as gender, and so make no cells of their own.
    attributes: list[str] = field(default_factory=list)
    instruments: dict[str, Instrument] = field(default_factory=dict)
    # Logged prompts can dwarf everything else, so they are read on demand, in batches of whole runs.
    calls: Callable[[], Iterator[pd.DataFrame]] = field(default=lambda: iter(()))
    # People are a reference sample, never pooled with models. Their runs are numbered on their own, from 0.
    humans: "Tables | None" = None

    @property
    def cell_columns(self) -> list[str]:
        return [*CELL_LABELS, *(factor for factor in self.factors if factor not in self.attributes)]

    def with_runs(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Join the columns of `runs` on. Where both have a column, the run's is named `run_COLUMN`."""
        runs = self.runs.drop(columns="run_id")
        # Categories keep millions of repeated labels small.
        runs = runs.astype(dict.fromkeys(runs.select_dtypes("str").columns, "category"))
        runs = runs.rename(columns={column: f"run_{column}" for column in rows.columns})
        return pd.concat([rows, runs.take(rows["run_id"].to_numpy()).set_axis(rows.index)], axis=1)

    def with_humans(self) -> "Tables":
        """Both populations in one set of tables, to show or to store. People are numbered after models."""
        if self.humans is None:
            return self
        start, factors = len(self.runs), list(dict.fromkeys([*self.factors, *self.humans.factors]))
        frames = {}
        for name in ("runs", *_OF_RUNS):
            theirs = getattr(self.humans, name)
            ids = {key: theirs[key] + start for key in ("run_id", "baseline_id") if key in theirs}
            frames[name] = conform(name, _below(getattr(self, name), theirs.assign(**ids)))
        return replace(
            self,
            **frames,
            factors=factors,
            attributes=[name for name in factors if name in (*self.attributes, *self.humans.attributes)],
            instruments=self.instruments | self.humans.instruments,
            humans=None,
        )

    def humans_apart(self) -> "Tables":
        """The reverse of `with_humans`."""
        is_human = (self.runs["population"] == "human").to_numpy()
        if not is_human.any():
            return self
        return replace(self._only(~is_human, self), humans=self._only(is_human, Tables()))

    def _only(self, kept: np.ndarray, rest: "Tables") -> "Tables":
        """`rest`, with the runs that are kept, numbered afresh, and only the factors that it then has."""
        new_id = np.cumsum(kept, dtype=np.int32) - 1
        frames = {}
        for name in ("runs", *_OF_RUNS):
            frame = getattr(self, name)
            frame = frame[kept[frame["run_id"]]].reset_index(drop=True)
            used = {key: frame[key].cat.remove_unused_categories() for key in frame.select_dtypes("category")}
            frames[name] = frame.assign(run_id=new_id[frame["run_id"]], **used)
        runs = frames["runs"]
        runs["baseline_id"] = runs["baseline_id"].map(pd.Series(new_id)[kept]).astype("Int32")
        labelled = [runs, rest.attempts]
        factors = [
            name for name in self.factors if any(name in one and one[name].count() for one in labelled)
        ]
        frames["runs"] = runs.drop(columns=[name for name in self.factors if name not in factors])
        return replace(
            rest,
            **frames,
            factors=factors,
            attributes=[name for name in self.attributes if name in factors],
            instruments={name: self.instruments[name] for name in runs["instrument"].dropna().unique()},
        )
