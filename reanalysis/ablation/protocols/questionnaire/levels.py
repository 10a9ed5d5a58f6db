"""How far an arm moves the scores themselves."""

from typing import Literal

import numpy as np
import pandas as pd

from audit.core.instruments.instrument import Instrument
from reanalysis.ablation.protocols.questionnaire.arms import Arm
from reanalysis.ablation.protocols.questionnaire.grid import (
    LEAST_SUM_VARIANCE,
    NO_SHEETS,
    joint_df,
    over_runs,
    run_errors,
)
from reanalysis.stats.contrasts import ONE_RUN, Contrast, Floats, ratio

# The largest set of answers that may be correlated.
Cluster = Literal["answer", "sheet", "run"]
MEAN_SCORE, AGREEMENT = "mean score", "agreement"
# How `np.einsum` adds up the errors of (persona, run, sheet, item) for each cluster and measure.
_SUMS = {"answer": "mrpsi", "sheet": "mrps", "run": "mrp"}


def cluster_of(arm: Arm) -> Cluster:
    if arm.shuffle or (arm.shows_record and arm.record != "filler"):
        return "run"
    return "sheet" if arm.history or arm.all_items else "answer"


def measures(instrument: Instrument) -> pd.DataFrame:
    """Each keyed item's weight in each trait, in the mean of all, and in the mean answer before keying."""
    items = np.arange(1, instrument.n_items + 1)
    rows = [np.isin(items, own) for own in instrument.traits.values()]
    rows += [np.any(rows, axis=0), np.where(np.isin(items, instrument.reversed), -1, 1)]
    return pd.DataFrame(np.array(rows, dtype=float), [*instrument.traits, MEAN_SCORE, AGREEMENT])


def level_contrast(
    first: Floats, second: Floats, clusters: tuple[Cluster, Cluster], weights: Floats
) -> Contrast:
    """The first grid less the second, for each row of `weights`, over the items that both have answers to."""
    if first.shape[1] == 1 < first.shape[0]:
        # With one run of each persona, the personas are the repetitions.
        first = np.swapaxes(first - second, 0, 1)
        second, clusters = first * 0, ("run", "run")
    one, other = over_runs(first), over_runs(second)
    fewest = np.minimum(one.n, other.n)
    counted = (weights != 0)[:, None, None] * fewest
    most = counted.max(axis=(1, 2, 3))
    used = weights[:, None, None] * (counted >= np.clip(most, 1, 2)[:, None, None, None])
    used = np.nan_to_num(ratio(used, np.abs(used).sum(axis=(1, 2, 3), keepdims=True)))
    estimate = (used * np.nan_to_num(one.mean - other.mean)).sum(axis=(1, 2, 3))
    variances, dfs = np.stack(
        [_variance(grid, used, cluster) for grid, cluster in zip((first, second), clusters, strict=True)],
        axis=1,
    )
    df = joint_df(variances, dfs)
    has_interval = most >= 2
    reason = np.where(has_interval, np.array(None), np.where(most == 1, ONE_RUN, NO_SHEETS))
    se, df = (np.where(has_interval, each, np.nan) for each in (np.sqrt(variances.sum(axis=0)), df))
    return Contrast(np.where(most > 0, estimate, np.nan), se, df, reason)


def _variance(grid: Floats, used: Floats, cluster: Cluster) -> Floats:
    """Of the weighted mean of one arm, and its degrees of freedom.

    It is never below that of independent answers.
    """
    errors, n = run_errors(grid), over_runs(grid).n
    parts = (np.einsum(f"prsi,mpsi->{_SUMS[cluster]}", errors, used) ** 2).sum(axis=1).reshape(len(used), -1)
    counts = np.where(used != 0, n, 0).reshape(*parts.shape, -1).max(axis=-1)
    independent = (used**2 * (errors**2).sum(axis=1)).sum(axis=(1, 2, 3))
    if cluster == "run":
        # A copied answer recurs in every sheet of its run.
        independent = np.maximum(
            independent, (np.einsum("prsi,mpsi->mpri", errors, used) ** 2).sum(axis=(1, 2, 3))
        )
    least = LEAST_SUM_VARIANCE * (used**2 / np.maximum(n, 1)).max(axis=-1).sum(axis=(1, 2))
    # Parts that are all zero count alike.
    shares = (parts + 1e-12) * (counts > 1)
    df = ratio(shares.sum(axis=1) ** 2, (shares**2 / np.maximum(counts - 1, 1)).sum(axis=1))
    return np.stack([np.max([parts.sum(axis=1), independent, least], axis=0), df])
