"""A cell that the stated reliability rule covers is below its threshold, or has no ICC.

Method: For each cell (one model in one condition, baselines included), ICC(3,k) is computed on a table whose
rows are the traits and whose columns are the runs. It uses what the release stored: its own scores where it
keeps them, and otherwise the sums of its stored answers, defaults included. The threshold is
`design.icc_threshold`; with none, nothing is checked. Preset personas count only if
`design.icc_covers_presets` is set, and a baseline that was taken once is left out. A low cell is only a
warning if it is short of runs and some files were not read.

Consequence: Either such cells were not rerun as stated, or they stayed low. The results then include
conditions that the authors' own rule calls unreliable.

Example: The paper says that any cell below 0.8 was rerun, and one released cell has 0.56.

Remedy: Report these cells and the results without them. Rerunning only the low cells inflates
reliability, so say how many reruns were made.
"""

from functools import partial

import numpy as np
import pandas as pd

from audit.core.instruments.instrument import trait_title
from audit.core.release import Release
from audit.core.report_data.exhibits import Figure, Table
from audit.core.report_data.findings import Finding
from audit.core.tables import Tables
from audit.core.wording import counted, listed
from checks.data._grouping import parts
from checks.data._scope import has_preset, lost_caveat, settled, short_of_runs
from checks.data._sheets import profiles, traits_of
from checks.data._wording import UNNAMED, Labels, named, places
from checks.outcome import NotChecked, Outcome
from reanalysis.pipelines.scored import whole_sums
from reanalysis.stats import icc


def check(release: Release, runs: pd.DataFrame, labels: Labels) -> Outcome:
    design, scores = release.manifest.design, release.tables.scores
    threshold = design.icc_threshold
    if threshold is None:
        raise NotChecked("no reliability threshold is stated; `design.icc_threshold` in a manifest sets one")
    runs, left_out = settled(release, runs, "answers", "items", "scale", "key", "factors")
    scored = runs["instrument"].isin(runs.loc[runs["run_id"].isin(scores["run_id"]), "instrument"].unique())
    if not scored.all():
        left_out.append(f"{counted((~scored).sum(), 'run')} with no known scoring key")
    if not scored.any():
        return Outcome(0, left_out=left_out)
    cells = pd.concat(_screened(part, scores) for part in parts(runs[scored], ["instrument"]))
    cells["low"] = icc.below(cells["icc3k"], threshold) | cells["icc3k"].isna()
    cells, exempt = _covered(cells, design.icc_covers_presets)
    low = cells[cells["low"]].assign(caveat=lost_caveat(release)).set_index("cell", drop=False)
    low.loc[~low.index.isin(runs["cell"][short_of_runs(runs)]), "caveat"] = ""
    members = runs[runs["cell"].isin(low.index)].groupby("cell")
    findings = [_finding(low.loc[cell], own, threshold, labels) for cell, own in members]
    scores = scores[scores["run_id"].isin(runs.loc[runs["cell"].isin(low.index), "run_id"])]
    for finding, (_, own) in zip(findings, members, strict=True):
        _show_inputs(finding, own, scores[scores["run_id"].isin(own["run_id"])], release.tables)
        _cite_printed(finding, own.iloc[0], release.tables)
    exhibits = [_exhibit(cells, threshold, labels)] if len(cells) else []
    return Outcome(len(cells), findings, left_out + exempt, exhibits=exhibits)


def _screened(runs: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """The first run of each of one instrument's cells, with the cell's ICCs and its number of runs `held`."""
    traits = traits_of(scores, runs)
    stored = profiles(scores, scores["stored"], runs["run_id"], traits)
    summed = profiles(scores, whole_sums(scores), runs["run_id"], traits)
    codes, cells = pd.factorize(runs["cell"])
    # The two may be on different scales, so one cell never mixes them.
    lacks_stored = np.bincount(codes, np.isnan(stored).any(axis=1)) > 0
    result = icc.by_cell(np.where(lacks_stored[codes, None], summed, stored), codes, len(cells))
    first = runs.drop_duplicates("cell")
    return first.assign(**result.set_index(first.index), held=np.bincount(codes), traits=len(traits))


def _covered(cells: pd.DataFrame, covers_presets: bool) -> tuple[pd.DataFrame, list[str]]:
    exempt = []
    single = (cells["role"] == "baseline") & (cells["held"] == 1)
    if single.any():
        exempt.append(f"{counted(single.sum(), 'baseline')} taken only once, which gives no ICC")
    presets = has_preset(cells) & ~single & (not covers_presets)
    if presets.any():
        exempt.append(
            f"{counted(presets.sum(), 'condition')} with a preset persona, of which "
            f"{cells['low'][presets].sum():,} would be low or undefined; `design.icc_covers_presets = true` "
            "applies the rule to them"
        )
    return cells[~single & ~presets], exempt


def _finding(cell: pd.Series, runs: pd.DataFrame, threshold: float, labels: Labels) -> Finding:
    """A cell has a `caveat` if some of its runs may be in files that were not read."""
    subject, value = labels.subject(cell), cell["icc3k"]
    table = f"{counted(cell['traits'], 'trait')} by {counted(cell['runs'], 'complete run')}"
    finding = partial(Finding, subject=subject, expected=f">= {threshold:g}", locations=places(runs))
    if np.isnan(value):
        return finding(
            severity="warning",
            cause="Reliability is undefined in a cell that the rule covers",
            message=f"{named(subject)} has no ICC(3,k), because {cell['reason']}. "
            f"It cannot have met the stated threshold of {threshold:g}.{cell['caveat']}",
            working=f"The table has {table}. A test for values below {threshold:g} lets such a cell through.",
        )
    return finding(
        severity="warning" if cell["caveat"] else "error",
        cause="Reliability is below the stated threshold",
        message=f"{named(subject)} has an ICC(3,k) of {_below(value, threshold)}, "
        f"though conditions below {threshold:g} are said to have been rerun.{cell['caveat']}",
        observed=float(value),
        working=f"From {table}: ICC(3,k) = 1 - residual mean square / mean square between "
        f"traits = {value:.6f}, and ICC(3,1) = {cell['icc3']:.6f}. "
        "The condition was not rerun, or it stayed low.",
    )


def _show_inputs(finding: Finding, runs: pd.DataFrame, scores: pd.DataFrame, tables: Tables) -> None:
    """The table of scores and how they were made, from which an author can redo the ICC by hand."""
    traits = traits_of(scores, runs)
    if not traits:
        return
    values = profiles(scores, scores["stored"], runs["run_id"], traits)
    origin = "The scores are the release's own."
    if np.isnan(values).any():
        values = profiles(scores, whole_sums(scores), runs["run_id"], traits)
        key = tables.instruments[runs["instrument"].iloc[0]]
        items = listed(key.reversed, len(key.reversed))
        reversal = f"items {items} reversed as {key.low + key.high} - x" if items else "no item reversed"
        origin = f"Each score is a sum of the stored answers under the {key.name} key, with {reversal}."
    repeats = [f"run {at if pd.isna(repeat) else repeat}" for at, repeat in enumerate(runs["repeat"], 1)]
    finding.working = f"{finding.working} {origin}"
    finding.table = [["trait", *repeats]] + [
        [trait_title(trait), *("none" if np.isnan(value) else f"{value:g}" for value in row)]
        for trait, row in zip(traits, values.T, strict=True)
    ]


def _cite_printed(finding: Finding, run: pd.Series, tables: Tables) -> None:
    """The release's own ICC(3,k), if exactly one row of its result tables has this condition's labels."""
    rows = tables.summaries[tables.summaries["statistic"] == "icc3k"]
    for name in (name for name in tables.cell_columns if name != "role"):
        printed = rows[name] if name in rows else pd.Series(None, rows.index, dtype="str")
        if pd.isna(run[name]):
            rows = rows[printed.isna()]
        else:
            # A table need not name its one questionnaire or experiment.
            unnamed = printed.isna() & (tables.runs[name].nunique() == 1 and name not in tables.factors)
            rows = rows[(printed == run[name]) | unnamed]
    if len(rows) == 1:
        finding.message += f" The release itself prints {rows['text'].iloc[0]}, in {rows['path'].iloc[0]}."
        finding.locations += places(rows)


def _below(value: float, threshold: float) -> str:
    """With enough decimals that it does not read as the threshold itself."""
    decimals = next((count for count in range(3, 10) if round(value, count) < threshold), 10)
    return f"{value:.{decimals}f}"


def _exhibit(cells: pd.DataFrame, threshold: float, labels: Labels) -> Table:
    frame = cells[["model", "runs", "icc3", "icc3k"]].fillna({"model": UNNAMED})
    frame.insert(1, "condition", labels.conditions(cells.assign(model=None)))
    frame["reason"] = cells["reason"].where(cells["icc3k"].isna())
    return Table(
        name="icc_by_cell",
        title="Reliability against the stated threshold",
        frame=frame.sort_values("icc3k", na_position="first", kind="stable", ignore_index=True),
        note=f"Each dot is one condition. Those below {threshold:g} are said to have been rerun.",
        figure=Figure("dots", "icc3k", "model", "ICC(3,k)", reference=threshold),
    )
