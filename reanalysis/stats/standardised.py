"""Effects in standard deviations."""

from typing import NamedTuple

import numpy as np

from reanalysis.stats.contrasts import NO_SPREAD, Contrast, Floats, Sample, ratio

# On 10 degrees of freedom an SD is known to within a factor of 0.70 to 1.75; on 2, of 0.52 to 6.3.
FEWEST_DF = 10
# A sum moves in steps of one point, so a smaller SD mostly measures how often an answer is rounded otherwise.
SMALLEST_SD = 0.5


class Spread(NamedTuple):
    sd: Floats
    df: Floats

    @classmethod
    def pooled(cls, cells: Sample) -> "Spread":
        """The SD within the cells, which lie along the last axis."""
        df = np.maximum(cells.n - 1, 0)
        return cls(np.sqrt(ratio(np.nansum(df * cells.variance, axis=-1), df.sum(axis=-1))), df.sum(axis=-1))

    def objection(self, strict: bool) -> np.ndarray:
        """Why nothing can be divided by each SD, or None. Unless `strict`, any SD above zero will do."""
        faults = {
            "one run gives no SD to standardise on": self.df < 1,
            "an SD of zero cannot standardise": self.sd < NO_SPREAD,
            f"the SD rests on fewer than {FEWEST_DF} degrees of freedom": strict & (self.df < FEWEST_DF),
            f"an SD under {SMALLEST_SD} points is too small to standardise on": strict
            & (self.sd < SMALLEST_SD),
        }
        return np.select(list(faults.values()), list(faults), default=np.array(None))


def standardise(contrast: Contrast, spread: Spread, strict: bool) -> Contrast:
    """A contrast over an SD. Its error includes the SD's own, by the delta method (Hedges, 1981)."""
    objection = spread.objection(strict)
    sd = np.where(objection.astype(bool), np.nan, spread.sd)
    d = contrast.estimate / sd
    se = np.sqrt((contrast.se / sd) ** 2 + ratio(d**2, 2 * spread.df))
    return Contrast(d, se, contrast.df, np.where(contrast.reason.astype(bool), contrast.reason, objection))


def hedges_g(first: Floats, second: Floats) -> float:
    """Cohen's d, less its bias in small samples (Hedges, 1981)."""
    first, second = np.asarray(first), np.asarray(second)
    df = len(first) + len(second) - 2
    sd = np.sqrt(ratio(len(first) * first.var() + len(second) * second.var(), df))
    return float(ratio(first.mean() - second.mean(), sd) * (1 - 3 / (4 * df - 1)))
