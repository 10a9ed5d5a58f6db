"""The report on what contexts change, as published and corrected."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from audit.core.report_data.exhibits import Figure, Section, Table
from audit.core.wording import counted
from reanalysis.pipelines.contexts.effects import Effects, gathered
from reanalysis.pipelines.contexts.effects_wording import caveats_of, headlines_of
from reanalysis.pipelines.corrections import AS_PUBLISHED, CORRECTED, alone
from reanalysis.pipelines.labels import GAVE_WAY, names
from reanalysis.pipelines.parts import Part, stacked

# For each variant, the effects in every unit. The first variant has no correction.
Variants = Mapping[str, Sequence[Effects]]

CHANGE = "Change in the trait's sum"
_LARGEST = 5
_MOST_HEATMAP_ROWS = 60
_COMPARED = ["change_in_sum", "low", "high", "d", "significant"]

_CONTEXTS = (
    "Changes are given raw, in points of a trait's sum and of its mean, and then standardised as d. "
    "Intervals are 95% and describe one effect each. Each system's context-by-trait tests are one family, "
    "held to a false discovery rate of 5%. An effect that is not significant is not thereby absent: "
    "`smallest_detectable` is the change in a sum that would be found four times in five, were it the only "
    "one."
)
_FACTORS = (
    "A coefficient is a level's mean change from the reference. Where every context has a level of each "
    "factor, that mixes the level with whatever all contexts share, so the factorial model compares each "
    "level with the average context instead. Its F tests allow each context its own variance. Each system's "
    "tests in one table are a family. Where scenarios were sampled within a level, each counts once."
)


def effects_part(variants: Variants) -> Part:
    corrected = variants[CORRECTED]
    contexts, overview = _side_by_side(variants, "contexts"), _overview(variants)
    factors = list(dict.fromkeys(name for each in corrected for name in each.unit.layout.contexts))
    factors = [name + GAVE_WAY if name + GAVE_WAY in contexts else name for name in factors]
    contexts["effect"] = _named(contexts, [*factors, "trait"])
    largest = _largest(contexts)
    figure = Figure("dots", "change_in_sum", "effect", CHANGE, "variant", "low", "high", "system", 0)
    average = Figure("dots", "change_in_sum", "trait", CHANGE, "variant", "low", "high", "system", 0)
    tables = [
        Table("overview", "Significant effects in each system", overview),
        Table(
            "largest_effects",
            "Each system's largest effects",
            largest,
            "Chosen for their size, so likely overstated.",
            figure,
        ),
        Table("average_effect", "The average context", _side_by_side(variants, "overall"), figure=average),
        *_heatmap(contexts, corrected, factors),
        Table(
            "between_contexts",
            "Every context against the average one",
            gathered(corrected, "contexts_alone"),
            shown=False,
        ),
        Table("context_effects", "Every context and trait", contexts.drop(columns="effect"), shown=False),
    ]
    sections = [Section("What contexts change", [_CONTEXTS], tables), *_factor_sections(variants)]
    return Part(
        headlines_of(corrected, overview, largest, AS_PUBLISHED in variants), caveats_of(corrected), sections
    )


def _named(table: pd.DataFrame, labels: list[str]) -> pd.Series:
    """A level that is only a number goes by its factor's name too: "scenario 3"."""
    spoken = {name: table[name].mask(table[name].str.isdigit(), f"{name} " + table[name]) for name in labels}
    return names(pd.DataFrame(spoken), labels)


def _side_by_side(variants: Variants, table: str) -> pd.DataFrame:
    """As published, if that is known, and corrected, with the corrections that alone change each row."""
    frames = {name: gathered(effects, table) for name, effects in variants.items()}
    origin = next(iter(variants))

    def numbers(variant: str) -> np.ndarray:
        return frames[variant][_COMPARED].to_numpy(dtype=float, na_value=np.nan)

    moved = {
        name: ~np.isclose(numbers(alone(name)), numbers(origin), equal_nan=True).all(axis=1)
        for name in sorted(variants[CORRECTED][0].switches)
    }
    rows = range(len(frames[CORRECTED]))
    moved_by = [", ".join(name for name in moved if moved[name][row]) or "none" for row in rows]
    published = {origin: frames[origin].assign(moved_by="")} if origin == AS_PUBLISHED else {}
    return stacked(published | {CORRECTED: frames[CORRECTED].assign(moved_by=moved_by)}, "variant")


def _overview(variants: Variants) -> pd.DataFrame:
    rows = []
    for published, corrected in zip(next(iter(variants.values())), variants[CORRECTED], strict=True):
        unit, table = corrected.unit, corrected.contexts
        row = {
            "contexts": len(set(unit.context_of)),
            "runs_each": unit.usual_runs,
            "compared_with": counted(len(unit.reference.block), f"{unit.reference_role} run"),
            "intervals": corrected.changes.basis,
            "effects": len(set(unit.context_of)) * len(unit.traits),
            "testable": table["p"].count(),
            "significant_uncorrected": published.contexts["significant"].sum(),
            "significant": table["significant"].sum(),
            "testable_between_contexts": corrected.contexts_alone["p"].count(),
            "significant_between_contexts": corrected.contexts_alone["significant"].sum(),
            "smallest_detectable": corrected.detectable(),
            "reason": table["reason"].iloc[0] if np.isnan(corrected.detectable()) else None,
        }
        rows.append(unit.labelled(pd.DataFrame([row])))
    return pd.concat(rows, ignore_index=True).astype({"reason": "str"})


def _largest(contexts: pd.DataFrame) -> pd.DataFrame:
    corrected = contexts[contexts["variant"] == CORRECTED].dropna(subset="change_in_sum")
    ranked = corrected.sort_values("change_in_sum", key=abs, ascending=False, kind="stable")
    chosen = ranked.groupby("system").head(_LARGEST).sort_values("system", kind="stable")
    columns = ["system", "model", "effect", "variant", "change_in_sum", "low", "high", "change_in_mean", "d"]
    return chosen[["system", "effect"]].merge(contexts)[[*columns, "q", "moved_by", "reason"]]


def _heatmap(contexts: pd.DataFrame, corrected: Sequence[Effects], factors: list[str]) -> list[Table]:
    table = contexts.loc[
        contexts["variant"] == CORRECTED,
        ["system", *factors, "trait", "change_in_sum", "low", "high", "reason"],
    ]
    table["reason"] = table["reason"].where(table["low"].isna())
    if len(factors) == 2 and all(each.unit.layout.crossed for each in corrected):
        table["panel"] = names(table, ["system", "trait"])
        figure = Figure(
            "heatmap",
            "change_in_sum",
            factors[0],
            CHANGE,
            factors[1],
            "low",
            "high",
            panel="panel",
            reference=0,
        )
    elif factors and max(each.unit.n_contexts for each in corrected) <= _MOST_HEATMAP_ROWS:
        table["context"] = _named(table, factors)
        figure = Figure(
            "heatmap", "change_in_sum", "context", CHANGE, "trait", "low", "high", panel="system", reference=0
        )
    else:
        return []
    return [Table("context_map", "Corrected change in each context", table, figure=figure)]


def _factor_sections(variants: Variants) -> list[Section]:
    corrected = variants[CORRECTED]
    terms, levels = gathered(corrected, "terms_with_shares"), gathered(corrected, "levels_alone")
    if terms.empty:
        return []
    shares = Figure(
        "heatmap", "variance_share", "term", "Share of the runs' variance", "trait", panel="system"
    )
    tables = [Table("factorial_tests", "Do contexts differ from one another?", terms, figure=shares)]
    if len(levels):
        figure = Figure(
            "heatmap", "change_in_sum", "level", CHANGE, "trait", "low", "high", panel="system", reference=0
        )
        tables += [
            Table("factorial_effects", "Each level against the average context", levels, figure=figure),
            Table(
                "coefficients",
                "Each level against the reference",
                _side_by_side(variants, "levels"),
                shown=False,
            ),
        ]
    return [Section("Which factors matter", [_FACTORS], tables)]
