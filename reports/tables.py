"""A data frame as a reader sees it, and as a spreadsheet gets it."""

import hashlib
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from audit.core.instruments.instrument import BIG_FIVE
from audit.core.output.unprintable import visible
from audit.core.report_data.analysis import Analysis
from audit.core.report_data.exhibits import Section, Table
from reports.plain import one_line, value_text, words

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|\t")
_SIGNED_NUMBER = re.compile(r"\s*[+-]((\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?%?)?\s*")
_NUMERIC = ("floating", "integer", "mixed-integer-float", "decimal")


@dataclass(frozen=True)
class Column:
    heading: str
    numeric: bool
    cells: list[str]


def file_stem(table: Table) -> str:
    """A table's name, made fit to be a file's if a release's label has gone into it."""
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", table.name)[:100]
    if stem == table.name:
        return stem
    return f"{stem.strip('-')}-{hashlib.sha256(ascii(table.name).encode()).hexdigest()[:6]}"


def csv_path(table: Table) -> str:
    return f"tables/{file_stem(table)}.csv"


def figure_path(table: Table) -> str:
    return f"figures/{file_stem(table)}.svg"


def trait_key(frame: pd.DataFrame) -> str:
    """What the Big Five's letters stand for. Other questionnaires use some of them too, and get no key."""
    texts = [column.dropna().head(500) for _, column in frame.items() if not is_numeric_dtype(column)]
    # A label such as "bar / divorce / N" ends in its trait.
    ends = [{str(label).rpartition(" / ")[2] for label in labels} for labels in [frame.columns, *texts]]
    for labels in ends:
        letters = {label for label in labels if len(label) == 1 and label.isupper()}
        if len(letters) >= 3 and letters <= set(BIG_FIVE):
            return ", ".join(f"{letter} = {name}" for letter, name in BIG_FIVE.items()) + "."
    return ""


def csv_text(frame: pd.DataFrame) -> str:
    """Numbers at full precision, and text that no spreadsheet will take for a formula."""
    safe = frame.copy(deep=False)
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype == np.float64 or isinstance(column.dtype, pd.StringDtype):
            # A long table repeats its values, so each is written out once. A null has the code -1.
            codes, distinct = pd.factorize(column)
            texts = map(repr if column.dtype == np.float64 else _inert, distinct.tolist())
            cells = np.array([*texts, ""], dtype=object)[codes]
            safe.isetitem(position, pd.Series(cells, frame.index, dtype=object))
        elif not is_numeric_dtype(column):
            safe.isetitem(position, column.astype(object).map(_inert, na_action="ignore"))
    header = [_inert(name) for name in frame.columns]
    return str(safe.to_csv(index=False, header=header or False, lineterminator="\n"))


def _inert(value: object) -> str:
    text = visible(value)
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def is_of_paper(table: Table) -> bool:
    """A table of the paper, with a mark on each figure. It is shown whole, under its own headings."""
    return table.name.startswith("paper_")


def is_on_page(table: Table) -> bool:
    return bool(len(table.frame)) and (table.shown or table.figure is not None)


def on_page(sections: list[Section]) -> list[Section]:
    return [section for section in sections if section.paragraphs or any(map(is_on_page, section.tables))]


def off_page(analysis: Analysis) -> list[Table]:
    return [table for table in analysis.tables.values() if not is_on_page(table)]


def paper_and_others(exhibits: list[Table]) -> tuple[list[Table], list[Table]]:
    shown = list(filter(is_on_page, exhibits))
    return list(filter(is_of_paper, shown)), [table for table in shown if not is_of_paper(table)]


def columns(frame: pd.DataFrame, most_rows: int) -> list[Column]:
    """The head of a frame, rounded for reading. Labels that apply to no row are left out."""
    shown = []
    for name, column in frame.items():
        numeric = infer_dtype(column) in _NUMERIC and name != "reason"
        head = column.head(most_rows)
        if numeric:
            values = column.dropna()
            whole, signed = bool((values % 1 == 0).all()), bool((values < 0).any())
            shown.append(Column(words(name), True, [_number(value, whole, signed) for value in head]))
        elif column.notna().any():
            cells = ["" if null else value_text(value) for value, null in zip(head, head.isna(), strict=True)]
            shown.append(Column(words(name), False, [one_line(cell, 400) or "–" for cell in cells]))
    return shown


def _number(value: float, whole: bool, signed: bool) -> str:
    """A tiny p value keeps its magnitude. A tiny difference, in a column of both signs, is as good as 0."""
    if pd.isna(value):
        return "undefined"
    if abs(value) >= 1e15 or (0 < value < 0.001 and not signed):
        return f"{value:.1e}"
    return f"{value:z,.0f}" if whole else f"{value:z,.3f}"
