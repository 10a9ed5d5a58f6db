import numpy as np
import pytest
from scipy.stats import false_discovery_control

from reanalysis.stats.multiplicity import benjamini_hochberg


def test_it_agrees_with_scipy_and_does_not_count_undefined_tests():
    p = np.array([[0.04, np.nan, 0.001, 1], [0.04, 0.3, np.nan, 0.039]])
    adjusted, tested = benjamini_hochberg(p), ~np.isnan(p)
    assert adjusted[tested] == pytest.approx(false_discovery_control(p[tested]))
    assert np.isnan(adjusted[~tested]).all()


@pytest.mark.parametrize("p", [[], [np.nan]])
def test_a_family_may_hold_no_test(p):
    assert np.isnan(benjamini_hochberg(p)).tolist() == [True] * len(p)
