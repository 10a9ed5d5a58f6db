"""The answers of a run, laid out for analysis."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.scoring import keyed
from reanalysis.stats.contrasts import Floats, Sample, ratio

# A floor for the variance of a trait's sum. Answers are whole numbers, so a few runs can agree by chance.
LEAST_SUM_VARIANCE = 0.25
NO_SHEETS = "no usable sheets are there to compare"


def answer_grid(
    answers: pd.DataFrame,
    personas: Sequence[str],
    runs: int,
    sheets: Sequence[str],
    instrument: Instrument,
    column: str = "answer",
) -> Floats:
    """One arm's keyed answers by (persona, run, sheet, item), with NaN where there is none."""
    grid = np.full((len(personas), runs, len(sheets), instrument.n_items), np.nan)
    place = (
        pd.Index(personas).get_indexer(answers["respondent"]),
        answers["repeat"].to_numpy(dtype=int) - 1,
        pd.Index(sheets).get_indexer(answers["sheet"]),
        answers["item"].to_numpy(dtype=int) - 1,
    )
    grid[place] = answers[column].to_numpy(dtype=float, na_value=np.nan)
    return keyed(grid, instrument)


def trait_means(grid: Floats, instrument: Instrument) -> Floats:
    """Items, on the last axis, become traits. A trait with under half of its items is NaN."""
    samples = [
        (Sample.of(grid[..., np.array(items) - 1]), len(items)) for items in instrument.traits.values()
    ]
    return np.stack([np.where(2 * each.n >= size, each.mean, np.nan) for each, size in samples], axis=-1)


def over_runs(values: Floats) -> Sample:
    """Summarises the second axis."""
    return Sample.of(np.moveaxis(values, 1, -1))


def run_errors(values: Floats) -> Floats:
    """Each run less the mean of the runs, scaled so that the squares add up to that mean's variance."""
    mean, _, n = (part[:, None] for part in over_runs(values))
    return np.nan_to_num(ratio(values - mean, np.sqrt(n * np.maximum(n - 1, 0))))


def joint_df(variances: Floats, dfs: Floats) -> Floats:
    """Of a difference between the arms along the first axis, after Satterthwaite (1946).

    That is too generous when an arm has only one degree of freedom, so such an arm's share is not squared.
    """
    shares = ratio(variances, variances.sum(axis=0))
    return ratio(1, (np.where(dfs < 2, shares, shares**2) / dfs).sum(axis=0))
