"""The effects of conditions: by cell, by trait, and their overall size."""

from typing import NamedTuple

import numpy as np

from audit.core.instruments.instrument import Instrument
from reanalysis.ablation.protocols.questionnaire.grid import (
    LEAST_SUM_VARIANCE,
    NO_SHEETS,
    joint_df,
    over_runs,
    run_errors,
    trait_means,
)
from reanalysis.stats.contrasts import NO_SPREAD, ONE_RUN, Contrast, Floats, ratio
from reanalysis.stats.multiplicity import ALPHA


def context_effects(grid: Floats, instrument: Instrument) -> Floats:
    """Each condition's trait sums less the control's, by (persona, run, condition, trait).

    Only items answered in both count, and are scaled up to the whole trait.
    """
    sizes = [len(items) for items in instrument.traits.values()]
    return trait_means(grid[:, :, 1:] - grid[:, :, :1], instrument) * sizes


class OverallEffect(NamedTuple):
    """The root mean square of true effects. That of the estimates, `observed`, also holds their `noise`.

    `observed` is close to normal with a steady variance, so the interval is made for it and then corrected.
    """

    observed: Floats
    noise: Floats
    se: Floats
    df: Floats | float

    @classmethod
    def of(cls, means: Floats, errors: Floats, df: float, least_variance: float = 0.0) -> "OverallEffect":
        """From effects (..., cell), and errors (..., run, cell) whose products add up to their covariance."""
        cells = means.shape[-1]
        observed = np.sqrt((means**2).mean(axis=-1))
        slopes = np.nan_to_num(ratio(means, cells * observed[..., None]))
        variance = ((errors @ slopes[..., None]) ** 2).sum(axis=(-1, -2))
        se = np.sqrt(np.maximum(variance, least_variance / cells))
        return cls(observed, (errors**2).sum(axis=(-1, -2)) / cells, se, df)

    @property
    def estimate(self) -> Floats:
        """Its square, with its sign, has no bias. So noise alone gives values on both sides of zero."""
        return self._corrected(self.observed)

    def interval(self, alpha: float = ALPHA) -> tuple[Floats, Floats]:
        from scipy.special import stdtrit

        half = stdtrit(self.df, 1 - alpha / 2) * self.se
        low = self._corrected(np.maximum(self.observed - half, 0))
        # Where noise hides an effect, it also hides its direction, along which the error may be larger.
        hidden = np.minimum(1, self.noise / np.maximum(self.observed**2, NO_SPREAD))
        high = self._corrected(np.hypot(self.observed + half * np.sqrt(1 + hidden / 2), self.se))
        return low, np.maximum(high, 0)

    def _corrected(self, observed: Floats) -> Floats:
        square = observed**2 - self.noise
        return np.sign(square) * np.sqrt(np.abs(square))


def difference_interval(
    first: OverallEffect, second: OverallEffect, alpha: float = ALPHA
) -> tuple[Floats, Floats]:
    """Of two independent sizes, by recovering variances from their intervals (Zou and Donner, 2008)."""
    df = joint_df(
        np.stack([first.se, second.se]) ** 2,
        np.stack([np.full_like(each.se, each.df) for each in (first, second)]),
    )
    (low, high), (other_low, other_high) = (each._replace(df=df).interval(alpha) for each in (first, second))
    one, other = first.estimate, second.estimate
    return (
        one - other - np.hypot(one - low, other_high - other),
        one - other + np.hypot(high - one, other - other_low),
    )


def difference_p(first: OverallEffect, second: OverallEffect) -> float:
    """The smallest alpha at which the interval leaves out zero."""
    alphas = np.geomspace(1e-12, 1, 4000)
    low, high = difference_interval(first, second, alphas)  # type: ignore[arg-type]
    return float(alphas[(low > 0) | (high < 0)].min(initial=1)) if np.isfinite(low).all() else np.nan


class Effects:
    """One arm's context effects, or the difference between two arms', averaged over personas.

    A run's effects share a control and a baseline, so errors are taken from whole runs, within each persona.
    """

    def __init__(self, values: Floats) -> None:
        if values.shape[1] == 1:
            values = np.swapaxes(values, 0, 1)  # With one run of each persona, they are the repetitions.
        self.shape = values.shape[2:]
        values = values.reshape(*values.shape[:2], -1)
        mean, _, n = over_runs(values)
        self._most = n.max(axis=0)
        used = n >= np.clip(self._most, 1, 2)
        weights = np.nan_to_num(ratio(used, used.sum(axis=0)))
        self._means = (weights * np.nan_to_num(mean)).sum(axis=0)
        self._errors = (run_errors(values) * weights[:, None]).reshape(-1, values.shape[2])
        self._df, self._runs = (used * (n - 1)).sum(axis=0), (used * n).sum(axis=0)

    def by_cell(self) -> Contrast:
        """For each condition, and within it each trait."""
        return self._averages(np.eye(len(self._means)))

    def by_trait(self) -> Contrast:
        return self._averages(np.tile(np.eye(self.shape[1]), self.shape[0]))

    @property
    def reason(self) -> str | None:
        """Why there is no overall size, if there is none."""
        return [NO_SHEETS, ONE_RUN, None][min(int(self._most.max()), 2)]

    def size(self) -> OverallEffect:
        used = self._most >= 2
        if not used.any():
            return OverallEffect(*np.full(4, np.nan))
        df, least = np.median(self._df[used]), LEAST_SUM_VARIANCE / self._runs.max()
        return OverallEffect.of(self._means[used], self._errors[:, used], float(df), least)

    def sheet_sd(self) -> float:
        """Of one sheet's trait sum. An effect is the difference of two sheets."""
        used = self._most >= 2
        variances = ((self._errors**2).sum(axis=0) * self._runs)[used] / 2
        return float(np.sqrt(max(variances.mean(), LEAST_SUM_VARIANCE))) if used.any() else np.nan

    def mean_absolute(self) -> float:
        """The size of the mean effects, noise included."""
        return float(ratio(np.abs(self._means).sum(), (self._most > 0).sum()))

    def _averages(self, chosen: Floats) -> Contrast:
        most = (chosen * self._most).max(axis=1)
        used = chosen * (self._most >= np.clip(most, 1, 2)[:, None])
        weights = ratio(used, used.sum(axis=1, keepdims=True))
        least = LEAST_SUM_VARIANCE * ratio(1 + (weights**2).sum(axis=1), weights @ self._runs)
        se = np.sqrt(np.maximum(((self._errors @ weights.T) ** 2).sum(axis=0), least))
        reason = np.where(most >= 2, np.array(None), np.where(most == 1, ONE_RUN, NO_SHEETS))
        se, df = (np.where(most >= 2, each, np.nan) for each in (se, weights @ self._df))
        return Contrast(weights @ self._means, se, df, reason)
