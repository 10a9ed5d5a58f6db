"""Whether repeated runs give the same answer to the same item."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reanalysis.stats.contrasts import Floats, ratio


def item_agreement(sheets: Floats, cells: NDArray[np.intp], n_cells: int) -> tuple[Floats, Floats]:
    """For each cell: the share of pairs of runs that agree on an item, and the share that chance gives.

    `sheets` is (runs, items), with NaN for no answer. Chance draws two answers from all those of the cell,
    whatever their item, as in Fleiss's (1971) kappa.
    """
    chosen, options = pd.factorize(sheets.ravel())
    # No answer has the code -1. It is counted in a first column, which is then dropped.
    shape = (n_cells, sheets.shape[1], len(options) + 1)
    places = (cells[:, None] * shape[1] + np.arange(shape[1])).ravel() * shape[2] + chosen + 1
    counts = np.bincount(places, minlength=int(np.prod(shape))).reshape(shape)[:, :, 1:]
    answered, by_option = counts.sum(axis=2), counts.sum(axis=1)
    observed = ratio((counts * (counts - 1)).sum(axis=(1, 2)), (answered * (answered - 1)).sum(axis=1))
    return observed, ratio((by_option**2).sum(axis=1), by_option.sum(axis=1) ** 2)
