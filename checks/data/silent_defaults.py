"""A stored answer is not what the model's reply says.

Method: Where a release keeps both the raw reply and the number that it took from it, the reply is read
afresh and the two are compared. Findings are grouped by the kind of reply and the value stored. Only a plain
reply gives an error: one option and no other, an outright refusal, an error message or nothing. Where a
reply takes judgement to read, the release may have read it better, so that is a note. It becomes a warning
if ten or more such replies were nearly all given one value, and is not reported if the reply opens with the
stored rating. A negative code, such as -99, is a warning, and
a code that the release's scoring leaves out is left to `answer-validity`. Files with no readable replies are
not checked, nor are files whose stored values are one consistent recoding of the replies, such as counting
from 0.

Consequence: A refusal stored as the midpoint, or a failed call stored as 0, enters every score as if the
model had said it, and pulls the results towards that value.

Example: The reply "I would rather not rate myself." is stored as 3.

Remedy: Store such answers as missing, with the reason, and report how many there were.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.core.release import Release
from audit.core.report_data.findings import Finding, Severity
from audit.core.tables import Tables
from audit.core.wording import counted, listed
from checks.data._answers import REPLY_KINDS, belongs, commonest, extent, picked, sample_replies
from checks.data._grouping import parts
from checks.data._scope import settled
from checks.data._sentinels import why_left_out
from checks.data._wording import places
from checks.outcome import Outcome
from checks.trust import by_trust

_CAUSES = {
    "missing": "Empty replies are stored as answers",
    "refused": "Refusals are stored as answers",
    "failed": "Failed calls are stored as answers",
    "truncated": "Cut-off replies are stored as answers",
}
_DOUBTFUL = "Replies that take judgement to read are stored as answers"
_OPENING_RATING = r"^[\s*]*(\d\d?)\**(?:[.:]?[ ]*\n\s*|[.:] +| [-–—] )[\"“*]*[^\W\d]"
_FAITHFUL = ("off_scale", "fractional", "sentinel")

# A recoding touches much of a group, and one rule gives nearly all that it touches.
_RECODED_SHARE = 0.2
_RECODED_FIT = 0.9

# So many unreadable replies, with this share of them stored as one value, suggest a default.
_FEWEST_UNREAD = 10
_DEFAULT_SHARE = 0.9


def check(release: Release, runs: pd.DataFrame) -> Outcome:
    tables, answers = release.tables, release.tables.answers
    runs, left_out = settled(release, runs, "answers", "scale")
    stored, read = answers["stored"].notna().to_numpy(), (answers["status"] == "ok").to_numpy()
    comparable = _per_group(tables, stored & read)
    odd = picked(tables, stored & (answers["stored"] != answers["answer"]))
    groups = pd.Series(runs["group"].unique())
    reasons = groups.map(lambda group: _why_not(odd[odd["group"] == group], comparable[group]))
    left_out += [f"{reason} ({listed(some)})" for reason, some in groups.groupby(reasons)]
    runs = runs[runs["group"].isin(groups[reasons.isna()])]
    odd = odd[odd["run_id"].isin(runs["run_id"]) & ~_stored_as_said(odd)]
    odd = odd.assign(unclear=odd["unclear"].fillna(False) | (odd["status"] == "invalid"))
    odd = odd[~(odd["unclear"] & odd["valid"] & _opens_with_stored(odd))]
    findings = [finding for rows in by_trust(release, odd) for finding in _findings(release, rows)]
    examined = stored & belongs(tables, runs) & (answers["status"] != "unverified").to_numpy()
    for finding in findings:
        finding.out_of, finding.unit = int(examined.sum()), "answer"
        finding.joins = _DOUBTFUL if finding.severity == "note" else None
    return Outcome(int(examined.sum()), findings, left_out)


def _findings(release: Release, odd: pd.DataFrame) -> list[Finding]:
    findings = [_misread(some) for some in parts(odd[odd["status"] == "ok"], ["unclear", "valid"])]
    for kind in parts(odd[odd["status"] != "ok"], ["status", "unclear"]):
        findings += [
            _defaulted(some, len(kind)) for some in _by_default(kind) if not why_left_out(release, some)
        ]
    return findings


def _per_group(tables: Tables, mask: NDArray[np.bool_]) -> pd.Series:
    per_run = np.bincount(tables.answers["run_id"].to_numpy()[mask], minlength=len(tables.runs))
    return pd.Series(per_run).groupby(tables.runs["group"]).sum()


def _why_not(odd: pd.DataFrame, comparable: int) -> str | None:
    if not comparable:
        return "groups that do not hold both readable replies and stored answers"
    differing = odd[odd["status"] == "ok"]
    if len(differing) < _RECODED_SHARE * comparable or differing["answer"].nunique() < 2:
        return None
    shifts, mirrors = differing["stored"] - differing["answer"], differing["stored"] + differing["answer"]
    if max(rule.value_counts().max() for rule in (shifts, mirrors)) >= _RECODED_FIT * len(differing):
        return "groups whose answers are stored shifted or reversed by one consistent rule"
    return None


def _stored_as_said(odd: pd.DataFrame) -> pd.Series:
    """A bad value that the model itself gave, or that has no reply, is `answer-validity`'s."""
    return odd["status"].isin(_FAITHFUL) & ~odd["valid"]


def _opens_with_stored(odd: pd.DataFrame) -> pd.Series:
    """As in "4. I would never refuse a friend". A number that starts a range or a list is not an answer."""
    first = odd["reply"].astype("str").str.extract(_OPENING_RATING, expand=False)
    return pd.to_numeric(first, errors="coerce") == odd["stored"]


def _by_default(kind: pd.DataFrame) -> list[pd.DataFrame]:
    """A value that most of these replies got, or that is no answer, is a default. The rest stay together."""
    share = kind.groupby("stored")["stored"].transform("size") / len(kind)
    default = kind["stored"].where((share >= 0.5) | ~kind["valid"])
    return list(parts(kind.assign(default=default), ["default"]))


def _severity(rows: pd.DataFrame, n_alike: int) -> Severity:
    """`n_alike` counts the replies of this kind, whatever was stored for them."""
    if (rows["stored"] < 0).all() and not rows["valid"].any():
        return "warning"
    if not rows["unclear"].iloc[0] or not rows["valid"].any():
        return "error"
    is_default = rows["default"].notna().all() and len(rows) >= max(_FEWEST_UNREAD, _DEFAULT_SHARE * n_alike)
    return "warning" if is_default else "note"


def _defaulted(rows: pd.DataFrame, n_alike: int) -> Finding:
    status, values = rows["status"].iloc[0], commonest(rows["stored"])
    verb = "seems to be" if rows["unclear"].iloc[0] and status != "invalid" else "is"
    return Finding(
        severity=_severity(rows, n_alike),
        cause=_CAUSES.get(status, "Replies with no valid answer are stored as numbers"),
        message=f"For {counted(len(rows), 'answer')} {extent(rows)}, the reply {verb} {REPLY_KINDS[status]}, "
        f"and the release stored it as {listed(values)}.{_caution(rows)}",
        subject={"reply": status, "stored": str(values[0]) if len(values) == 1 else "various"},
        observed=values[0] if len(values) == 1 else values,
        expected="missing",
        count=len(rows),
        locations=places(rows),
        working=sample_replies(rows),
    )


def _caution(rows: pd.DataFrame) -> str:
    is_doubtful = rows["unclear"].iloc[0] and rows["valid"].any()
    return " These replies take judgement to read, so the release may be right." if is_doubtful else ""


def _misread(rows: pd.DataFrame) -> Finding:
    pairs = rows.groupby(["answer", "stored"]).size().sort_values(ascending=False, kind="stable")
    changes = [f"{said:g} stored as {kept:g} ({counted(n, 'time')})" for (said, kept), n in pairs.items()]
    return Finding(
        severity="note" if rows["unclear"].iloc[0] else "error",
        cause="Stored answers differ from the replies"
        if rows["valid"].iloc[0]
        else "Valid replies are stored as failures",
        message=f"For {counted(len(rows), 'answer')} {extent(rows)}, the reply gives one rating and the "
        f"release stored another number: {listed(changes, 3)}.{_caution(rows)}",
        observed=commonest(rows["stored"])[:100],
        expected="the rating in the reply",
        count=len(rows),
        locations=places(rows),
        working=sample_replies(rows),
    )
