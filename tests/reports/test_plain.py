import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.output.unprintable import visible
from reports.plain import one_line, percent, shortened, value_text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[31m", r"\x1b[31m"),
        ("a\u202eb", r"a\u202eb"),
        ("caf\udce9", r"caf\udce9"),
        ("a\r\nb\rc", "a\nb\\rc"),
        ("café 酒吧 שלום", "café 酒吧 שלום"),
    ],
)
def test_only_what_would_act_on_a_display_is_spelled_out(text, shown):
    assert visible(text) == shown


@given(st.text(st.characters(exclude_categories=[])), st.integers(3, 50))
def test_one_line_is_one_encodable_line_within_its_limit(text, most):
    line = one_line(text, most)
    assert len(line.splitlines()) <= 1
    assert len(line.encode().decode()) <= most


def test_one_line_keeps_the_spaces_of_a_path():
    assert one_line("'my  data'\n   --offline") == "'my  data' --offline"


def test_shortening_keeps_both_ends():
    assert shortened("results/a-very-long-folder/run5.csv", 24) == "results/a-very-…run5.csv"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (39240, "39,240"),
        (np.float32(0.5), "0.5"),
        (0.79996, "0.79996"),
        (5_500_000.0, "5,500,000"),
        (float("nan"), "undefined"),
        ({"alpha": [3, 5], "beta": True}, "alpha: 3, 5; beta: yes"),
        ({"b", "a"}, "a, b"),
    ],
)
def test_values_read_as_words(value, text):
    assert value_text(value) == text


def test_a_part_is_never_shown_as_all_or_nothing():
    assert [percent(share) for share in (0.9999, 0.0001, 0.5)] == ["over 99%", "under 1%", "50%"]
