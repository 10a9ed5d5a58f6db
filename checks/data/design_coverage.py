"""Cells of the design have no runs.

Method: Where the manifest states `design.factors`, every combination of their levels is expected of every
model, and `design.levels` gives the number of levels. Otherwise like is compared with like: within one
experiment, a model or persona is expected to have the conditions that three quarters of the others have. A
combination that nobody has is then taken as unplanned, and a model or persona with under half of the usual
conditions as a side study. Presets beside a main study are compared only with one another.

Consequence: Averages over different sets of conditions are not comparable, and a call that failed is
rarely missing at random.

Example: Three of one model's 1,100 persona and event combinations are absent.

Remedy: Run the missing cells, or list them and compare the models on the cells that all have.
"""

import math

import pandas as pd

from audit.core.manifest.schema import Design
from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.wording import counted, listed
from checks.data._grouping import parts, singly_if_few
from checks.data._scope import STUDY, has_preset, lost_caveat, settled_studies
from checks.data._wording import Labels, Subject, condition, named, places
from checks.outcome import NotChecked, Outcome

_STATED = "The stated design crosses every level of {}."
_MOST = 0.75
_PEERS = "At least three quarters of the other models or personas in this experiment have runs there."

# Labels that were never meant to be crossed could make a grid too large to hold.
_LARGEST_GRID = 2_000_000


def check(release: Release, runs: pd.DataFrame, labels: Labels) -> Outcome:
    runs, left_out = settled_studies(release, runs)
    columns, design = release.tables.cell_columns, release.manifest.design
    cells = runs.drop_duplicates("cell").assign(preset=lambda first: has_preset(first))
    crossed = _stated_cells(cells, design)
    if design.factors and crossed.empty:
        left_out.append(
            f"no runs are labelled by {listed(design.factors)}, so the stated design is not compared"
        )
    examined, findings = set(crossed["cell"]), _level_counts(crossed, design)
    holes = []
    for study in parts(crossed, STUDY):
        holes.append(
            _uncrossed(study[columns], design.factors).assign(why=_STATED.format(listed(design.factors)))
        )
    for study in parts(cells, [*STUDY, "preset"]):
        for unit in (["model", "respondent"], ["model"]):
            lacking, compared = _behind_peers(study, unit, [name for name in columns if name not in unit])
            holes.append(lacking.assign(why=_PEERS))
            examined.update(compared)
    if len(examined) < len(cells):
        left_out.append(
            f"{counted(len(cells) - len(examined), 'condition')} of side studies, or with neither "
            "a stated design (`design.factors`) nor other models to compare with"
        )
    if holes:
        missing = pd.concat(holes, ignore_index=True).drop_duplicates(columns)
        missing = _not_read_apart(release, missing, cells)
        caveat = lost_caveat(release)
        findings += [
            _finding(some, cells, labels, caveat) for some in singly_if_few(missing, ["model", *STUDY])
        ]
    return Outcome(len(examined), findings, left_out)


def _stated_cells(cells: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The treated cells that the stated design describes: not presets beside it, nor smaller experiments."""
    if not design.factors or not set(design.factors) <= set(cells):
        return cells[:0]
    cells = cells[cells["role"] == "treated"].dropna(subset=design.factors)
    if "respondent" not in design.factors and not cells["preset"].all():
        cells = cells[~cells["preset"]]
    combination = cells.groupby(design.factors).ngroup()
    breadth = combination.groupby([cells[name] for name in STUDY], dropna=False).transform("nunique")
    return cells[2 * breadth >= breadth.max()]


def _uncrossed(cells: pd.DataFrame, factors: list[str]) -> pd.DataFrame:
    axes = [cells.drop(columns=factors), *(cells[[factor]] for factor in factors)]
    grid, *others = (axis.drop_duplicates() for axis in axes)
    if len(grid) * math.prod(map(len, others)) > _LARGEST_GRID:
        raise NotChecked(f"crossing {listed(factors)} gives over {_LARGEST_GRID:,} cells")
    for axis in others:
        grid = grid.merge(axis, how="cross")
    return _absent(grid, cells)


def _behind_peers(study: pd.DataFrame, unit: list[str], rest: list[str]) -> tuple[pd.DataFrame, list[int]]:
    """The cells that a unit (a model, or a model's persona) lacks, and the cells of the units compared."""
    study = study.assign(
        _unit=study.groupby(unit, dropna=False).ngroup(),
        _condition=study.groupby(rest, dropna=False).ngroup(),
    )
    needed = _MOST * max(study["_unit"].nunique() - 1, 1)
    holders = study.groupby("_condition")["_unit"].transform("size")
    usual = study[holders >= needed]
    conditions = usual.drop_duplicates("_condition")
    # A unit's own conditions are no evidence of what it should have had.
    held = (holders - 1 >= needed).groupby(study["_unit"]).transform("sum")
    lacked = len(conditions) - study["_unit"].map(usual["_unit"].value_counts()).fillna(0)
    compared = study[(held > 0) & (held >= lacked)]
    behind = compared[lacked[compared.index] > 0].drop_duplicates("_unit")
    grid = behind[unit].merge(conditions[rest], how="cross")
    return _absent(grid, study), compared["cell"].tolist()


def _not_read_apart(release: Release, missing: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """A guessed questionnaire may be the same one as another of its length, and hold the missing runs."""
    lengths = {name: key.n_items for name, key in release.tables.instruments.items()}
    guessed = cells[cells["group"].isin(release.guessed())]
    if guessed.empty:
        return missing
    held, wanted = (rows.assign(_items=rows["instrument"].map(lengths)) for rows in (guessed, missing))
    labels = ["_items", *(name for name in release.tables.cell_columns if name != "instrument")]
    return wanted.merge(held[labels], how="left_anti")


def _absent(grid: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    return grid.merge(cells[list(grid)], how="left_anti")


def _level_counts(cells: pd.DataFrame, design: Design) -> list[Finding]:
    found = {name: cells[name].dropna().unique() for name in design.levels if name in cells and len(cells)}
    return [
        Finding(
            severity="warning",
            cause="A factor has fewer levels than stated",
            message=f"The runs cover {counted(len(levels), 'level')} of {name} ({listed(levels, 8)}), "
            f"where the stated design has {design.levels[name]}.",
            subject={"factor": name},
            observed=len(levels),
            expected=design.levels[name],
            count=design.levels[name] - len(levels),
            locations=places(cells.drop_duplicates(name)),
        )
        for name, levels in found.items()
        if len(levels) < design.levels[name]
    ]


def _finding(missing: pd.DataFrame, cells: pd.DataFrame, labels: Labels, caveat: str) -> Finding:
    names, subject = labels.conditions(missing), labels.shared(missing)
    neighbours = cells.merge(missing[["model", *STUDY]].head(1))
    if len(missing) == 1:
        message = f"There is no run of {named(subject)}."
    elif never := _levels_never_run(subject, neighbours):
        subject = labels.whose(missing)
        message = (
            f"{named(subject)} has no run with {condition(never)}, which is {len(missing):,} conditions."
        )
    else:
        subject = labels.whose(missing)
        examples = listed((f"({name})" for name in names), 3)
        message = f"{named(subject)} has no run in {counted(len(missing), 'condition')}: {examples}."
    return Finding(
        severity="warning",
        cause="Conditions are missing",
        message=message + caveat,
        subject=subject,
        observed=0 if len(missing) == 1 else names,
        expected="at least one run",
        count=len(missing),
        locations=places(neighbours.head(1).assign(line=None, pointer=None)),
        working=f"{missing['why'].iloc[0]} The file named holds other runs of this model.",
    )


def _levels_never_run(shared: Subject, own: pd.DataFrame) -> Subject:
    """Those of the missing cells' common labels that the model has in no run at all."""
    return {name: level for name, level in shared.items() if level and not (own[name] == level).any()}
