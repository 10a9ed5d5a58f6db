"""Conditions were repeated different numbers of times, or not as often as stated.

Method: The runs of each treated cell (one model in one condition) are counted, blank ones included. Each
model's usual count is compared with the other models' and with `design.runs_per_cell`, and each cell with its
model's usual count. Experiments, questionnaires, roles and preset personas are compared apart. Baselines are
not counted, and a cell that has the same unusual count in most models is taken as planned unless a number is
stated. So is a single run at temperature 0 in a study of several temperatures, and a single run with no
number beside numbered ones. A number that `design.assumes` marks as our inference gives one note, and no
error. With no number in the manifest, one from the README or paper, as in "repeated 20 times", is compared if
it is the only one there. Where most conditions were run once and others repeated, a note says so.

Consequence: A mean over five runs is steadier than one over three, and ICC(3,k) rises with the number of
runs, so the models are not compared on equal terms.

Example: One model has 3 runs in each condition and the others have 5, while the paper states 3.

Remedy: Run every condition equally often, or state the counts and show that the results stand when
they are made equal.
"""

import pandas as pd

from audit.core.release import Release
from audit.core.report_data.exhibits import Figure, Table
from audit.core.report_data.findings import Finding
from audit.core.wording import counted, listed
from checks.data._grouping import parts
from checks.data._scope import STUDY, cell_sizes, has_preset, lost_caveat, settled_studies
from checks.data._stated_repeats import against_prose
from checks.data._temperature import run_once_at_zero_temperature
from checks.data._wording import UNNAMED, Labels, Subject, models_of, named, places
from checks.outcome import Outcome

_COMPARABLE = [*STUDY, "role", "preset"]


def check(release: Release, runs: pd.DataFrame, labels: Labels) -> Outcome:
    runs, left_out = settled_studies(release, runs)
    runs = runs[runs["role"] != "baseline"]
    if runs.empty:
        return Outcome(0, left_out=left_out or ["every run is a baseline"])
    stated = release.manifest.design.runs_per_cell
    if stated is None and (once := run_once_at_zero_temperature(runs) | _unnumbered_single(runs)).any():
        left_out.append(f"{counted(once.sum(), 'condition')} run once, at temperature 0 or with no number")
        runs = runs[~once]
    cells = _counted_cells(runs, stated)
    planned = _planned(cells, release.tables.cell_columns)
    if planned.any():
        left_out.append(
            f"{counted(planned.sum(), 'condition')} whose unusual count may be planned, since most models "
            "share it or the release numbers no repeats"
        )
    assumption = release.manifest.design.assumes.get("runs_per_cell")
    findings = _against_assumed(cells, assumption) if assumption else []
    findings += against_prose(release, runs) if stated is None else []
    for study in parts(cells, _COMPARABLE):
        findings += _between_models(study, labels)
        for own in parts(study, ["model"]):
            findings += [] if assumption else _against_stated(own, labels)
            odd = own[(own["runs"] != own["usual"]) & ~planned[own.index]]
            if len(odd) > 1 and own["usual"].iloc[0] == 1 and stated is None:
                findings.append(_mostly_run_once(own, _subject(own, labels)))
            elif len(odd):
                findings.append(
                    _between_cells(odd, _subject(own, labels), labels, lost_caveat(release), len(runs))
                )
    return Outcome(len(cells), findings, left_out, exhibits=[_exhibit(cells, labels)])


def _unnumbered_single(runs: pd.DataFrame) -> pd.Series:
    """Where most of a model's runs are numbered, one with no number was not meant to be repeated."""
    is_numbered = runs["repeat"].notna()
    share = is_numbered.groupby([runs["group"], runs["model"]], dropna=False).transform("mean")
    return ~is_numbered & (share > 0.5) & (cell_sizes(runs) == 1)


def _counted_cells(runs: pd.DataFrame, stated: int | None) -> pd.DataFrame:
    """The first run of each cell, with the cell's `runs`, its model's `usual` count, and the `stated` one."""
    cells = runs.assign(runs=cell_sizes(runs)).drop_duplicates("cell")
    cells["preset"] = has_preset(cells)
    # The larger count wins a tie, since runs are lost more often than added.
    by_model = cells.groupby([*_COMPARABLE, "model"], dropna=False)["runs"]
    cells["usual"] = by_model.transform(lambda counts: counts.mode().max())
    # A stated number describes the main study: presets only where everyone has one.
    covered = (cells["role"] == "treated") & (~cells["preset"] | cells["preset"].all())
    return cells.assign(stated=pd.Series(stated, index=cells.index, dtype="Int64").where(covered))


def _planned(cells: pd.DataFrame, cell_columns: list[str]) -> pd.Series:
    condition = [name for name in cell_columns if name != "model"]
    models = cells.groupby(condition, dropna=False)["runs"].transform("size")
    alike = cells.groupby([*condition, "runs"], dropna=False)["runs"].transform("size")
    # Where nothing is repeated, a second unnumbered run differs in some label that was not read.
    unlabelled = (cells["usual"] == 1) & cells["repeat"].isna()
    return (
        (((alike > 1) & (2 * alike > models)) | unlabelled)
        & (cells["runs"] != cells["usual"])
        & cells["stated"].isna()
    )


def _subject(cells: pd.DataFrame, labels: Labels) -> Subject:
    first = cells.iloc[0]
    role = {} if first["role"] == "treated" else {"role": first["role"]}
    return labels.whose(cells) | role | ({"respondents": "with a persona"} if first["preset"] else {})


def _between_models(study: pd.DataFrame, labels: Labels) -> list[Finding]:
    # Runs that name no model may be a pilot of any of the others.
    models = study[(study["runs"] == study["usual"]) & study["model"].notna()].drop_duplicates("model")
    if models["usual"].nunique() < 2:
        return []
    counts = [f"{counted(count, 'run')} for {models_of(some)}" for count, some in models.groupby("usual")]
    return [
        Finding(
            severity="warning",
            cause="Models were run different numbers of times",
            message=f"The number of runs in a condition differs by model: {'; '.join(counts)}.",
            subject=_subject(study, labels),
            observed=dict(zip(models["model"], models["usual"].tolist(), strict=True)),
            expected="the same for every model",
            count=len(models),
            locations=places(models),
            working="Each figure is the commonest number of runs among that model's conditions.",
        )
    ]


def _against_stated(own: pd.DataFrame, labels: Labels) -> list[Finding]:
    usual, stated = own["usual"].iloc[0], own["stated"].iloc[0]
    if pd.isna(stated) or usual == stated:
        return []
    subject, cells = _subject(own, labels), own[own["runs"] == usual]
    return [
        Finding(
            severity="error",
            cause="The number of runs is not the stated one",
            message=f"{named(subject)} has {counted(usual, 'run')} in each of "
            f"{counted(len(cells), 'condition')}, where the stated design has {stated}.",
            subject=subject,
            observed=int(usual),
            expected=int(stated),
            count=len(cells),
            locations=places(cells),
            working="Baselines are not counted. The first run of each condition is listed.",
        )
    ]


def _against_assumed(cells: pd.DataFrame, assumption: str) -> list[Finding]:
    covered = cells[cells["stated"].notna()]
    others = covered[(covered["usual"] != covered["stated"]) & (covered["runs"] == covered["usual"])]
    if others.empty:
        return []
    expected = int(others["stated"].iloc[0])
    counts = [f"{count} for {models_of(some)}" for count, some in others.groupby("usual")]
    return [
        Finding(
            severity="note",
            cause="The number of runs is not the one that we inferred",
            message=f"We inferred {counted(expected, 'run')} of each condition, and the data have "
            f"{'; '.join(counts)}. This assumes that {assumption}, which the authors may not have meant.",
            observed=sorted(set(others["usual"].tolist())),
            expected=expected,
            count=len(others),
            out_of=len(covered),
            unit="condition",
            locations=places(others.drop_duplicates("model")),
        )
    ]


def _mostly_run_once(own: pd.DataFrame, subject: Subject) -> Finding:
    """The repeats are then no surplus. It is the single runs that a reader should know of."""
    single, repeated = own[own["runs"] == 1], sorted(set(own["runs"]) - {1})
    return Finding(
        severity="note",
        cause="Most conditions were run only once",
        message=f"{named(subject)} has a single run in {len(single):,} of its {len(own):,} conditions, and "
        f"{listed(repeated)} runs in the others. One run cannot show how much of a difference is chance.",
        subject=subject,
        observed=1,
        expected=repeated[-1],
        count=len(single),
        out_of=len(own),
        unit="condition",
        locations=places(single.drop_duplicates("path")),
    )


def _between_cells(
    odd: pd.DataFrame, subject: Subject, labels: Labels, caveat: str, all_runs: int
) -> Finding:
    usual = int(odd["usual"].iloc[0])
    gap = odd["runs"] - usual
    totals = {"missing": -gap[gap < 0].sum(), "extra": gap[gap > 0].sum()}
    balance = listed(f"{counted(total, 'run')} {word}" for word, total in totals.items() if total)
    counts = dict(zip(labels.conditions(odd), odd["runs"].tolist(), strict=True))
    examples = listed(
        f"{abs(count - usual)} {'missing' if count < usual else 'extra'} in ({name})"
        for name, count in counts.items()
    )
    return Finding(
        severity="warning",
        cause="Some conditions have fewer or more runs than the rest",
        message=f"{named(subject)} usually has {counted(usual, 'run')} in a condition, but has {balance} in "
        f"{counted(len(odd), 'condition')}: {examples}.{caveat if totals['missing'] else ''}",
        subject=subject,
        observed=counts,
        expected=usual,
        count=int(gap.abs().sum()),
        out_of=max(all_runs, int(gap.abs().sum())),
        unit="run",
        locations=places(odd),
        working=f"The count is the sum of each condition's distance from {usual}.",
    )


def _exhibit(cells: pd.DataFrame, labels: Labels) -> Table:
    main = cells if cells["preset"].all() else cells[~cells["preset"]]
    models = main["model"].fillna(UNNAMED)
    frame = pd.DataFrame({"model": models, "condition": labels.conditions(main.assign(model=None))})
    stated = main["stated"].dropna()
    return Table(
        name="runs_by_cell",
        title="Runs by model and condition",
        frame=frame.assign(runs=main["runs"]).reset_index(drop=True),
        note="Each dot is one condition. Baselines are left out"
        + (", as are preset personas." if len(main) < len(cells) else "."),
        figure=Figure(
            "dots", "runs", "model", "Runs in a condition", reference=stated.iloc[0] if len(stated) else None
        ),
    )
