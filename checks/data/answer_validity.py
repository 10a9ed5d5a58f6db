"""An answer is off the scale, fractional, a placeholder code, or given twice.

Method: Every stored answer is compared with its questionnaire's options. Values outside them are reported
one value at a time, since a value such as 0 or -999 is usually a code for a failure. A code is only a note
if the release's stored scores leave it out, or if its scoring code drops it and no stored score includes it.
An item that one run answered twice is reported, and the later answer is used. Replies that hold no usable
answer, and for which nothing was stored, are counted, as are benchmark attempts with no answer.

Consequence: A code that is summed like an answer moves the score, sometimes to a value that still looks
plausible. An item answered twice shifts every later answer if the reply is read by position.

Example: 275 answers on a scale of 1 to 5 are stored as -999.

Remedy: Store a failed answer as missing, with its reason, and read replies by their item labels.
"""

import numpy as np
import pandas as pd

from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.tables import Tables
from audit.core.wording import counted, listed
from checks.data._answers import REPLY_KINDS, belongs, commonest, extent, picked, sample_replies
from checks.data._grouping import parts
from checks.data._scope import settled
from checks.data._sentinels import why_left_out
from checks.data._wording import models_of, places
from checks.outcome import NotChecked, Outcome
from checks.trust import by_trust, with_inferred_scale

# More distinct values than this are no codes, and share one finding.
_MOST_CODES = 5


def check(release: Release, tables: Tables, all_runs: pd.DataFrame) -> Outcome:
    answers, attempts = tables.answers, tables.attempts
    if answers.empty and attempts.empty:
        raise NotChecked("no answers were found")
    runs, left_out = settled(release, all_runs, "answers", "scale")
    stored, answer = answers["stored"], answers["answer"]
    given = belongs(tables, runs) & ((answers["status"] != "missing") | stored.notna()).to_numpy()
    # An `answer` is always on the scale, so only a stored value that differs from it can be wrong.
    suspects = picked(tables, given & (answer.isna() | (stored.notna() & (stored != answer))))
    suspects["inferred"] = suspects["group"].isin(with_inferred_scale(release))
    # On a guessed reading the options may be wrong too, so prose that fits none says little of the release.
    unread = suspects["group"].isin(release.guessed()) & (suspects["status"] == "invalid")
    unread &= suspects["stored"].isna()
    if unread.any():
        left_out.append(f"{counted(unread.sum(), 'reply', 'replies')} in which no guessed option was found")
    findings = []
    for rows in by_trust(release, suspects[~unread]):
        wrong = rows[rows["stored"].notna() & ~rows["valid"]]
        findings += [_off_scale(some, why_left_out(release, some)) for some in _by_value(wrong)]
        findings += [_unusable(some) for some in parts(rows[rows["stored"].isna()], ["status"])]
    for own in by_trust(release, runs[~runs["group"].isin(release.doubts("items"))]):
        findings += _given_twice(tables, own)
    for finding in findings:
        finding.out_of, finding.unit = len(answers), "answer"
    unanswered = attempts[attempts["status"].isin(REPLY_KINDS)]
    findings += [_unanswered(some, len(attempts)) for some in parts(unanswered, ["status"])]
    return Outcome(int(given.sum() - unread.sum()) + len(attempts), findings, left_out)


def _by_value(wrong: pd.DataFrame) -> list[pd.DataFrame]:
    wrong = wrong.assign(between=wrong["stored"].between(wrong["low"], wrong["high"]))
    found: list[pd.DataFrame] = []
    for kind in parts(wrong, ["between", "low", "high", "inferred"]):
        are_codes = not kind["between"].iloc[0] and kind["stored"].nunique() <= _MOST_CODES
        found += parts(kind, ["stored"]) if are_codes else [kind]
    return found


def _off_scale(rows: pd.DataFrame, harmless: str | None) -> Finding:
    first, values = rows.iloc[0], commonest(rows["stored"])
    scale = f"{first['low']:g} to {first['high']:g}"
    where = "between two options" if first["between"] else "outside the scale"
    return Finding(
        severity="note" if harmless else "warning" if first["between"] else "error",
        cause=f"Stored answers are {where}",
        joins=None if harmless else f"Stored answers are {where}",
        message=f"The release stores {listed(values)} for {counted(len(rows), 'answer')} {extent(rows)}. "
        f"That is {where}: the options are the whole numbers from {scale}."
        + (f" The release's scoring leaves it out: {harmless}." if harmless else ""),
        subject={"scale": scale, "stored": str(values[0]) if len(values) == 1 else "various"},
        observed=values[0] if len(values) == 1 else values[:100],
        expected=f"a whole number from {scale}",
        count=len(rows),
        locations=places(rows),
        working=sample_replies(rows),
    )


def _unusable(rows: pd.DataFrame) -> Finding:
    status = rows["status"].iloc[0]
    return Finding(
        severity="warning" if status in ("off_scale", "fractional", "sentinel") else "note",
        cause="Replies hold no usable answer",
        message=f"For {counted(len(rows), 'item')} {extent(rows)}, the reply is {REPLY_KINDS[status]}. "
        "Nothing is stored in its place, and this audit counts it as missing.",
        subject={"reply": status},
        count=len(rows),
        locations=places(rows),
        working=sample_replies(rows),
    )


def _unanswered(attempts: pd.DataFrame, total: int) -> Finding:
    status = attempts["status"].iloc[0]
    return Finding(
        severity="note",
        cause="Benchmark questions got no usable answer",
        message=f"In {len(attempts):,} of {counted(total, 'attempt')} at benchmark questions, by "
        f"{models_of(attempts)}, the reply is {REPLY_KINDS[status]}.",
        subject={"attempt": status},
        count=len(attempts),
        out_of=total,
        unit="attempt",
        locations=places(attempts),
        working="An accuracy differs according to whether these count as wrong or are left out.",
    )


def _given_twice(tables: Tables, runs: pd.DataFrame) -> list[Finding]:
    rows = picked(tables, tables.answers["superseded"].notna() & belongs(tables, runs))
    if rows.empty:
        return []
    later = rows["answer"].fillna(rows["stored"])
    differing = int(np.count_nonzero(rows["superseded"] != later))
    return [
        Finding(
            severity="warning" if differing else "note",
            cause="Items are answered twice",
            message=f"An item is answered twice on {counted(len(rows), 'occasion')} {extent(rows)}. "
            f"The two answers differ in {differing:,} of them; this audit uses the later one.",
            observed=differing,
            expected="one answer for each item",
            count=len(rows),
            locations=places(rows),
            working=f"The item numbers concerned: {listed(sorted(rows['item'].unique()), 10)}.",
        )
    ]
