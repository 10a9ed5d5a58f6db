"""Two-way intraclass correlations (Shrout & Fleiss 1979), with targets in rows and runs in columns.

ICC(3,·) asks whether runs order the targets alike; ICC(2,·) also counts a run's overall shift as
disagreement. (·,1) is the reliability of one run, and (·,k) that of the mean of the k runs.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from reanalysis.stats.contrasts import totals
from reanalysis.stats.multiplicity import ALPHA

FORMS = ("icc2", "icc2k", "icc3", "icc3k")

FEW_TARGETS = "there are fewer than two targets"
FEW_RUNS = "there are fewer than two complete runs"
FLAT = "every target has the same mean, so there is no ordering for runs to agree on"
NEGATIVE_VARIANCE = "ICC(2,k) has no value, since the variance that it divides by is not above zero"

# A spread this small beside the scores themselves is the error of binary arithmetic.
_NOISE = 1e-10
# An ICC that equals a threshold may be computed a hair below it.
_FLOAT_ERROR = 1e-9


def below(values: pd.Series, threshold: float) -> pd.Series:
    """Whether each ICC falls short of a threshold. One that is undefined does not."""
    return values < threshold - _FLOAT_ERROR


def screen(tables: ArrayLike) -> pd.DataFrame:
    """`by_cell` for an array of (cells, targets, runs). Pad with NaN where a cell has fewer runs."""
    stack = np.asarray(tables, dtype=float)
    n_cells, n_targets, n_runs = stack.shape
    profiles = stack.transpose(0, 2, 1).reshape(n_cells * n_runs, n_targets)
    return by_cell(profiles, np.repeat(np.arange(n_cells), n_runs), n_cells)


def by_cell(profiles: ArrayLike, cells: ArrayLike, n_cells: int) -> pd.DataFrame:
    """The ICCs of many cells at once, from a row of target scores for each run, and its cell's number.

    The result has a row for each cell: the four FORMS, `runs`, and the `reason` for any that is NaN.
    A run that lacks a score is left out of its cell, and `runs` counts those that were used.
    """
    scores = np.asarray(profiles, dtype=float)
    whole = np.isfinite(scores).all(axis=1)
    scores, owners = scores[whole], np.asarray(cells, dtype=np.intp)[whole]
    n, k = scores.shape[1], np.bincount(owners, minlength=n_cells)
    with np.errstate(all="ignore"):
        between, runs, error = _mean_squares(scores, owners, k)
        size = np.bincount(owners, np.square(scores).sum(axis=1), n_cells) / (n * k)
        shift = (runs - error) / n
        result = pd.DataFrame(
            {
                "icc2": (between - error) / (between + (k - 1) * error + k * shift),
                "icc2k": (between - error) / (between + shift),
                "icc3": (between - error) / (between + (k - 1) * error),
                "icc3k": (between - error) / between,
            }
        )
    faults = {
        FEW_TARGETS: np.full(n_cells, n < 2),
        FEW_RUNS: k < 2,
        FLAT: between <= _NOISE**2 * size,
        NEGATIVE_VARIANCE: between + shift <= _NOISE * between,
    }
    reason = pd.Series(np.select(list(faults.values()), list(faults), ""), dtype="str").replace("", None)
    result.loc[reason.notna() & (reason != NEGATIVE_VARIANCE)] = np.nan
    result.loc[reason.notna(), "icc2k"] = np.nan
    return result.assign(runs=k, reason=reason)


def _mean_squares(
    scores: NDArray[np.float64], owners: NDArray[np.intp], k: NDArray[np.intp]
) -> tuple[NDArray[np.float64], ...]:
    """For each cell: between targets, between runs, and residual."""
    n = scores.shape[1]
    target_means = totals(scores, owners, len(k)) / k[:, None]
    target_effects = target_means - target_means.sum(axis=1, keepdims=True) / n
    within = scores - target_means[owners]
    run_effects = within.sum(axis=1) / n
    residuals = np.square(within - run_effects[:, None]).sum(axis=1)
    return (
        k * np.square(target_effects).sum(axis=1) / (n - 1),
        n * np.bincount(owners, np.square(run_effects), len(k)) / (k - 1),
        np.bincount(owners, residuals, len(k)) / ((n - 1) * (k - 1)),
    )


def intervals(profiles: ArrayLike, cells: ArrayLike, n_cells: int) -> pd.DataFrame:
    """`by_cell` with 95% intervals (McGraw and Wong, 1996): a row for each `cell` and `form`."""
    from scipy.special import fdtri

    found, scores = by_cell(profiles, cells, n_cells), np.asarray(profiles, dtype=float)
    whole = np.isfinite(scores).all(axis=1)
    n, k, single = scores.shape[1], found["runs"].to_numpy(), found["icc2"].to_numpy()
    with np.errstate(all="ignore"):
        between, runs, error = _mean_squares(scores[whole], np.asarray(cells, dtype=np.intp)[whole], k)
        error = np.where(error > _NOISE**2 * between, error, 0)
        tails = np.array([[1 - ALPHA / 2], [ALPHA / 2]])
        f = between / error / fdtri(n - 1, (n - 1) * (k - 1), tails)
        of_runs, of_error = k * single * runs, (n * (1 + (k - 1) * single) - k * single) * error
        df = (of_runs + of_error) ** 2 / (of_runs**2 / (k - 1) + of_error**2 / ((n - 1) * (k - 1)))
        scaled = between / fdtri(n - 1, df, tails)
        absolute = n * (scaled - error) / (k * runs + (k * n - k - n) * error + n * scaled)
        ends = {
            "icc2": absolute,
            "icc2k": absolute * k / (1 + absolute * (k - 1)),
            "icc3": (f - 1) / (f + k - 1),
            "icc3k": 1 - 1 / f,
        }
    frames = []
    for form, bounds in ends.items():
        # With no residual the F ratio is infinite, and the interval closes on 1.
        value = found[form].to_numpy()
        low, high = np.where(np.isclose(value, 1, rtol=0, atol=_NOISE), 1, bounds + 0 * value)
        columns = {"cell": found.index, "form": form, "icc": value, "low": low, "high": high}
        frames.append(pd.DataFrame(columns).assign(reason=found["reason"].where(np.isnan(value))))
    return pd.concat(frames).sort_values("cell", kind="stable", ignore_index=True)
