"""How far the results rest on each correction, on unequal run counts, and on cells with a low ICC."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from audit.core.report_data.exhibits import Figure, Section, Table
from audit.core.wording import counted, listed
from reanalysis.pipelines.contexts.effects import Effects, gathered
from reanalysis.pipelines.contexts.effects_report import Variants
from reanalysis.pipelines.contexts.units import Unit
from reanalysis.pipelines.corrections import AS_PUBLISHED, CORRECTED
from reanalysis.pipelines.descriptives.profiles import profile_iccs
from reanalysis.pipelines.labels import beside
from reanalysis.pipelines.parts import Part, first_reason, stacked
from reanalysis.stats.contrasts import ratio
from reanalysis.stats.icc import FLAT, below

EQUAL_RUNS = "corrected, equal runs"
WITHOUT_LOW_ICC = "corrected, no low ICC"


def low_cells(unit: Unit, threshold: float) -> pd.DataFrame:
    """The contexts whose stored runs fall below the threshold or have a flat profile, by their position."""
    found = profile_iccs(unit.treated.stored, unit.context_of, unit.n_contexts)
    return found.loc[
        below(found["icc3k"], threshold) | (found["reason"] == FLAT), ["runs", "icc3", "icc3k", "reason"]
    ]


def sensitivity_part(variants: Variants, threshold: float, is_stated: bool, switches: Table) -> Part:
    """`is_stated` says that the threshold is the paper's own."""
    corrected = variants[CORRECTED]
    fewest = min((each.unit.usual_runs for each in corrected if each.unit.usual_runs > 1), default=1)
    lows = [low_cells(each.unit, threshold) for each in corrected]
    tests = {EQUAL_RUNS: [Effects(each.unit.first(fewest), each.switches) for each in corrected]}
    part = Part()
    if any(len(low) for low in lows):
        tests[WITHOUT_LOW_ICC] = [
            Effects(each.unit.keeping(~np.isin(each.unit.context_of, low.index)), each.switches)
            for each, low in zip(corrected, lows, strict=True)
        ]
        part = _low_icc_part(corrected, tests[WITHOUT_LOW_ICC], lows, threshold)
        part.headlines = part.headlines if is_stated else []
    table = stacked({name: _measures(effects) for name, effects in {**variants, **tests}.items()}, "variant")
    explanation = (
        "Each correction is applied alone, and then all together. Sensitivity tests follow, which throw data "
        f"away and so are not corrections: equal runs keeps the first {counted(fewest, 'run')} of every "
        "cell. Each measure is over a system's contexts and traits, and changes count by their size. "
        "Corrections that concern reasoning are shown with its results."
    )
    published = AS_PUBLISHED in variants
    axis = f"Percentage of the value {'as published' if published else 'with no correction'}"
    figure = Figure(
        "heatmap", "percent_of_published", "variant", axis, "measure", panel="system", reference=100
    )
    tables = [
        Table("corrections", "Each correction alone, and all together", _tidy(table), figure=figure),
        switches,
    ]
    part.sections.insert(0, Section("What each correction does", [explanation], tables))
    part.headlines[:0] = (_standardised(variants) if published else []) + _unequal_runs(
        corrected, table, fewest
    )
    return part


def _measures(effects: Sequence[Effects]) -> pd.DataFrame:
    contexts = gathered(effects, "contexts")
    width = contexts["high"] - contexts["low"]
    sizes = contexts.assign(size=contexts["change_in_sum"].abs(), d=contexts["d"].abs(), width=width)
    table = sizes.groupby(["system", "model"], sort=False, dropna=False).agg(
        significant=("significant", "sum"),
        mean_change=("size", "mean"),
        interval_width=("width", "mean"),
        largest_d=("d", "max"),
        reason=("reason", "first"),
    )
    # With no test at all, none is significant only in a trivial sense.
    table["significant"] = table["significant"].astype(float).mask(table["interval_width"].isna())
    return table.reset_index()


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    long = table.melt(["variant", "system", "model", "reason"], var_name="measure")
    published = (
        long["value"]
        .where(long["variant"] == long["variant"].iloc[0])
        .groupby([long["system"], long["measure"]])
    )
    long["percent_of_published"] = 100 * ratio(long["value"], published.transform("first"))
    no_percentage = long["percent_of_published"].isna(), "the value with no correction is zero or undefined"
    long["reason"] = first_reason((long["value"].isna(), long.pop("reason")), no_percentage)
    return long.assign(measure=long["measure"].str.replace("_", " "))


def _standardised(variants: Variants) -> list[str]:
    """One effect, both ways."""
    published, corrected = (gathered(variants[name], "contexts")["d"] for name in (AS_PUBLISHED, CORRECTED))
    if published.isna().all():
        return []
    top = published.abs().idxmax()
    after = "no SD can bear standardising it" if pd.isna(corrected[top]) else f"it is {corrected[top]:.1f}"
    return [
        f"The largest standardised effect as published is {published[top]:.1f}, on the baseline's own SD. "
        f"Corrected, {after}."
    ]


def _unequal_runs(corrected: Sequence[Effects], table: pd.DataFrame, fewest: int) -> list[str]:
    counts = sorted({each.unit.usual_runs for each in corrected} - {1})
    if len(counts) < 2:
        return []
    before, after = (
        table.loc[table["variant"] == name, "significant"].sum() for name in (CORRECTED, EQUAL_RUNS)
    )
    if not before:
        return []
    return [
        f"Systems have {listed(counts)} runs a cell, so their counts of significant effects are not "
        f"comparable. With {fewest} each, the total goes from {before:,.0f} to {after:,.0f}."
    ]


def _low_icc_part(
    corrected: Sequence[Effects], without: Sequence[Effects], lows: list[pd.DataFrame], threshold: float
) -> Part:
    cells = pd.concat(
        [
            each.unit.labelled(beside(each.unit.layout.contexts.loc[low.index], low))
            for each, low in zip(corrected, lows, strict=True)
        ],
        ignore_index=True,
    )
    which = "levels" if len(gathered(corrected, "levels")) else "overall"
    both = {CORRECTED: gathered(corrected, which), WITHOUT_LOW_ICC: gathered(without, which)}
    shifts = (both[CORRECTED]["change_in_sum"] - both[WITHOUT_LOW_ICC]["change_in_sum"]).abs()
    shift = shifts[both[CORRECTED]["system"].isin(cells["system"])].max()
    headline = f"ICC(3,k) is below {threshold:g}, or undefined, in {counted(len(cells), 'context cell')}."
    if pd.notna(shift):
        headline += f" Leaving those out moves a coefficient by up to {shift:.1f} points."
    explanation = (
        "A low profile ICC can mean noisy runs, or a context that flattens the profile. Leaving such cells "
        "out may therefore remove real effects, so effects are given both ways."
    )
    tables = [
        Table("low_icc_cells", f"Cells with ICC(3,k) below {threshold:g}", cells),
        Table(
            "effects_without_low_icc",
            "Coefficients with and without them",
            stacked(both, "variant"),
            shown=False,
        ),
    ]
    return Part([headline], sections=[Section("Cells with a low ICC", [explanation], tables)])
