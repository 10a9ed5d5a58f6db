"""How much data there is, and the scores in it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from audit.core.report_data.exhibits import Section, Table
from audit.core.tables import Tables
from audit.core.wording import counted, listed
from reanalysis.pipelines.comparisons.measures import ITEM_MEAN, ONE_ITEM, Measured
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.labels import each_trait, names, without_empty_labels
from reanalysis.pipelines.parts import Part, first_reason
from reanalysis.pipelines.scored import (
    PARTIAL_SCALES,
    Scored,
    grouped,
    n_items,
    system_columns,
    with_preset,
)
from reanalysis.stats.contrasts import NO_RUNS, ONE_RUN, Codes, summarise


def answers_per_run(tables: Tables, counted_rows: pd.Series | None = None) -> np.ndarray:
    return np.bincount(tables.answers["run_id"], counted_rows, len(tables.runs)).astype(int)


def data_part(evidence: Evidence) -> Part:
    tables, studies = evidence.release.tables, evidence.studies
    by = [*system_columns(tables.runs), "role", "preset"]
    counts = _counts(tables, by)
    exhibits = [Table("data", "Runs and answers", counts)]
    if keyed := [study for study in studies if study.traits]:
        exhibits += _score_tables(tables, keyed, by)
    exhibits += _other_scores([each for each in evidence.measured if each.scale != ITEM_MEAN], by)
    caveats = []
    if unkeyed := [study.instrument.name for study in studies if not study.traits]:
        caveats.append(f"No key is known for {listed(unkeyed)}, so those runs are compared item by item.")
    if invalid := counts["answers"].sum() - counts["valid_answers"].sum():
        caveats.append(
            f"{invalid:,} of {counted(counts['answers'].sum(), 'answer')} are blank, refused, failed or off "
            f"the scale. {PARTIAL_SCALES}"
        )
    return Part(caveats=caveats, sections=[Section("The data", tables=exhibits)])


def _counts(tables: Tables, by: list[str]) -> pd.DataFrame:
    valid = answers_per_run(tables, tables.answers["answer"].notna())
    counts = {
        "runs": 1,
        "incomplete_runs": tables.runs["status"].isin(["partial", "blank"]),
        "answers": answers_per_run(tables),
        "valid_answers": valid,
    }
    return with_preset(tables.runs)[by].assign(**counts).groupby(by, dropna=False).sum().reset_index()


def _score_tables(tables: Tables, studies: Sequence[Scored], by: list[str]) -> list[Table]:
    overall = pd.concat(
        [_scores(study, *grouped(with_preset(study.runs), by)) for study in studies], ignore_index=True
    )
    overall["group"] = names(overall.assign(preset=overall["preset"].map({"yes": "personas"})), by)
    by_cell = pd.concat([_scores(study, study.cells, study.cell_of) for study in studies], ignore_index=True)
    note = "`sum` adds a trait's keyed items, and `mean` is the same score on the scale of one item."
    return [
        Table("scores", "Trait scores", overall, note),
        Table("scores_by_cell", "Each cell", without_empty_labels(by_cell, tables.cell_columns), shown=False),
    ]


def _scores(study: Scored, groups: pd.DataFrame, group_of: Codes) -> pd.DataFrame:
    valid, stored = (summarise(sums, group_of, len(groups)) for sums in (study.valid, study.stored))
    frame = each_trait(
        groups,
        study.traits,
        runs=valid.n.astype(int),
        sum_as_stored=stored.mean,
        sum=valid.mean,
        sd_of_sum=np.sqrt(valid.variance),
        mean=valid.mean / n_items(study.instrument),
    )
    return frame.assign(reason=first_reason((frame["runs"] == 0, NO_RUNS), (frame["runs"] == 1, ONE_RUN)))


def _other_scores(measured: list[Measured], by: list[str]) -> list[Table]:
    """For runs that hold only scores, and for answers with no key."""
    frames: dict[bool, list[pd.DataFrame]] = {}
    for each in measured:
        groups, group_of = grouped(with_preset(each.runs), by)
        found = summarise(each.values, group_of, len(groups))
        frame = each_trait(
            groups, each.traits, runs=found.n.astype(int), mean=found.mean, sd=np.sqrt(found.variance)
        )
        frame["reason"] = first_reason((frame["runs"] == 0, NO_RUNS), (frame["runs"] == 1, ONE_RUN))
        frames.setdefault(each.scale == ONE_ITEM, []).append(frame)
    titles = {
        False: ("stored_scores", "Scores as the release stores them"),
        True: ("item_means", "Each item"),
    }
    return [
        Table(*titles[items], pd.concat(own, ignore_index=True), shown=not items)
        for items, own in frames.items()
    ]
