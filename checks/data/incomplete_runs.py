"""Runs are blank, or lack answers to some items.

Method: Each run's items are counted against its questionnaire's length. An item counts if the run has
anything for it, even a refusal. A blank run that still has stored scores is named as such. Files that
hold scores and never held answers are left out, as are short runs in a file that was read only in part.

Consequence: A score from part of a questionnaire is not comparable with one from all of it, and scripts
that drop or keep such runs in silence end up describing different samples.

Example: A run stops after item 31 of 44, and its trait means are stored like any other's.

Remedy: Rerun them, or state how many there are and the rule by which they are scored or left out.
"""

import numpy as np
import pandas as pd

from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.tables import Tables
from audit.core.wording import counted, listed
from checks.data._answers import belongs
from checks.data._grouping import FEW, singly_if_few
from checks.data._scope import STUDY, settled
from checks.data._wording import Labels, named, places
from checks.outcome import Outcome
from checks.trust import by_trust

_CAUSES = {
    "blank": "Runs hold no answers",
    "scored": "Runs have scores but no answers",
    "cut": "Runs are cut short",
    "gaps": "Runs lack some of their answers",
}


def check(release: Release, runs: pd.DataFrame, labels: Labels) -> Outcome:
    tables = release.tables
    runs, left_out = settled(release, runs, "answers", "items")
    scored = runs["run_id"].isin(tables.scores.loc[tables.scores["stored"].notna(), "run_id"])
    only_scores = (scored & (runs["status"] == "blank")).groupby(runs["group"]).transform("all")
    only_scores |= runs["status"] == "scores_only"
    if only_scores.any():
        left_out.append(f"{counted(only_scores.sum(), 'run')} in files that hold scores and no answers")
    is_short = (runs["status"] != "complete") & ~only_scores
    # What such a run lacks may be in the part of its file that we could not read.
    unsure = is_short & runs["path"].isin(tables.files.loc[tables.files["unread_results"], "path"])
    if unsure.any():
        left_out.append(f"{counted(unsure.sum(), 'short run')} in files that were read only in part")
    short = _described(runs.assign(scored=scored)[is_short & ~unsure], tables)
    findings = [
        _finding(some, runs, labels)
        for rows in by_trust(release, short)
        for some in singly_if_few(rows, ["model", *STUDY, "kind"], "cell")
    ]
    return Outcome(int((~only_scores & ~unsure).sum()), findings, left_out)


def _described(short: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """Adds how many items each run `answered`, of `n_items`, and the `kind` of its gap."""
    answers = tables.answers.loc[belongs(tables, short), ["run_id", "item", "status"]]
    given = answers[answers["status"] != "missing"].groupby("run_id").size()
    answered = short["run_id"].map(given).fillna(0).astype(int)
    n_items = short["instrument"].map({name: key.n_items for name, key in tables.instruments.items()})
    # The record stops: it has rows for the first items, and none for the rest.
    rows = (
        answers.groupby("run_id")["item"].agg(["size", "max"]).reindex(short["run_id"]).set_axis(short.index)
    )
    stops = (rows["size"] == rows["max"]) & (rows["max"] < n_items.astype(float))
    kinds = {"cut": (answered > 0) & stops, "gaps": answered > 0, "scored": short["scored"]}
    kind = np.select(list(kinds.values()), list(kinds), "blank")
    return short.assign(answered=answered, n_items=n_items, kind=kind)


def _finding(short: pd.DataFrame, runs: pd.DataFrame, labels: Labels) -> Finding:
    first = short.iloc[0]
    fewest, most, n_items = short["answered"].min(), short["answered"].max(), int(first["n_items"])
    amount = f"{fewest}" if fewest == most else f"{fewest} to {most}"
    lack = {
        "blank": "no answers",
        "scored": "stored scores, but no answers from which to verify them",
        "cut": f"answers to {amount} of the {n_items} items, and no record of the last ones",
        "gaps": f"answers to {amount} of the {n_items} items",
    }[first["kind"]]
    if len(short) == 1:
        subject = labels.shared(short) | (
            {"repeat": str(first["repeat"])} if pd.notna(first["repeat"]) else {}
        )
        message, working = f"A run of {named(subject)} has {lack}.", _dependants(short, runs, labels)
    else:
        subject = labels.shared(short) if short["cell"].nunique() == 1 else labels.whose(short)
        message = f"{counted(len(short), 'run')} of {named(subject)} have {lack}."
        tally = pd.Series(labels.conditions(short)).value_counts(sort=False)
        working = f"By condition: {listed((f'{count} in ({name})' for name, count in tally.items()), 100)}."
    return Finding(
        severity="warning",
        cause=_CAUSES[first["kind"]],
        message=message,
        subject=subject,
        observed=int(fewest) if fewest == most else [int(fewest), int(most)],
        expected=n_items,
        count=len(short),
        out_of=len(runs),
        unit="run",
        locations=places(short),
        working=working,
    )


def _dependants(short: pd.DataFrame, runs: pd.DataFrame, labels: Labels) -> str | None:
    served = runs[runs["baseline_id"].isin(short["run_id"])]
    if served.empty:
        return None
    names = dict.fromkeys(labels.conditions(served.assign(respondent=None)))
    return f"It is the baseline of {counted(len(served), 'run')}: {listed(names, FEW)}."
