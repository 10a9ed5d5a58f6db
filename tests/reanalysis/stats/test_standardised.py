import numpy as np
import pytest

from reanalysis.stats.contrasts import Sample, welch
from reanalysis.stats.standardised import Spread, hedges_g, standardise


def test_an_effect_on_the_pooled_sd_is_pingouins_cohens_d():
    import pingouin

    scores = np.random.default_rng(0).normal([[40], [36]], 2, (2, 8))
    found = standardise(welch(*map(Sample.of, scores)), Spread.pooled(Sample.of(scores)), strict=True)
    assert found.estimate == pytest.approx(pingouin.compute_effsize(*scores, eftype="cohen"))
    # Hedges and Olkin's large-sample variance, with the SD's 14 degrees of freedom.
    assert found.se**2 == pytest.approx(2 / 8 + found.estimate**2 / 28)


@pytest.mark.parametrize(
    ("sd", "df", "lax", "strict"),
    [
        (np.nan, 0, "one run", "one run"),
        (1e-14, 20, "zero", "zero"),
        (2, 2, None, "10 degrees"),
        (0.3, 20, None, "too small"),
    ],
)
def test_an_sd_that_cannot_bear_it_standardises_nothing(sd, df, lax, strict):
    contrast = welch(Sample.of([40, 42, 44]), Sample.of([30, 31, 32]))
    for is_strict, reason in ((False, lax), (True, strict)):
        found = standardise(contrast, Spread(np.array(sd), np.array(df)), is_strict)
        if reason:
            assert np.isnan(found.estimate) and reason in found.reason.item()
        else:
            assert found.estimate == pytest.approx(11 / sd)


def test_hedges_g_is_pingouins():
    import pingouin

    first, second = [3.0, 5, 4, 9], [1.0, 2, 2.5]
    assert hedges_g(first, second) == pytest.approx(pingouin.compute_effsize(first, second, eftype="hedges"))
