import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.report_data.exhibits import Table
from reports.tables import columns, csv_path, csv_text
from tests.reports.samples import ACTIVE_CHARACTERS


def rows(frame):
    return list(csv.reader(io.StringIO(csv_text(frame))))


@pytest.mark.parametrize("dtype", [object, "str", "category"])
@pytest.mark.parametrize("formula", ["=1+1", "+SUM(A1)", "-2+3", "@A1", " =1", "\t=1", "\n=1", "＝1"])
def test_a_formula_is_kept_as_text_in_cells_and_headings(formula, dtype):
    frame = pd.DataFrame({formula: pd.Series([formula, None], dtype=dtype)})
    assert rows(frame) == [[f"'{formula}"], [f"'{formula}"], [""]]
    assert frame.iloc[0, 0] == formula


def test_signed_numbers_are_not_harmed():
    frame = pd.DataFrame({-1: ["-0.50", "+20%", "-1e-5", -2.5], "count": [-1, 2, 3, 4]})
    assert rows(frame) == [["-1", "count"], ["-0.50", "-1"], ["+20%", "2"], ["-1e-5", "3"], ["-2.5", "4"]]


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_numbers_keep_every_digit(values):
    assert [float(cell) for (cell,) in rows(pd.DataFrame({"value": values}))[1:]] == values


def test_hostile_text_stays_one_inert_cell(hostile):
    (heading,), (cell,) = rows(
        pd.DataFrame([[hostile]], columns=pd.Index([hostile], dtype=object), dtype=object)
    )
    assert heading == cell
    assert cell.encode()[:1] not in b"=+-@"
    assert not set(cell) & set(ACTIVE_CHARACTERS)


def test_a_missing_number_is_undefined_and_a_missing_label_is_a_dash():
    frame = pd.DataFrame(
        {
            "event": ["divorce", None, "move"],
            "p_value": [0.00002, np.nan, 0.25],
            "change": [0.00002, -0.00002, -0.25],
            "runs": pd.array([2400, 3, None], dtype="Int64"),
            "reason": [None] * 3,
        }
    )
    assert {column.heading: column.cells for column in columns(frame, 10)} == {
        "event": ["divorce", "–", "move"],
        "p value": ["2.0e-05", "undefined", "0.250"],
        "change": ["0.000", "0.000", "-0.250"],
        "runs": ["2,400", "3", "undefined"],
    }


def test_a_label_in_a_tables_name_cannot_leave_the_folder_or_collide():
    paths = [csv_path(Table(name, "", pd.DataFrame())) for name in ("a-b", "a/b", "../a b")]
    assert paths[0] == "tables/a-b.csv"
    assert len(set(paths)) == 3
    assert all(path.count("/") == 1 and ".." not in path for path in paths)
