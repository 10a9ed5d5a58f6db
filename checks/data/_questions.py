"""Benchmark questions that repeat, and repeats whose labels conflict."""

import pandas as pd

from audit.core.report_data.findings import Finding
from audit.core.wording import counted, listed
from checks.data._grouping import parts
from checks.data._wording import places


def repeated_questions(questions: pd.DataFrame) -> list[Finding]:
    # A record that was read more than once is not a repeat in the release.
    places_known = questions["line"].notna() | questions["pointer"].notna()
    questions = questions[~(places_known & questions.duplicated(["path", "line", "pointer", "text_hash"]))]
    # Two editions of a task, in two folders, are not repeats of one another.
    folders = questions["path"].astype("str").str.replace(r"[^/]*$", "", regex=True)
    findings = []
    for task in parts(questions.assign(folder=folders), ["task", "folder"]):
        repeated = task[task.duplicated("text_hash", keep=False)]
        if len(repeated):
            findings.append(_repeats(repeated, len(task)))
            keys = repeated.groupby("text_hash")["label"].transform("nunique")
            findings += [_conflict(same) for same in parts(repeated[keys > 1], ["text_hash"])]
    return findings


def _repeats(repeated: pd.DataFrame, total: int) -> Finding:
    task, repeats = repeated["task"].iloc[0], int(repeated.duplicated("text_hash").sum())
    return Finding(
        severity="warning",
        cause="Benchmark questions repeat",
        message=f"{task} has {total:,} rows, but only {total - repeats:,} distinct questions: the passage, "
        f"question and options of an earlier row come again in {counted(repeats, 'row')}.",
        subject={"task": task},
        observed=total - repeats,
        expected=total,
        count=repeats,
        out_of=total,
        unit="question",
        locations=places(pd.concat(parts(repeated, ["text_hash"]))),
    )


def _conflict(same: pd.DataFrame) -> Finding:
    task, keyed = same["task"].iloc[0], same.dropna(subset="label")
    where = [
        f"{label} at line {line}" if pd.notna(line) else label
        for label, line in zip(keyed["label"], keyed["line"], strict=True)
    ]
    return Finding(
        severity="error",
        cause="One question has conflicting labels",
        message=f"The same question in {task} has conflicting labels: the right answer is given as "
        f"{listed(where)}.",
        subject={"task": task, "question": same["text_hash"].iloc[0]},
        observed=list(keyed["label"].unique()),
        expected="one label",
        count=len(keyed),
        locations=places(keyed),
    )
