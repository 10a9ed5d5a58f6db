"""What a benchmark's questions hold, whether or not anyone has answered them."""

import pandas as pd

from audit.core.report_data.exhibits import Section, Table
from audit.core.wording import counted
from reanalysis.pipelines.benchmark.accuracy import conflicting
from reanalysis.pipelines.parts import Part


def question_counts(questions: pd.DataFrame) -> pd.DataFrame:
    """For each task: its rows, those that repeat an earlier one, and the questions left to score."""
    repeats = questions.duplicated(["task", "text_hash"])
    in_conflict = questions["text_hash"].isin(conflicting(questions))
    marks = {"rows": 1, "repeats": repeats, "conflicting": in_conflict & ~repeats}
    table = questions[["task"]].assign(**marks).groupby("task", dropna=False).sum().reset_index()
    return table.assign(usable=table["rows"] - table["repeats"] - table["conflicting"])


def questions_part(questions: pd.DataFrame) -> Part:
    if questions.empty:
        return Part()
    table = question_counts(questions)
    headline = (
        f"Of {counted(len(questions), 'row')} in {counted(len(table), 'task')}, "
        f"{table['usable'].sum():,} are distinct questions that can be scored. Repeated rows: "
        f"{table['repeats'].sum():,}. Questions with conflicting labels: {table['conflicting'].sum():,}."
    )
    section = Section("Questions", tables=[Table("questions", "Questions by task", table)])
    return Part([headline], sections=[section])
