"""Rows of a result table, or a benchmark's questions, repeat under other labels.

Method: Within each kind of result table, rows are compared on all their numbers. A repeat is reported when
chance would give so many less than once in 10,000 such tables, judging by the columns' spread, their
printed precision, their dependence on one another, and how close the other rows come. A long table whose
every column often repeats, as means of a few options do, is not judged. Rows that recompute
from their own runs, rows of one value throughout, a model's baseline row and copies under the same labels
are not counted. Benchmark questions repeat when passage, question and options are the same within a task.

Consequence: Repeated rows look like separate evidence and weigh more in any average. Where one question
has two answer keys, at least one is wrong.

Example: A table has 15 rows, three for each trait, but only 10 distinct sets of results.

Remedy: Count each distinct row once and say which labels share it. Remove repeated questions.
"""

import json
import math
import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.wording import counted, listed
from checks.data._chance_rows import expected_matches
from checks.data._grouping import parts
from checks.data._questions import repeated_questions
from checks.data._recompute import Recomputed
from checks.data._result_rows import comparable_tables
from checks.data._scope import settled
from checks.data._trials import rounding_margins
from checks.data._wording import places
from checks.outcome import NotChecked, Outcome

# Chance must be unlikely to give any one of the repeats, and very unlikely to give them all.
_EACH, _ALL = 0.1, 1e-4
_MANY_ROWS, _NEARLY_ALL = 20, 0.9


def check(release: Release, recomputed: Recomputed) -> Outcome:
    summaries, left_out = settled(release, release.tables.summaries)
    questions = release.tables.questions
    if summaries.empty and questions.empty and not left_out:
        raise NotChecked("no result tables or benchmark questions were found")
    verified = [row for numbers in recomputed.printed for row in numbers.index[numbers["agrees"]]]
    numbers = summaries.assign(verified=summaries.index.isin(verified))
    outcome = Outcome(len(questions), repeated_questions(questions), left_out)
    for table in comparable_tables(numbers[(numbers["statistic"] != "n") & numbers["value"].notna()]):
        outcome.examined += table["row_id"].nunique()
        outcome.findings += _repeated_rows(table, release.tables.cell_columns)
    return outcome


def _rows(table: pd.DataFrame, cell_columns: list[str]) -> pd.DataFrame:
    """The first number of each row, standing for it, with whether the whole row is `verified`."""
    rows = table.drop_duplicates("row_id").set_index("row_id")
    names = [name for name in ("labels", "repeat", "trait", *cell_columns) if name in rows]
    label = rows.groupby(names, dropna=False).ngroup()
    # One model's baseline is rightly printed again beside each condition.
    baseline = rows.groupby(["model", "respondent", "trait"], dropna=False).ngroup()
    label = label.where(rows["role"] != "baseline", -1 - baseline)
    return rows.assign(label=label, verified=table.groupby("row_id")["verified"].any() & _none_refuted(table))


def _none_refuted(table: pd.DataFrame) -> pd.Series:
    """Of a row's numbers of a kind that recomputed anywhere in the table, whether all did."""
    checkable = table.groupby("slot")["verified"].transform("any")
    return (table["verified"] | ~checkable).groupby(table["row_id"]).all()


def _repeated_rows(table: pd.DataFrame, cell_columns: list[str]) -> list[Finding]:
    row_ids, slots = table["row_id"].unique(), table["slot"].unique()
    grid = table.pivot(index="row_id", columns="slot", values="value").loc[row_ids, slots]
    grid = grid.loc[:, np.isfinite(grid).all() & ~grid.apply(_is_a_counter)]
    if grid.shape[1] < 2 or not grid.duplicated().any():
        return []
    rows = _rows(table, cell_columns)
    rows = rows.assign(content=grid.groupby(list(grid), sort=False).ngroup()).drop_duplicates(
        ["content", "label"]
    )
    if rows["label"].duplicated().mean() > 0.5:
        return []  # What tells the rows apart, such as an item's wording, was not read as a label.
    same = rows.groupby("content")
    varied = grid.min(axis=1) < grid.max(axis=1)
    suspects = rows[
        (same["label"].transform("size") > 1) & ~same["verified"].transform("all") & varied[rows.index]
    ]
    alike = defaultdict(list)
    for row in suspects[["content", "path", "labels", "model"]].reset_index().to_dict("records"):
        alike[row["content"]].append(row)
    suspects = suspects.drop([row for same in alike.values() for row in _copies(same)])
    suspects = suspects[suspects.duplicated("content", keep=False)]
    if suspects.empty or _is_coarse(grid.loc[rows.drop_duplicates("content").index]):
        return []
    margins = pd.Series(rounding_margins(table["text"])).groupby(table["slot"].to_numpy()).min()[grid.columns]
    distinct = rows.drop_duplicates("content")
    chances = expected_matches(
        grid.loc[distinct.index].to_numpy(), margins.to_numpy(), math.comb(len(rows), 2)
    )
    by_chance = suspects["content"].map(pd.Series(chances, index=distinct["content"]))
    suspects, expected = suspects[by_chance < _EACH], by_chance[by_chance < _EACH].max()
    repeats = int(suspects.duplicated("content").sum())
    # The chance of r or more events, where e are expected, is at most e^r / r!.
    if not repeats or repeats * math.log(max(expected, 1e-300)) - math.lgamma(repeats + 1) > math.log(_ALL):
        return []
    return [_rows_finding(suspects, int(rows["path"].isin(suspects["path"]).sum()), repeats, expected)]


def _copies(same: list[dict[str, Any]]) -> list[int]:
    """The rows that another file lists again: by other factors, or under labels spelt at more length."""
    first, *others = same
    return [
        row["row_id"]
        for row in others
        if row["path"] != first["path"]
        and (_label_names(row) != _label_names(first) or _are_alike(_labels(first), _labels(row)))
    ]


def _label_names(row: dict[str, str]) -> set[str]:
    given = json.loads(row["labels"]) if pd.notna(row["labels"]) else {}
    return {name for name, label in given.items() if label is not None}


def _labels(row: dict[str, str]) -> list[str]:
    """But for the file's own name, unless that is the model's."""
    given = json.loads(row["labels"]).values() if pd.notna(row["labels"]) else []
    own = [label for label in given if label is not None and label != PurePosixPath(row["path"]).stem]
    return [re.sub(r"[\W_]", "", str(label).lower()) for label in [*own, row["model"]] if pd.notna(label)]


def _are_alike(first: list[str], second: list[str]) -> bool:
    fewer, more = sorted((first, second), key=len)
    return all(any(a.startswith(b) or b.startswith(a) for b in more) for a in fewer)


def _is_coarse(distinct: pd.DataFrame) -> bool:
    """Even its most varied column often repeats, as means of a few options do, so whole rows can too."""
    return len(distinct) >= _MANY_ROWS and distinct.nunique().max() < _NEARLY_ALL * len(distinct)


def _is_a_counter(column: pd.Series) -> bool:
    """A row number or a rank would make every row distinct."""
    return len(column) > 2 and column.min() in (0, 1) and bool((np.diff(np.sort(column)) == 1).all())


def _rows_finding(suspects: pd.DataFrame, total: int, repeats: int, expected: float) -> Finding:
    paths = suspects["path"].unique()
    sets = [
        " = ".join(_row_name(row) for row in same.to_dict("records")) for same in parts(suspects, ["content"])
    ]
    return Finding(
        severity="warning",
        cause="Result rows repeat under other labels",
        message=f"There are {total:,} rows in {listed(paths, 2)}, but only {total - repeats:,} distinct "
        f"results: in {counted(repeats, 'row')}, every number is the same as in a row with other labels.",
        subject={"table": paths[0]},
        observed=total - repeats,
        expected=total,
        count=repeats,
        locations=places(suspects.sort_values("content", kind="stable")),
        working=f"Identical rows: {'; '.join(sets[:20])}{'; and more' if len(sets) > 20 else ''}. Chance "
        f"alone would give about {expected:.0e} such pairs. One result may have been listed under several "
        "headings.",
    )


def _row_name(row: dict[str, str]) -> str:
    given = json.loads(row["labels"]).values() if pd.notna(row["labels"]) else []
    return f"({', '.join(str(label) for label in given if label is not None) or row['path']})"
