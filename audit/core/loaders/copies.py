"""Counts a run once where a release stores it several times."""

import numpy as np
import pandas as pd

from audit.core.loaders.answers import Part
from audit.core.loaders.coded import hash_sums
from audit.core.loaders.items import MOST_ITEMS

SUBJECT = ["population", "model", "experiment", "instrument", "respondent"]
# A release's parser may read a few replies otherwise than ours does.
_LEAST_AGREEMENT = 0.9


def without_copied_baselines(
    whole: Part, groups: list[str], factors: list[str], attributes: set[str]
) -> Part:
    """Baselines are one run where their labels, answers and stored scores are all the same."""
    runs = whole.runs
    candidates = runs[runs["group"].isin(groups) & (runs["role"] == "baseline")]
    content = _hashed(whole.answers, ["item", "stored", "answer"], len(runs))
    content += _hashed(whole.stored, ["trait", "text"], len(runs))
    candidates = candidates.assign(_content=content[candidates["run_id"]])
    labels = [*SUBJECT, "repeat", *factors, "_content"]
    # A baseline that is copied beside other runs takes on their repeat, which is not its own.
    candidates["repeat"] = candidates["repeat"].mask(candidates.duplicated(labels, keep=False))
    original = runs["run_id"].to_numpy().copy()
    original[candidates["run_id"]] = candidates.groupby(labels, dropna=False)["run_id"].transform("first")
    return _merged(whole, _in_other_groups(whole, original, groups, factors)[original], attributes)


def without_second_records(whole: Part, factors: list[str], attributes: set[str]) -> Part:
    """A run may be saved in two forms, such as a chat and a table. It keeps the replies of the one, and the
    stored answers of the other."""
    runs, labels = whole.runs, [*SUBJECT, "role", "repeat", *factors]
    if runs["group"].nunique() < 2:
        return whole
    alone = runs[runs["status"].isin(("complete", "partial"))].drop_duplicates(["group", *labels], keep=False)
    twins = alone[alone.duplicated(labels, keep=False)]
    if twins.empty:
        return whole
    has_replies = twins["run_id"].isin(whole.answers.loc[whole.answers["reply"].notna(), "run_id"].unique())
    twins = twins.loc[has_replies.sort_values(ascending=False, kind="stable").index]
    original = runs["run_id"].to_numpy().copy()
    original[twins["run_id"]] = twins.groupby(labels, dropna=False)["run_id"].transform("first")
    return _merged(whole, _where_answers_agree(whole.answers, original), attributes)


def _where_answers_agree(answers: pd.DataFrame, original: np.ndarray) -> np.ndarray:
    """Leaves the other runs alone, and gives each original the stored answers that it lacks."""
    own, run, item = (
        np.arange(len(original)),
        answers["run_id"].to_numpy(np.int64),
        answers["item"].to_numpy(),
    )
    second = np.flatnonzero(original[run] != run)
    places = pd.Index(run * (MOST_ITEMS + 1) + item)
    first = places.get_indexer(original[run[second]].astype(np.int64) * (MOST_ITEMS + 1) + item[second])
    given = np.bincount(run[second], minlength=len(own))
    second, first = second[first >= 0], first[first >= 0]
    values, stored = answers["answer"].to_numpy(), answers["stored"].to_numpy().copy()
    alike = (values[first] == values[second]) | (np.isnan(values[first]) & ~np.isnan(stored[second]))
    alike |= np.isnan(values[first]) & np.isnan(values[second])
    agree = np.bincount(run[second], alike, len(own)) >= _LEAST_AGREEMENT * given
    # We read every reply alike, so two replies with different answers are of two runs.
    has_reply = answers["reply"].notna().to_numpy()
    conflicts = has_reply[first] & has_reply[second] & (abs(values[first] - values[second]) > 0)
    agree[run[second[conflicts]]] = False
    lacking = agree[run[second]] & np.isnan(stored[first])
    stored[first[lacking]] = stored[second[lacking]]
    answers["stored"] = stored
    return np.where(agree, original, own)


def _in_other_groups(whole: Part, original: np.ndarray, groups: list[str], factors: list[str]) -> np.ndarray:
    """For each run, the baseline that it copies and that is kept in a file of its own, or else itself."""
    runs, found = whole.runs, np.arange(len(whole.runs))
    baselines = runs[(runs["role"] == "baseline") & (original == found) & (runs["status"] != "blank")]
    if baselines["group"].nunique() < 2:
        return found
    answers = whole.answers[whole.answers["run_id"].isin(baselines["run_id"])]
    values = answers.assign(value=answers["stored"].fillna(answers["answer"])).dropna(subset="value")
    ranked = baselines.assign(
        _content=_hashed(values, ["item", "value"], len(runs))[baselines["run_id"]],
        _copying=baselines["group"].isin(groups),
        _copies=np.bincount(original)[baselines["run_id"]],
    ).sort_values(["_copying", "_copies"], kind="stable")
    alike = ranked.groupby([*SUBJECT, *factors, "_content"], dropna=False)
    first = alike[["run_id", "group"]].transform("first")
    copies = ranked["_copying"] & (ranked["group"] != first["group"])
    found[ranked["run_id"][copies]] = first["run_id"][copies]
    return found


def _hashed(rows: pd.DataFrame, columns: list[str], n_runs: int) -> np.ndarray:
    hashes = pd.util.hash_pandas_object(rows[columns], index=False).to_numpy()
    return hash_sums(hashes, rows["run_id"].to_numpy(np.int64), n_runs)


def _merged(whole: Part, original: np.ndarray, attributes: set[str]) -> Part:
    """A copy may describe the respondent, or store scores, where the original does not."""
    runs = whole.runs
    kept = original == runs["run_id"].to_numpy()
    for name in sorted(attributes.intersection(runs)):
        runs[name] = runs[name].groupby(original).transform("first")
    new_id = (np.cumsum(kept) - 1)[original].astype(np.int32)
    runs = runs.assign(run_id=new_id, baseline_id=runs["baseline_id"].map(pd.Series(new_id)).astype("Int32"))
    owners = whole.answers["run_id"].to_numpy(np.int64)
    answers = whole.answers.assign(run_id=new_id[owners])[kept[owners]]
    owners = whole.stored["run_id"].to_numpy(np.int64)
    stored = whole.stored.assign(run_id=new_id[owners])[kept[owners] | ~np.isin(original[owners], owners)]
    return Part(*(frame.reset_index(drop=True) for frame in (runs[kept], answers, stored)))
