"""The report on conditions against a reference, for any frame of attempts."""

import re
from collections.abc import Sequence

import pandas as pd

from audit.core.report_data.exhibits import Figure, Section, Table
from audit.core.tables import Tables
from audit.core.wording import counted
from reanalysis.pipelines.benchmark.accuracy import (
    ALL_TASKS,
    CORRECTIONS,
    Pair,
    accuracy,
    conflicting,
    counted_attempts,
    differences,
    unmarked,
)
from reanalysis.pipelines.corrections import AS_PUBLISHED, CORRECTED, variants
from reanalysis.pipelines.labels import names, varying
from reanalysis.pipelines.options import Options
from reanalysis.pipelines.parts import Part, stacked

# Names for no treatment at all come before names for a sham one.
_REFERENCE_NAMES = (r"base(line)?|none|no[ _-]?context|default|vanilla", r"control|neutral|reference")
_NO_CONDITION = "baseline"


def attempts_of(tables: Tables) -> pd.DataFrame:
    """The `attempts` table, with any factor that splits a condition written into the condition's name."""
    attempts = tables.attempts
    within = attempts.groupby("condition", dropna=False)
    factors = [name for name in tables.factors if name in attempts]
    splitting = [name for name in factors if (within[name].nunique(dropna=False) > 1).any()]
    return attempts.assign(condition=names(attempts, ["condition", *splitting]).replace("", _NO_CONDITION))


def against_reference(attempts: pd.DataFrame) -> list[Pair]:
    """Every other condition against the one whose name says that it is the reference, if just one does."""
    conditions = sorted(attempts["condition"].dropna().unique())
    for pattern in _REFERENCE_NAMES:
        found = [name for name in conditions if re.fullmatch(pattern, name, re.IGNORECASE)]
        if found:
            return [(name, found[0]) for name in conditions if name != found[0]] if len(found) == 1 else []
    return []


def attempts_part(tables: Tables, options: Options) -> Part:
    """A release's attempts, if it has any, against their reference."""
    part, unknown = Part(), unmarked(tables.attempts)
    if not unknown.all():
        attempts = attempts_of(tables)[~unknown]
        part = compare(attempts, tables.questions, against_reference(attempts), options.about(CORRECTIONS))
    if unknown.any():
        part.caveats.append(f"Left out: {counted(unknown.sum(), 'attempt')} with no known right answer.")
    return part


def compare(attempts: pd.DataFrame, questions: pd.DataFrame, pairs: Sequence[Pair], options: Options) -> Part:
    """Accuracy, and the paired difference for each (condition, reference), as published and corrected."""
    switches = variants(CORRECTIONS, options)
    counting = {name: counted_attempts(attempts, questions, on) for name, on in switches.items()}
    part = Part(caveats=_set_aside(attempts, counting[CORRECTED], questions))
    part.sections.append(_accuracy_section(accuracy(counting[CORRECTED])))
    found = {name: differences(counting[name], pairs, on) for name, on in switches.items()}
    if found[CORRECTED].empty:
        part.caveats.append(
            "No conditions are compared: that needs the same questions under two conditions, one of them "
            "named as the reference (baseline, none or control)."
        )
        return part
    part.headlines += _headlines(found[CORRECTED])
    part.sections.append(_difference_section(stacked(found, "variant")))
    return part


def _set_aside(attempts: pd.DataFrame, kept: pd.DataFrame, questions: pd.DataFrame) -> list[str]:
    caveats = []
    if len(kept) < len(attempts):
        in_conflict = attempts["text_hash"].isin(conflicting(questions)).sum()
        caveats.append(
            f"{len(attempts) - len(kept):,} of {counted(len(attempts), 'attempt')} do not count, since the "
            f"question was already counted or has conflicting labels ({in_conflict:,} have such labels)."
        )
    if unnamed := int(attempts["text_hash"].isna().sum()):
        caveats.append(f"No question is named for {counted(unnamed, 'attempt')}, so none of those is paired.")
    return caveats


def _headlines(table: pd.DataFrame) -> list[str]:
    lines = []
    overall = table[(table["task"] == ALL_TASKS) & table["points"].notna()]
    for _, rows in overall.groupby("model", dropna=False):
        top = rows.loc[rows["points"].abs().idxmax()]
        lines.append(
            f"{top['model'] if pd.notna(top['model']) else 'The model'}: accuracy differs by more than "
            f"chance explains in {rows['significant'].sum()} of {counted(len(rows), 'comparison')}. "
            f"The largest difference is {top['points']:+.1f} points ({top['condition']} against "
            f"{top['reference']}; 95% interval {top['low']:+.1f} to {top['high']:+.1f}, "
            f"on {counted(top['questions'], 'question')})."
        )
    return lines or ["No question has a parsed reply under two conditions, so no difference is estimated."]


def _accuracy_section(table: pd.DataFrame) -> Section:
    note = (
        "An error is a reply that was refused, cut short, failed or held no single choice. "
        "The interval is Wilson's, on right over parsed."
    )
    return Section("Accuracy", tables=[Table("accuracy", "Right answers and errors", table, note)])


def _difference_section(table: pd.DataFrame) -> Section:
    overall = table[table["task"] == ALL_TASKS]
    overall = overall.assign(
        comparison=names(overall, [*varying(overall, ["model"]), "condition"]) + " - " + overall["reference"]
    )
    ends = [AS_PUBLISHED, CORRECTED]
    figure = Figure(
        "dots",
        "points",
        "comparison",
        "Difference in accuracy (points)",
        "variant",
        "low",
        "high",
        reference=0,
    )
    method = (
        "Each difference is paired by question, with Newcombe's 95% interval and McNemar's exact test. "
        "Points are percentage points; the relative change divides them by the reference's accuracy. "
        "A model's comparisons over all tasks are one family of tests, and those by task another. "
        "A difference that is not significant does not show that there is none."
    )
    tables = [
        Table(
            "accuracy_differences", "Over all tasks", overall[overall["variant"].isin(ends)], figure=figure
        ),
        Table("accuracy_corrections", "Each correction alone, and all together", overall, figure=figure),
    ]
    by_task = table[(table["task"] != ALL_TASKS) & table["variant"].isin(ends)]
    if len(by_task):
        tables.append(Table("accuracy_differences_by_task", "By task", by_task, shown=False))
    return Section("Differences between conditions", [method], tables)
