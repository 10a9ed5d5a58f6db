"""The report on reasoning under contexts."""

import numpy as np
import pandas as pd

from audit.core.errors import Undefined
from audit.core.report_data.exhibits import Figure, Section, Table
from audit.core.tables import Tables
from audit.core.wording import counted
from reanalysis.pipelines.contexts.reasoning import NO_TABLE, Reasoning, reasoning
from reanalysis.pipelines.corrections import AS_PUBLISHED, CORRECTED
from reanalysis.pipelines.labels import beside, names, varying, without_empty_labels
from reanalysis.pipelines.options import Options
from reanalysis.pipelines.parts import Part, span, stacked

CORRECTIONS = {"distinct-rows": "A result that the reasoning table lists under several traits counts once."}

_SELECTION = (
    "If these contexts were picked after their effects on the traits were seen, the table cannot say how the "
    "other contexts affect accuracy, or whether these changes would repeat. Nor can it say that a trait "
    "carries the effect: the text of a context may act on the answers directly."
)
_NO_INTERVAL = "an interval needs the answer to each question"
_NO_BASELINE = "a relative change needs the accuracy with no context"


def reasoning_part(tables: Tables, options: Options) -> Part:
    """From the release's own table, if it has one."""
    try:
        return _printed(reasoning(tables), "distinct-rows" not in options.without)
    except Undefined as why:
        return Part(caveats=[] if str(why) == NO_TABLE else [f"Reasoning is not analysed: {why}."])


def _printed(table: Reasoning, distinct: bool) -> Part:
    rows = _in_points(table)
    kept = rows[~table.repeats.to_numpy()] if distinct else rows
    summary = stacked({AS_PUBLISHED: _summary(rows), CORRECTED: _summary(kept)}, "variant")
    figure = Figure("dots", "points", "context", "Change in accuracy (points)", reference=0)
    exhibits = [
        Table(
            "reasoning_summary", "Rows as printed, and counted once", without_empty_labels(summary, ["model"])
        ),
        Table(
            "reasoning",
            "Change in accuracy by context",
            without_empty_labels(rows, ["model", "trait"]),
            figure=figure,
        ),
    ]
    headline = (
        f"The reasoning table's {counted(len(rows), 'row')} hold "
        f"{counted((~table.repeats).sum(), 'distinct result')}. Accuracy changes by "
        f"{span(rows['points'], '+.2f')} percentage points, with no interval."
    )
    return Part([headline], sections=[Section("Reasoning", [_SELECTION], exhibits)])


def _in_points(table: Reasoning) -> pd.DataFrame:
    rows = table.rows
    values = {
        "context": names(rows, [*varying(rows, ["model"]), *table.factors]),
        "repeats_a_row": table.repeats,
        "points": 100 * rows["change"],
        "relative_percent": 100 * rows["change"] / (table.baseline or np.nan),
        "low": np.nan,
        "high": np.nan,
        "reason": _NO_INTERVAL if table.baseline else f"{_NO_BASELINE}; {_NO_INTERVAL}",
    }
    return beside(rows.drop(columns="change"), pd.DataFrame(values))


def _summary(rows: pd.DataFrame) -> pd.DataFrame:
    points = rows.groupby("model", dropna=False)["points"]
    return points.agg(rows="size", mean_points="mean", lowest="min", highest="max").reset_index()
