"""Runs coincide on every answer more often than the model's own variability explains.

Method: Repeats of one condition show on how many items a model usually differs from itself. That gives the
chance of a perfect match. Where repeats stay alike for long and then diverge, as conversations do, the chance
is that of never diverging. It is multiplied by the number of pairs that were compared. Identical runs are
reported if fewer than one such pair would be expected in 1,000 releases, and they do not come with near
misses, as chance matches do. One near miss elsewhere does not count, and a match that only a few close runs
make likely is named as not judged. Whole files that log the same prompts and replies, byte for byte, under
other labels are reported too. Incomplete runs, runs of one answer throughout, models that never vary and a
baseline that is filed twice are left out.

Consequence: A run that is counted twice is not a second observation. It makes a model look more stable,
and intervals narrower, than they are.

Example: Runs 1 and 2 of one condition agree on all 60 answers, where that model's repeats differ on 27.

Remedy: Find out whether a file was copied or a reply was served from a cache, then rerun it or count it once.
"""

import hashlib

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.wording import counted, listed
from checks.data._grouping import parts, singly_if_few
from checks.data._scope import settled
from checks.data._sheets import FEWEST_ITEMS, Booklet, commonest_count
from checks.data._variability import deterministic, judge_matches
from checks.data._wording import Labels, models_of, named, places
from checks.outcome import Outcome

_MONOTONOUS = 0.9


def check(release: Release, runs: pd.DataFrame, booklets: dict[str, Booklet], labels: Labels) -> Outcome:
    runs, left_out = settled(release, runs, "answers", "items", "factors")
    outcome = Outcome(0, left_out=left_out)
    for own in parts(runs, ["instrument"]):
        own, sheets = _comparable(own, booklets[own["instrument"].iloc[0]])
        fixed = deterministic(own, release.tables.cell_columns)
        twins = judge_matches(_twins(own[~fixed]), own[~fixed], sheets)
        copied = twins[twins["copied"]]
        refiled = _same_logs(release, twins[~twins["copied"]])
        rest = twins.drop(refiled.index)
        unknown, unclear = rest[rest["expected"].isna()], rest[rest["unclear"]]
        outcome.examined += int((~fixed).sum()) - len(unknown) - len(unclear)
        for some in singly_if_few(copied, ["first_model"], "sheet"):
            outcome.findings.append(_copied(some, sheets.shape[1], labels))
        outcome.findings += [
            _refiled(some, labels) for some in singly_if_few(refiled, ["first_model"], "digest")
        ]
        left_out += _unjudged(own[fixed], "whose repeats are always identical, as at temperature 0")
        left_out += _unjudged(
            unknown, "that match another run, but cannot be judged without repeats to compare"
        )
        left_out += _unjudged(
            unclear, "that match another run, which may be chance, since some other runs nearly match"
        )
    if not outcome.examined and not left_out:
        left_out.append(f"no run is complete, with at least {FEWEST_ITEMS} answers that are not all alike")
    return outcome


def _unjudged(runs: pd.DataFrame, why: str) -> list[str]:
    return [f"{counted(len(runs), 'run')} of {models_of(runs)} {why}"] if len(runs) else []


def _comparable(runs: pd.DataFrame, booklet: Booklet) -> tuple[pd.DataFrame, NDArray[np.int16]]:
    """The runs that could show copying, and the distinct sheets, of which `sheet` gives each run's."""
    valid = booklet.valid(runs)
    answered = np.isfinite(valid).sum(axis=1)
    varied = commonest_count(valid, booklet.instrument) < _MONOTONOUS * answered
    kept = (runs["status"] == "complete").to_numpy() & (answered >= FEWEST_ITEMS) & varied
    sheets = np.nan_to_num(valid, copy=False, nan=booklet.instrument.low - 1).astype(np.int16)[kept]
    numbers, _ = pd.factorize(np.array([sheet.tobytes() for sheet in sheets], dtype=object))
    runs = runs[kept].assign(sheet=numbers)
    return runs, sheets[~runs.duplicated("sheet").to_numpy()]


def _twins(runs: pd.DataFrame) -> pd.DataFrame:
    """Runs that share their sheet. A baseline filed again for another experiment or arm is one run."""
    twins = runs[runs.duplicated("sheet", keep=False)]
    own_cell = twins.groupby(["sheet", "model", "respondent", "role"], dropna=False)["cell"].transform(
        "first"
    )
    twins = twins[(twins["role"] != "baseline") | (twins["cell"] == own_cell)]
    twins = twins[twins.duplicated("sheet", keep=False)]
    return twins.assign(first_model=twins.groupby("sheet")["model"].transform("first"))


def _same_logs(release: Release, twins: pd.DataFrame) -> pd.DataFrame:
    """Those whose files are identical and log their prompts, which other conditions should have changed."""
    across = twins[twins.groupby("sheet")["cell"].transform("nunique") > 1]
    twins = across.drop_duplicates("path", keep=False).assign(digest=None)
    if release.snapshot is None or twins.empty:
        return twins[:0]
    read = release.snapshot.read(path for path in twins["path"] if path in release.snapshot.entries)
    digests = {path: hashlib.sha256(data).hexdigest() for path, data in read if isinstance(data, bytes)}
    twins = twins.assign(digest=twins["path"].astype("str").map(digests))
    twins = twins[twins.groupby("digest")["cell"].transform("nunique") > 1]
    logged = (
        {run for calls in release.tables.calls() for run in calls["run_id"].dropna()} if len(twins) else ()
    )
    return twins[twins["run_id"].isin(logged)]


def _run_names(runs: pd.DataFrame, labels: Labels) -> str:
    if runs["cell"].nunique() > 1:
        return f"Runs of {listed(dict.fromkeys(labels.names(runs)), 3)}"
    repeats = runs["repeat"].dropna()
    which = f"Runs {listed(sorted(repeats))}" if len(repeats) == len(runs) else counted(len(runs), "run")
    return f"{which} of {named(labels.shared(runs))}"


def _copied(twins: pd.DataFrame, n_items: int, labels: Labels) -> Finding:
    sets, first = twins["sheet"].nunique(), twins.iloc[0]
    who = _run_names(twins, labels) if sets == 1 else f"{sets:,} sets of runs of {models_of(twins)} each"
    return Finding(
        severity="warning",
        cause="Runs are identical, though the model varies",
        message=f"{who} agree on all {n_items} answers, though this model's repeats usually differ on "
        f"{first['differing']:.0f} of them.",
        subject=labels.shared(twins),
        observed=0,
        expected=f"about {first['differing']:.0f} differing answers",
        count=len(twins) - sets,
        locations=places(twins),
        working=f"Two runs that usually differ on d of n items match with chance (1 - d/n)^n. Over all the "
        f"pairs compared, about {twins['expected'].max():.0e} matches would be expected. A copied file would "
        "look like this, and so would a reply served from a cache or a repeated random seed.",
    )


def _refiled(twins: pd.DataFrame, labels: Labels) -> Finding:
    sets = twins["digest"].nunique()
    who = _run_names(twins, labels) if sets == 1 else f"{sets:,} sets of runs of {models_of(twins)}"
    return Finding(
        severity="warning",
        cause="One log is filed under different labels",
        message=f"{who} are in files that are byte-identical, prompts included, so they are one result and "
        "cannot show a difference between their labels.",
        subject=labels.shared(twins),
        count=len(twins) - sets,
        locations=places(twins.sort_values("digest", kind="stable")),
        working="The file may have been reused, or the same prompts sent again to a model that answers the "
        "same.",
    )
