import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from reanalysis.stats import icc
from tests.support.reliability import icc3k

# Shrout & Fleiss (1979), with the value and 95% interval that R's psych::ICC(lmer = FALSE) gives.
JUDGES = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
PSYCH = {
    "icc2": (0.289763779527559, 0.018786513374712, 0.761084369648953),
    "icc3": (0.714840714840715, 0.342464765033925, 0.945858259955359),
    "icc2k": (0.620050547598989, 0.0711368153025032, 0.927232040167722),
    "icc3k": (0.909315542377069, 0.675674713816304, 0.985891678169062),
}


def one(table):
    return icc.screen([table]).iloc[0]


def bounded(table):
    profiles = np.asarray(table, dtype=float).T
    return icc.intervals(profiles, np.zeros(len(profiles)), 1).set_index("form")[["icc", "low", "high"]]


@pytest.mark.parametrize("form", PSYCH)
def test_values_and_intervals_agree_with_psych(form):
    assert one(JUDGES)[form] == pytest.approx(PSYCH[form][0], abs=1e-12)
    assert tuple(bounded(JUDGES).loc[form]) == pytest.approx(PSYCH[form], abs=1e-9)


def test_the_smallest_table_agrees_with_psych():
    table = [[1, 2], [3, 5]]
    assert list(one(table)[list(PSYCH)]) == pytest.approx([0.705882353, 0.923076923, 0.827586207, 0.96])


def test_a_shift_between_runs_lowers_agreement_and_not_consistency():
    result = one(np.add.outer([28, 30, 20, 25, 12], [0, 10, 20]))
    assert result["icc3"] == pytest.approx(1)
    assert result["icc2"] == pytest.approx(0.3421053, abs=1e-7)


def test_identical_runs_give_one():
    table = [[score] * 3 for score in (48, 50, 40, 45, 20)]
    assert list(one(table)[list(PSYCH)]) == [1, 1, 1, 1]
    assert (bounded(table) == 1).all(axis=None)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (np.full((5, 3), 36), icc.FLAT),
        (np.full((5, 3), 36.1), icc.FLAT),
        (np.zeros((5, 3)), icc.FLAT),
        ([[1, 2, 3], [3, 2, 1]], icc.FLAT),
        ([[28], [30], [20]], icc.FEW_RUNS),
        ([[28, np.nan], [30, 31], [20, 22]], icc.FEW_RUNS),
        ([[28, 30, 31]], icc.FEW_TARGETS),
    ],
)
def test_an_undefined_icc_is_no_number_and_has_a_reason(table, reason):
    assert one(table)[list(PSYCH)].isna().all()
    assert one(table)["reason"] == reason
    assert bounded(table).isna().all(axis=None)


def test_icc2k_is_not_reported_as_high_when_its_denominator_turns_negative():
    table = [[1, 9], [9, 2], [5, 5]]
    assert np.isnan(one(table)["icc2k"]) and one(table)["icc3k"] < 0
    assert bounded(table).loc["icc2k"].isna().all()


def test_cells_may_have_different_numbers_of_runs():
    short = np.array(JUDGES, dtype=float)
    short[:, 3] = np.nan
    result = icc.screen([JUDGES, short, np.full((6, 4), np.nan)])
    assert list(result["runs"]) == [4, 3, 0]
    assert result["icc3k"][1] == pytest.approx(icc3k(short[:, :3]))


@settings(max_examples=30)
@given(arrays(int, array_shapes(min_dims=2, max_dims=2, min_side=3), elements=st.integers(12, 60)))
def test_icc3k_is_cronbachs_alpha_over_runs(table):
    assume(len(set(table.sum(axis=1))) > 1)
    assert one(table)["icc3k"] == pytest.approx(icc3k(table), abs=1e-9)


@pytest.mark.filterwarnings("ignore")
def test_intervals_agree_with_pingouins():
    import pingouin

    table = np.random.default_rng(0).normal(np.arange(6)[:, None], 1, (6, 4)) + np.arange(4) / 2
    targets, runs = np.indices(table.shape)
    long = pd.DataFrame({"target": targets.ravel(), "run": runs.ravel(), "score": table.ravel()})
    theirs = pingouin.intraclass_corr(long, "target", "run", "score").set_index("Type")["CI95"]
    expected = np.stack(theirs[["ICC(A,1)", "ICC(A,k)", "ICC(C,1)", "ICC(C,k)"]].to_list())
    assert bounded(table)[["low", "high"]].to_numpy() == pytest.approx(expected, abs=0.0051)
