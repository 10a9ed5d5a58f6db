"""The report on the design, and on the differences between the levels of its factors."""

import numpy as np
import pandas as pd

from audit.core.instruments.instrument import trait_title
from audit.core.release import Release
from audit.core.report_data.exhibits import Figure, Section, Table
from audit.core.wording import counted, listed
from reanalysis.pipelines.comparisons.contrasts import (
    CONDITION,
    MOST_LEVELS,
    MOST_PAIRWISE,
    THE_OTHERS,
    of_personas,
)
from reanalysis.pipelines.comparisons.measures import ITEM_MEAN, ONE_ITEM, STORED
from reanalysis.pipelines.comparisons.structure import ABSENT, Structure, is_within, n_levels, numbered_within
from reanalysis.pipelines.labels import names, varying
from reanalysis.pipelines.parts import Part, span
from reanalysis.stats.means import EXACT
from reanalysis.stats.multiplicity import ALPHA

POINTS = {ITEM_MEAN: "points of an item", ONE_ITEM: "points of an item", STORED: "points of the stored score"}
_UNITS = {"respondent": "personas", CONDITION: "conditions"}
_LARGEST, _MOST_HEADLINES = 6, 6
_EXPLANATION = (
    "Two levels are compared under the same levels of the other factors, each of which weighs the same. A "
    f"factor with more than {MOST_PAIRWISE} levels has each set against the rest. `unit` is what the "
    "interval is taken across, and so what it lets you generalise over. Differences are in points of one "
    "item, or of the stored score; d is over the SD of single runs within the two levels. One model's "
    "contrasts are a family, held to a false discovery rate of 5%. `smallest_detectable` is the difference "
    "that would be found four times in five if it were the only one in its family."
)


def comparisons_part(release: Release, table: pd.DataFrame, leading: bool) -> Part:
    """`leading` says that no other analysis speaks of effects, so that these make the headlines."""
    design, summary = _design(release), _summary(table)
    exhibits = [Table("design", "The design, as the runs show it", design)] if len(design) else []
    if len(table):
        figure = Figure("dots", "difference", "contrast", "Difference", None, "low", "high", "factor", 0)
        exhibits += [
            Table("contrast_summary", "How many contrasts of each factor are significant", summary),
            Table(
                "largest_contrasts",
                "Each factor's largest differences",
                _largest(table),
                "Chosen for their size, so likely overstated.",
                figure,
            ),
        ]
    exhibits.append(Table("contrasts", "Every contrast", table, shown=False))
    headlines = [*_personas(table), *_factors(table[~of_personas(table)], design)] if leading else []
    section = Section("Differences between levels", [_EXPLANATION], exhibits)
    return Part(headlines, _caveats(table, design), [section])


def _design(release: Release) -> pd.DataFrame:
    structure = Structure.of(release, release.tables.runs, numbered_within(release))
    labels = [name for name in structure.levels if name != "role" and n_levels(structure.codes[name]) > 1]
    rows = []
    for name in labels:
        own = structure.at(structure.codes[name] != ABSENT)
        others = [other for other in labels if other != name and n_levels(own.codes[other]) > 1]
        outer = [other for other in others if is_within(own.codes[name], own.codes[other])]
        inner = [other for other in others if is_within(own.codes[other], own.codes[name])]
        kind = "describes respondents" if name in structure.attributes else "compared"
        rows.append(
            {
                "label": name,
                "levels": n_levels(structure.codes[name]),
                "taken_as": "a sample" if name in structure.sampled else kind,
                "nested_in": ", ".join(outer),
                "crossed_with": ", ".join(other for other in others if other not in (*outer, *inner)),
            }
        )
    return pd.DataFrame(rows, columns=["label", "levels", "taken_as", "nested_in", "crossed_with"])


def _summary(table: pd.DataFrame) -> pd.DataFrame:
    counts = table.assign(significant=table["q"] <= ALPHA, exact=table["reason"] == EXACT)
    summary = counts.groupby(["factor", "scale"], sort=False).agg(
        unit=("unit", lambda units: ", ".join(units.unique())),
        contrasts=("trait", "size"),
        testable=("q", "count"),
        significant=("significant", "sum"),
        exact=("exact", "sum"),
        smallest_detectable=("smallest_detectable", "median"),
        reason=("reason", "first"),
    )
    return summary.assign(reason=summary["reason"].where(summary["testable"] == 0)).reset_index()


def _largest(table: pd.DataFrame) -> pd.DataFrame:
    """Those surest to be large come first."""
    known = table.dropna(subset="difference")
    surely = np.maximum(known["low"], -known["high"])
    ranked = known.assign(_surely=surely, _size=known["difference"].abs())
    ranked = ranked.sort_values(["_surely", "_size"], ascending=False, kind="stable")
    chosen = ranked.groupby("factor").head(_LARGEST).sort_values("factor", kind="stable")
    whose = names(chosen, [*varying(table, ["model", "instrument", "respondents"]), "trait"])
    chosen = chosen.assign(contrast=chosen["level"] + " - " + chosen["against"] + ": " + whose)
    return chosen[["factor", "contrast", "difference", "low", "high", "d", "q", "unit", "reason"]]


def _personas(table: pd.DataFrame) -> list[str]:
    rows = table[of_personas(table) & (table["level"] == "high") & (table["against"] == "low")]
    rows = rows.dropna(subset="d")
    if rows.empty:
        return []
    weakest = rows.loc[rows["d"].idxmin()]
    shown = ((rows["q"] <= ALPHA) & (rows["difference"] > 0)).sum()
    whose = f" in {weakest['model']}" if pd.notna(weakest["model"]) else ""
    return [
        f"Personas set high on a trait score above those set low in {shown} of {counted(len(rows), 'case')}, "
        f"by {span(rows['d'], '.2f')} standard deviations (Cohen's d). "
        f"The weakest is {trait_title(weakest['trait'])}{whose}."
    ]


def _factors(table: pd.DataFrame, design: pd.DataFrame) -> list[str]:
    """The factor with the largest typical effect comes first. A sample of stimuli is no result."""
    sampled = design.loc[design["taken_as"] == "a sample", "label"]
    groups = [rows for _, rows in table[~table["factor"].isin(sampled)].groupby(["factor", "scale"])]
    groups.sort(
        key=lambda rows: (
            rows["scale"].iloc[0] == ONE_ITEM,
            rows["q"].isna().all(),
            rows["model"].isna().all(),
            -rows["d"].abs().fillna(0).median(),
        )
    )
    several_models = table["model"].nunique() > 1
    return [
        f"{_how_many(rows)} {_largest_of(rows, several_models)}".strip() for rows in groups[:_MOST_HEADLINES]
    ]


def _how_many(rows: pd.DataFrame) -> str:
    first, tested = rows.iloc[0], rows.dropna(subset="q")
    start = "Between models" if first["factor"] == "model" else f"Between the levels of “{first['factor']}”"
    if tested.empty:
        return f"{start}, no difference can be tested: {first['reason']}."
    found = f"{(tested['q'] <= ALPHA).sum():,} of {counted(len(tested), 'difference')}"
    if (tested["reason"] == EXACT).all():
        return f"{start}, {found} are not zero. These are exact, since no repeat differs from another."
    units = listed(_UNITS.get(unit, f"{unit}s") for unit in tested["unit"].unique())
    line = f"{start}, {found} in scores are significant, tested across {units}."
    if (tested["q"] > ALPHA).all():
        detectable = tested["smallest_detectable"].median()
        line += f" A typical test could detect {detectable:.2f} {POINTS[first['scale']]}."
    return line


def _largest_of(rows: pd.DataFrame, several_models: bool) -> str:
    shown = rows[rows["q"] <= ALPHA] if rows["q"].notna().any() else rows.dropna(subset="difference")
    if shown.empty:
        return ""
    top = shown.loc[shown["difference"].abs().idxmax()]
    whose = f" in {top['model']}" if several_models and pd.notna(top["model"]) else ""
    level, against = (
        f"{top['factor']} {name}" if name.replace(".", "").isdigit() else name.replace(THE_OTHERS, "the rest")
        for name in (top["level"], top["against"])
    )
    start = "The largest" if rows["q"].notna().any() else "The largest, which may be chance"
    return (
        f"{start}: {trait_title(top['trait'])}{whose} is {abs(top['difference']):.2f} points "
        f"{'higher' if top['difference'] > 0 else 'lower'} for {level} than for {against}."
    )


def _caveats(table: pd.DataFrame, design: pd.DataFrame) -> list[str]:
    mixed = table.dropna(subset="confounded_with").drop_duplicates("factor")
    caveats = [
        f"A difference between levels of {factor} is also one of {other}, which always changes with it."
        for factor, other in zip(mixed["factor"], mixed["confounded_with"], strict=True)
    ]
    too_many = design[(design["levels"] > MOST_LEVELS) & (design["taken_as"] != "a sample")]
    if uncompared := sorted(set(too_many["label"]) - set(table["factor"])):
        caveats.append(f"No contrasts are given for {listed(uncompared)}, with over {MOST_LEVELS} levels.")
    return caveats
