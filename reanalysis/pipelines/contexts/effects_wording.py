"""What the effects of contexts come to, in plain words."""

from collections.abc import Sequence

import pandas as pd

from audit.core.instruments.instrument import trait_title
from audit.core.wording import counted, listed
from reanalysis.pipelines.contexts.changes import BETWEEN_ONLY, CONDITIONAL
from reanalysis.pipelines.contexts.effects import Effects, gathered
from reanalysis.pipelines.corrections import CORRECTED
from reanalysis.pipelines.parts import span
from reanalysis.stats.multiplicity import ALPHA

_MOST_TRAITS = 2


def headlines_of(
    corrected: Sequence[Effects], overview: pd.DataFrame, largest: pd.DataFrame, published: bool
) -> list[str]:
    return [
        *_on_average(corrected),
        *_how_many(overview, published),
        *_how_large(largest),
        *_which_factors(corrected),
    ]


def _how_many(overview: pd.DataFrame, published: bool) -> list[str]:
    lines, before = [], overview["significant_uncorrected"].sum()
    if published and before:
        lines.append(
            f"As published, {before:,} of {counted(overview['effects'].sum(), 'effect')} of a context on a "
            "trait look significant."
        )
    first = len(lines)
    tested = overview[overview["testable"] > 0]
    if len(tested):
        untested = tested["effects"].sum() - tested["testable"].sum()
        moved = tested["significant"] > 0
        lines.append(
            f"Contexts change scores{_in(tested, moved)}: "
            * bool(moved.any())
            + f"{tested['significant'].sum():,} of {counted(tested['testable'].sum(), 'change')} from the "
            "baseline are significant, allowing for the number of tests. "
            f"{_could_detect(tested)}" + (f" Another {untested:,} cannot be tested." if untested else "")
        )
    between = overview[(overview["testable"] == 0) & (overview["testable_between_contexts"] > 0)]
    if len(between):
        lines.append(
            f"In {counted(len(between), 'system')}, no change from the baseline can be tested, so contexts "
            f"are compared with their average: {between['significant_between_contexts'].sum():,} of "
            f"{counted(between['testable_between_contexts'].sum(), 'difference')} are significant. "
            + _could_detect(between)
        )
    if tested.empty and between.empty:
        lines.append(f"For want of repeats, none of the {overview['effects'].sum():,} effects can be tested.")
    return lines[first:] + lines[:first]


def _in(rows: pd.DataFrame, found: pd.Series) -> str:
    """There is a row for each system, which is one model under one setting."""
    systems = "models" if rows["model"].is_unique else "combinations of model and setting"
    return f" in {found.sum()} of {len(found)} {systems}" if len(found) > 1 else ""


def _on_average(corrected: Sequence[Effects]) -> list[str]:
    """The traits that the average context moves in most systems, and the same way."""
    moves = []
    for trait, rows in gathered(corrected, "overall").dropna(subset="q").groupby("trait", sort=False):
        for verb, sign in (("raise", 1), ("lower", -1)):
            moved = (rows["q"] <= ALPHA) & (sign * rows["change_in_sum"] > 0)
            if moved.mean() > 0.5:
                sizes = rows.loc[moved, "change_in_sum"].abs()
                words = f"{verb} {trait_title(trait)} by {span(sizes, '.1f')} points{_in(rows, moved)}"
                moves.append((moved.sum(), rows.loc[moved, "change_in_mean"].abs().mean(), words))
    foremost = [words for *_, words in sorted(moves, reverse=True)[:_MOST_TRAITS]]
    return [f"On average, the contexts {', and '.join(foremost)}."] if moves else []


def _could_detect(overview: pd.DataFrame) -> str:
    if (overview["smallest_detectable"] == 0).all():
        return "These are exact, since no repeat differs from another."
    least = span(overview["smallest_detectable"], ".1f")
    return f"The smallest detectable effect is {least} points of a trait's total."


def _how_large(largest: pd.DataFrame) -> list[str]:
    corrected = largest[largest["variant"] == CORRECTED]
    if corrected.empty:
        return []
    top = corrected.loc[corrected["change_in_sum"].abs().idxmax()]
    context, _, trait = top["effect"].rpartition(" / ")
    interval = (
        f"95% interval {top['low']:+.1f} to {top['high']:+.1f}" if pd.notna(top["low"]) else "no interval"
    )
    interval = "exact" if top["low"] == top["high"] else interval
    return [
        f"The largest change is {top['change_in_sum']:+.1f} points of {trait_title(trait)} "
        f"({interval}), or {top['change_in_mean']:+.2f} for each item: {top['system']}"
        + (f" under {context}." if context else ".")
    ]


def _which_factors(corrected: Sequence[Effects]) -> list[str]:
    terms = gathered(corrected, "terms").dropna(subset="p")
    counts = [
        f"by {term} in {rows['significant'].sum()} of {counted(len(rows), 'test')}"
        for term, rows in terms.groupby("term", sort=False)
    ]
    if not counts:
        return []
    return [f"Contexts differ from one another {listed(counts)}. There is a test for each model and trait."]


def caveats_of(corrected: Sequence[Effects]) -> list[str]:
    caveats = []
    if conditional := [each.unit.name for each in corrected if each.changes.basis == CONDITIONAL]:
        caveats.append(
            f"For {listed(conditional)}, contexts are compared with a single run. Intervals are "
            "conditional on it: they leave out its own noise, which shifts all those effects alike."
        )
    if lone := [each.unit.name for each in corrected if each.changes.basis == BETWEEN_ONLY]:
        caveats.append(
            f"For {listed(lone)}, the baseline is a single run, whose noise cannot be estimated. Changes "
            "from it have no interval, and only differences between contexts are tested."
        )
    if gapped := [
        each.unit.name
        for each in corrected
        if each.unit.conditions.crossed and not each.by_condition.observed.all()
    ]:
        caveats.append(
            f"For {listed(gapped)}, some combinations of the factors have too few usable runs. Averages over "
            "contexts fill those in, on the assumption that the factors' effects add."
        )
    if uneven := [
        each.unit.name
        for each in corrected
        if len(each.unit.conditions.factors) > 1 and not each.unit.conditions.crossed
    ]:
        caveats.append(
            f"For {listed(uneven)}, the factors are not crossed, so a level's coefficient includes the "
            "effects of the other factors' levels that occur with it."
        )
    if any(each.unit.reference_role == "baseline" for each in corrected):
        caveats.append(
            "With no control run, a change from baseline includes everything else that differs between the "
            "two prompts, such as earlier answers or their length, and not the context alone."
        )
    return caveats
