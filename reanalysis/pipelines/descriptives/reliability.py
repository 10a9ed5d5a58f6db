"""The report on reliability, for any design."""

import pandas as pd

from audit.core.report_data.exhibits import Section, Table
from audit.core.tables import Tables
from audit.core.wording import counted
from reanalysis.pipelines.descriptives.profiles import has_profile, icc_intervals
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.labels import without_empty_labels
from reanalysis.pipelines.parts import Part, span
from reanalysis.pipelines.scored import system_columns

_EXPLANATION = (
    "A profile ICC treats the traits' item means as targets and a cell's runs as raters. "
    "ICC(3,1) and ICC(3,k) ask only "
    "whether runs order the traits alike, so they are high whenever the traits' scores lie far apart. "
    "ICC(2,1) also counts a shift of the whole profile. Item agreement is the share of pairs of runs that "
    "give an item the same answer, and item kappa is how far that exceeds chance."
)
_SHUFFLED_NOTE = (
    "The mean ICC(3,1) of some of a system's cells, and the same when each run's answers are dealt to the "
    "items at random. A respondent that ignores the items does as well shuffled. `p` cannot be below 0.01."
)


def reliability_part(evidence: Evidence) -> Part:
    tables, studies, cells = evidence.release.tables, evidence.studies, evidence.cells
    if not studies:
        return Part()
    if not evidence.release.manifest.design.published:
        cells = cells.rename(columns=lambda name: name.replace("_as_published", "_of_sums"))
    summary = _summary(cells, system_columns(tables.runs))
    exhibits = [
        Table("reliability", "Reliability across repeated runs", summary, "Means over cells."),
        Table("reliability_by_cell", "Reliability of each cell", _tidy(cells, tables), shown=False),
    ]
    if profiled := [icc_intervals(study) for study in studies if has_profile(study.stored)]:
        intervals = _tidy(pd.concat(profiled, ignore_index=True), tables)
        exhibits.append(Table("icc_intervals", "ICCs with intervals", intervals, shown=False))
    if len(evidence.shuffled):
        title = "Profiles against shuffled answers"
        exhibits.append(Table("reliability_shuffled", title, evidence.shuffled, _SHUFFLED_NOTE))
    lines = [*_headlines(summary), *_no_better_than_shuffled(evidence.shuffled)]
    return Part(lines, [], [Section("Reliability", [_EXPLANATION], exhibits, about_measurement=True)], lines)


def _tidy(frame: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    return without_empty_labels(frame, tables.cell_columns)


def _summary(cells: pd.DataFrame, system: list[str]) -> pd.DataFrame:
    labels = [*system, "role", "preset"]
    measures = list(cells.loc[:, "runs":"item_kappa"])[1:]
    summary = (
        cells.groupby(labels, dropna=False)
        .agg(
            cells=("runs", "size"),
            repeated_cells=("item_agreement", "count"),
            cells_with_icc=("icc3", "count"),
            **{measure: (measure, "mean") for measure in measures},
            lowest_icc3k=("icc3k", "min"),
            reason=("reason", "first"),
        )
        .reset_index()
    )
    return summary.assign(reason=summary["reason"].where(summary[measures].isna().any(axis=1)))


def _no_better_than_shuffled(shuffled: pd.DataFrame) -> list[str]:
    blind = int((shuffled["p"] > 0.01).sum()) if len(shuffled) else 0
    if not blind:
        return []
    return [
        f"In {blind} of {counted(len(shuffled), 'system')}, trait profiles are not shown to be more stable "
        "than if the answers were dealt to the items at random."
    ]


def _headlines(summary: pd.DataFrame) -> list[str]:
    repeated = summary.dropna(subset="item_agreement")
    if repeated.empty:
        return ["No condition was run twice, so reliability across runs is undefined."]
    cells, all_cells = repeated["repeated_cells"].sum(), summary["cells"].sum()
    line = (
        f"Two runs of one condition give the same answer to {span(repeated['item_agreement'], '.0%')} of "
        f"items, where chance gives {span(repeated['chance_agreement'], '.0%')}"
        + (
            "."
            if cells == all_cells
            else f" (in the {cells:,} of {all_cells:,} conditions that were repeated)."
        )
    )
    if repeated["icc2"].notna().any():
        line += (
            f" Their trait scores agree at {span(repeated['icc2'], '.2f')}, where 1 is perfect "
            "(the intraclass correlation, ICC(2,1))."
        )
    return [line]
