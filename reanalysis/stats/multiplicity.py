"""Adjusting a family of tests."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The level of every test, and the false discovery rate of every family.
ALPHA = 0.05
# Two one-sided tests at 5% are one 90% interval.
EQUIVALENCE_LEVEL = 1 - 2 * ALPHA


def benjamini_hochberg(p_values: ArrayLike) -> NDArray[np.float64]:
    """Adjusted p-values (Benjamini and Hochberg, 1995). An undefined test stays NaN and is not counted."""
    # Written out, since importing SciPy's or statsmodels' takes longer than a small re-analysis.
    p = np.asarray(p_values, dtype=float)
    tests = np.count_nonzero(~np.isnan(p))
    largest_first = np.argsort(p, axis=None)[:tests][::-1]
    adjusted = np.full(p.shape, np.nan)
    adjusted.flat[largest_first] = np.minimum.accumulate(
        p.flat[largest_first] * tests / np.arange(tests, 0, -1)
    )
    return adjusted


def bonferroni(p_values: ArrayLike) -> NDArray[np.float64]:
    """Adjusted to hold the chance of any false discovery."""
    p = np.asarray(p_values, dtype=float)
    return np.minimum(p * np.count_nonzero(~np.isnan(p)), 1)
