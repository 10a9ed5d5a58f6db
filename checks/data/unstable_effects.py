"""An effect is, or would be, standardised on a zero or tiny standard deviation.

Method: For each baseline with two or more runs and each trait, the SD across those runs is set beside the
largest change in any condition that the baseline serves. It is reported if the SD is zero and something
changed, or if the SD is under 2.5% of the scale's range and the change is at least 5 SDs. A printed
effect size (a column named d, Cohen's d, Hedges' g or the like) of 10 or more is reported too. Scores that
hold a value off the scale are left out.

Consequence: Dividing by such an SD gives an effect size that is undefined or enormous. It shows how
repetitive the model is, and cannot be set beside human effect sizes.

Example: Three baseline runs score 24, 24 and 25, so a fall of 10 points is printed as d = -17.

Remedy: Report changes in points of the scale, or standardise on a human or a pooled SD.
"""

import re

import numpy as np
import pandas as pd

from audit.core.instruments.instrument import trait_title
from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.tables import Tables
from audit.core.wording import counted, listed
from checks.data._grouping import parts, singly_if_few
from checks.data._scope import STUDY, settled
from checks.data._sheets import with_scale
from checks.data._wording import Labels, named, places
from checks.outcome import Outcome
from reanalysis.pipelines.scored import whole_sums

_TINY_SD, _LARGE, _LARGE_PRINTED = 0.025, 5, 10
_EFFECT_SIZE = re.compile(r"(?i:(?:^|[^a-z])(?:cohen|hedges|effect.?size|smd))|^d$")


def check(release: Release, all_runs: pd.DataFrame, contrasts: pd.DataFrame, labels: Labels) -> Outcome:
    runs, left_out = settled(release, all_runs, "answers", "items", "scale", "key", "factors", "roles")
    spreads = _spreads(release, runs, contrasts)
    zero = (spreads["sd"] == 0) & (spreads["change"] > 0)
    tiny = (spreads["sd"] < _TINY_SD * spreads["range"]) & (spreads["change"] >= _LARGE * spreads["sd"])
    unstable = spreads.assign(zero=zero)[zero | (tiny & (spreads["sd"] > 0))]
    unstable = unstable.merge(runs.drop_duplicates("cell"), on="cell")
    findings = [_finding(some, runs, labels) for some in singly_if_few(unstable, ["model", *STUDY, "zero"])]
    summaries, in_doubt = settled(release, release.tables.summaries)
    headings = [heading for heading in summaries["column"].dropna().unique() if _EFFECT_SIZE.search(heading)]
    effects = summaries[summaries["column"].isin(headings) & (summaries["statistic"] == "other")]
    findings += [
        _printed(some) for some in parts(effects[effects["value"].abs() >= _LARGE_PRINTED], ["path"])
    ]
    if spreads.empty:
        left_out.append("no scored baseline has two or more runs and a condition to be compared with")
    return Outcome(len(spreads) + len(effects), findings, left_out + in_doubt)


def _spreads(release: Release, runs: pd.DataFrame, contrasts: pd.DataFrame) -> pd.DataFrame:
    """By baseline `cell` and trait: `mean`, `sd`, `n`, the scale's `range` and the largest `change`."""
    scores = release.tables.scores
    owners = with_scale(runs[["cell", "instrument"]], release.tables.instruments).drop(columns="instrument")
    # A code such as -999 or 529 is no rating, and a sum that holds one says nothing about the model.
    score = whole_sums(scores).mask(scores["run_id"].isin(_runs_with_codes(release.tables)), scores["sum"])
    sums = scores[["run_id", "trait", "n_items"]].assign(score=score)
    sums = sums.join(owners, on="run_id", how="inner")
    sums["range"] = (sums["high"] - sums["low"]) * sums["n_items"]
    by_cell = sums.groupby(["cell", "trait"], observed=True)
    cells = by_cell.agg(
        mean=("score", "mean"), sd=("score", "std"), n=("score", "count"), range=("range", "first")
    ).reset_index()
    changed = contrasts.merge(cells[["cell", "trait", "mean"]], on="cell")
    extremes = changed.groupby(["baseline_cell", "trait"], observed=True)["mean"].agg(["min", "max"])
    spreads = cells[cells["n"] > 1].join(extremes, on=["cell", "trait"], how="inner")
    change = np.maximum(spreads["max"] - spreads["mean"], spreads["mean"] - spreads["min"])
    return spreads.assign(change=change.round(9), sd=spreads["sd"].round(9)).dropna(subset="change")


def _runs_with_codes(tables: Tables) -> pd.Series:
    """The runs in which a stored value is off the scale."""
    answers = tables.answers
    rejected = answers.loc[answers["answer"].isna() & answers["stored"].notna(), ["run_id", "stored"]]
    rejected = with_scale(rejected.join(tables.runs["instrument"], on="run_id"), tables.instruments)
    return rejected.loc[~rejected["stored"].between(rejected["low"], rejected["high"]), "run_id"]


def _finding(rows: pd.DataFrame, runs: pd.DataFrame, labels: Labels) -> Finding:
    worst = rows.sort_values(["sd", "change"], ascending=[True, False]).iloc[0]
    size = "undefined" if worst["zero"] else f"{worst['change'] / worst['sd']:.1f} SDs"
    message = (
        f"For {named(labels.subject(worst))}, {trait_title(worst['trait'])} is {worst['mean']:.1f} with SD "
        f"{worst['sd']:.2g} over {counted(worst['n'], 'run')}. Standardised on that SD, the largest change "
        f"from it ({worst['change']:.1f} points) is {size}."
    )
    if len(rows) > 1:
        message += f" It is one of {len(rows):,} such baseline scores of this model."
    cause = "A baseline does not vary at all" if worst["zero"] else "A baseline hardly varies"
    return Finding(
        severity="warning",
        cause=cause,
        joins=cause,
        message=message,
        subject=labels.whose(rows) if len(rows) > 1 else labels.subject(worst) | {"trait": worst["trait"]},
        observed=float(worst["sd"]),
        expected=f"an SD of at least {_TINY_SD * worst['range']:g}",
        count=len(rows),
        locations=places(runs[runs["cell"].isin(rows["cell"])]),
        working=f"Scores are sums of the stored answers, on a scale {worst['range']:g} points wide, and the "
        "SD divides by n - 1. This matters only where a change is divided by, or tested against, that SD.",
    )


def _printed(rows: pd.DataFrame) -> Finding:
    rows = rows.sort_values("value", key=abs, ascending=False)
    path = rows["path"].iloc[0]
    return Finding(
        severity="warning",
        cause="Printed effect sizes are implausibly large",
        message=f"{path} prints {counted(len(rows), 'effect size')} of {_LARGE_PRINTED} SDs or more: "
        f"{listed(rows['text'], 3)}. Only a tiny SD gives such a value on a rating scale.",
        subject={"table": path},
        observed=rows["text"].iloc[0],
        expected=f"under {_LARGE_PRINTED} either way",
        count=len(rows),
        locations=places(rows),
    )
