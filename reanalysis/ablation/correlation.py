"""Pearson's r of values that may be missing or constant, as a model's answers often are."""

import numpy as np

from reanalysis.stats.contrasts import NO_SPREAD, Floats


def pearson(first: Floats, second: Floats) -> float:
    """Over complete pairs. NaN, with no warning, with under three pairs or where a side does not vary."""
    both = ~np.isnan(first + second)
    if both.sum() < 3 or min(np.ptp(first[both]), np.ptp(second[both])) < NO_SPREAD:
        return np.nan
    return float(np.corrcoef(first[both], second[both])[0, 1])
