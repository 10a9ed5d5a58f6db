import re
import subprocess
import sys
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.core.report_data.exhibits import Figure, Table
from reports.figures.drawing import draw, standalone
from reports.figures.lanes import STYLES
from tests.reports import samples

KINDS = ["bars", "dots", "heatmap"]


def drawing(kind, columns, **figure):
    named = {part: part for part in ("series", "low", "high", "panel") if part in columns}
    return draw(
        Table(
            "t",
            "Title",
            pd.DataFrame(columns),
            figure=Figure(kind, "value", "label", "Axis", **named, **figure),
        )
    )


def tree(drawn):
    return ET.fromstring(standalone(drawn, "").replace(' xmlns="http://www.w3.org/2000/svg"', ""))


def texts(root):
    return [text.text for text in root.iter("text")]


def x_of(root, label):
    """The first text that reads so. Ticks are drawn before the values in the margin."""
    return next(float(text.get("x")) for text in root.iter("text") if text.text == label)


def spans(root, style):
    """The least and the greatest x of each path of this style."""
    paths = [
        path.get("d") for path in root.iter("path") if style in path.get("style", "") and not path.get("id")
    ]
    xs = [[float(x) for x in re.findall(r"[ML] (-?[\d.]+)", path)] for path in paths]
    return [(min(each), max(each)) for each in xs]


def dots(root):
    return [float(dot.get("x")) for dot in root.iter("use")]


def test_a_dot_its_interval_and_the_reference_stand_at_their_values():
    root = tree(drawing("dots", {"label": ["a"], "value": [2], "low": [0], "high": [4]}, reference=0))
    assert dots(root) == pytest.approx([x_of(root, "2")])
    assert spans(root, "stroke: #2563a0")[0] == pytest.approx((x_of(root, "0"), x_of(root, "4")))
    assert spans(root, "dasharray")[0][0] == pytest.approx(x_of(root, "0"))


def test_bars_start_at_zero_and_are_as_long_as_their_values():
    root = tree(drawing("bars", {"label": list("abc"), "value": [100, 50, -25]}))
    ends = np.array(spans(root, "fill: #2563a0")) - x_of(root, "0")
    assert ends / ends[0, 1] == pytest.approx(np.array([[0, 1], [0, 0.5], [-0.25, 0]]), abs=0.001)


def test_a_heatmap_prints_each_value_in_its_row_and_column():
    columns = {"label": ["bar", "bar", "home"], "series": ["x", "y", "y"], "value": [-1.25, 0.5, np.nan]}
    root = tree(drawing("heatmap", columns, reference=0))
    at = {text.text: (text.get("x"), text.get("y")) for text in root.iter("text")}
    assert at["-1.25"] == (at["x"][0], at["bar"][1])
    assert at["0.50"] == (at["y"][0], at["bar"][1])
    assert at["n/a"] == (at["y"][0], at["home"][1])


def test_a_heatmap_shows_what_may_be_chance_and_no_value_that_is_not_in_the_data():
    columns = {"label": list("OCE"), "value": [30, 20, -5], "low": [10, -1, -9], "high": [50, 41, -1]}
    drawn = drawing("heatmap", columns, reference=0)
    assert [text for text in texts(tree(drawn)) if re.fullmatch(r"[-\d.*]+", text)] == ["30*", "20", "-5*"]
    assert "interval excludes 0" in drawn.key
    assert "O = Openness" in drawn.key


def test_a_heatmap_may_print_words():
    drawn = drawing("heatmap", {"label": ["a"], "value": [1], "verdict": ["holds"]}, text="verdict")
    assert "holds" in texts(tree(drawn))


def test_another_questionnaires_letters_get_no_key():
    assert "Extraversion" not in drawing("bars", {"label": list("HEXACO"), "value": 1}).key


def test_counts_get_whole_ticks():
    assert not [text for text in texts(tree(drawing("dots", {"label": "a", "value": [3, 5]}))) if "." in text]


def test_series_differ_by_more_than_colour():
    assert len({style.marker for style in STYLES}) == len({style.hatch for style in STYLES}) == len(STYLES)


def test_series_beyond_the_styles_are_named_in_their_labels():
    drawn = drawing("dots", {"label": "a", "series": list("ABCDEFGHIJ"), "value": range(10)})
    assert not drawn.legend
    assert "a · J" in texts(tree(drawn))


def test_a_null_is_called_undefined_and_never_drawn_as_zero():
    root = tree(drawing("dots", {"label": ["a", None], "value": pd.array([1, None], dtype="Int64")}))
    assert {"(none)", "undefined"} <= set(texts(root))
    assert len(dots(root)) == 1


def test_thousands_of_dots_stay_small_and_keep_the_outlier():
    values = [*np.random.default_rng(0).uniform(0.9, 1, 20_000), 0.5]
    drawn = drawing("dots", {"label": "a", "value": values}, reference=0.5)
    root = tree(drawn)
    assert len(dots(root)) < 400
    assert min(dots(root)) == pytest.approx(spans(root, "dasharray")[0][0])
    assert not drawn.omission


@pytest.mark.parametrize("kind", ["dots", "heatmap"])
@pytest.mark.parametrize("many", ["label", "series", "panel"])
def test_what_does_not_fit_is_said_to_be_left_out(kind, many):
    drawn = drawing(kind, {"label": "a", "value": range(3000)} | {many: range(3000)})
    assert "of the table's 3,000 rows" in drawn.omission
    assert len(standalone(drawn, "")) < 200_000


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.floats(), st.floats(), st.floats()), min_size=1, max_size=5)
)
def test_any_numbers_are_drawn_within_the_panel(kind, rows):
    drawn = drawing(kind, pd.DataFrame(rows, columns=["label", "value", "low", "high"]))
    root = tree(drawn)
    positions = [*dots(root), *(x for span in spans(root, "#") for x in span)]
    assert all(0 <= x <= drawn.panels[0].width + 0.01 for x in positions)
    assert not drawn.omission


def test_an_empty_table_has_no_figure():
    assert drawing("bars", {"label": [], "value": []}) is None


def test_hostile_labels_stay_text():
    drawn = {"svg", "title", "rect", "text", "g", "path", "defs", "use", "clipPath", "pattern"}
    for label in [*samples.HOSTILE.values(), "$\\frac{$"]:
        for table in samples.figures(label)[:2]:
            assert {mark.tag for mark in tree(draw(table)).iter()} <= drawn


def test_matplotlib_is_imported_only_to_draw():
    program = "import sys, reports.write; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_bars_that_are_all_zero_have_no_negative_axis():
    labels = texts(tree(drawing("bars", {"label": ["a", "b"], "value": [0.0, 0.0]})))
    assert "0" in labels and "-1" not in labels
