"""A reference value that shares no code with the product."""

import numpy as np


def icc3k(table):
    """ICC(3,k) of a (targets, runs) table is Cronbach's alpha, with the runs as items."""
    scores = np.asarray(table, dtype=float)
    k = scores.shape[1]
    return k / (k - 1) * (1 - scores.var(axis=0).sum() / scores.sum(axis=1).var())
