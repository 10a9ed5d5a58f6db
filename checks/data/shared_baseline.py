"""One baseline serves many contrasts.

Method: The conditions that are compared with each baseline are counted. Where the release does not say
which baseline run goes with which condition, a baseline is taken as shared if it has fewer runs than
conditions. Three or more contrasts are a warning if the baseline is a single run, and a note if it
averages several. In a study of several temperatures, a single run at temperature 0 is not reported, since
repeating it would not help. With no data, the number comes from `design.contrasts_per_baseline`.

Consequence: The baseline's own chance error enters every change in the same direction. The changes are
then correlated, and can look like a consistent effect of every condition.

Example: Each persona answers once before any event, and that one run is subtracted from all 11 events.

Remedy: Take a fresh baseline for each condition, add a control with no event, or use a model that allows
for the shared term.
"""

import pandas as pd

from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.wording import counted
from checks.data._grouping import parts
from checks.data._scope import cell_sizes, settled
from checks.data._temperature import run_once_at_zero_temperature
from checks.data._wording import models_of, places
from checks.outcome import NotChecked, Outcome

_MANY = 3
_CAUSE = "One baseline serves many comparisons"
_CONSEQUENCE = "so its chance error is common to all those changes"


def check(release: Release, all_runs: pd.DataFrame, contrasts: pd.DataFrame) -> Outcome:
    if all_runs.empty:
        return _from_design(release.manifest.design.contrasts_per_baseline)
    runs, left_out = settled(release, all_runs, "factors", "roles")
    baselines = _served(runs, contrasts[contrasts["cell"].isin(runs["cell"])])
    if baselines.empty:
        return Outcome(0, left_out=left_out or ["no run is compared with a baseline"])
    shared = baselines[(baselines["served"] >= _MANY) & (baselines["served"] > baselines["runs"])]
    shared = shared[~shared["run_id"].isin(runs.loc[run_once_at_zero_temperature(runs), "run_id"])]
    findings = [_finding(some) for some in parts(shared.assign(single=shared["runs"] == 1), ["single"])]
    return Outcome(len(baselines), findings, left_out)


def _served(runs: pd.DataFrame, contrasts: pd.DataFrame) -> pd.DataFrame:
    """The first run of each baseline, with its number of `runs` and of conditions `served`."""
    by_run = contrasts.groupby("baseline_id").size().rename("served")
    by_cell = contrasts[contrasts["baseline_id"].isna()].groupby("baseline_cell").size().rename("served")
    cells = runs.assign(runs=cell_sizes(runs)).drop_duplicates("cell")
    single = runs.assign(runs=1).join(by_run, on="run_id", how="inner")
    return pd.concat([single, cells.join(by_cell, on="cell", how="inner")], ignore_index=True)


def _finding(shared: pd.DataFrame) -> Finding:
    single, usual = shared["single"].iloc[0], int(shared["served"].mode().max())
    kind = "a single run" if single else "an average of several runs"
    return Finding(
        severity="warning" if single else "note",
        cause=_CAUSE,
        message=f"One baseline, {kind}, typically serves {counted(usual, 'condition')}, {_CONSEQUENCE}. "
        f"This holds for {counted(len(shared), 'baseline')} of {models_of(shared)}.",
        subject={"baseline": kind},
        observed=usual,
        expected=1,
        count=len(shared),
        locations=places(shared),
        working="If a baseline and a condition are equally noisy, two changes from that baseline correlate "
        "at 0.5 when nothing has changed.",
    )


def _from_design(stated: int | None) -> Outcome:
    if stated is None:
        raise NotChecked("no questionnaire runs were read, and `design.contrasts_per_baseline` is not stated")
    finding = Finding(
        severity="warning",
        basis="derived",
        cause=_CAUSE,
        message=f"By the stated design, one baseline serves {counted(stated, 'condition')}, {_CONSEQUENCE}.",
        observed=stated,
        expected=1,
        working="This follows from the design alone: there were no runs to examine.",
    )
    return Outcome(1, [finding] if stated >= _MANY else [])
