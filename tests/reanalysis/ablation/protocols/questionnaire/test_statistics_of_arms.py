"""Against SciPy, against arithmetic, and against synthetic studies whose truth is known."""

import numpy as np
import pytest
from scipy import stats

from reanalysis.ablation.protocols.questionnaire.effects import (
    Effects,
    OverallEffect,
    context_effects,
    difference_interval,
    difference_p,
)
from reanalysis.ablation.protocols.questionnaire.levels import level_contrast, measures
from reanalysis.ablation.protocols.questionnaire.variability import log_sd_ratio, variance_shares
from tests.support.respondent import IPIP

WEIGHTS = measures(IPIP).to_numpy()


def sizes(random, effect, sd, control=1.0, runs=3, studies=2000):
    sheets = random.normal(0, sd, (studies, runs, 5, 5))
    values = (sheets[:, :, 1:] - control * sheets[:, :, :1] + effect).reshape(studies, runs, -1)
    means = values.mean(axis=1)
    return OverallEffect.of(means, (values - means[:, None]) / np.sqrt(runs * (runs - 1)), runs - 1)


def test_a_traits_effect_has_the_paired_t_interval():
    values = np.array([2.0, 5.0, 3.5, 1.0])
    contrast, expected = Effects(values.reshape(1, 4, 1, 1)).by_trait(), stats.ttest_1samp(values, 0)
    assert np.ravel(contrast.interval()) == pytest.approx(expected.confidence_interval())


def test_a_shift_of_whole_runs_has_welchs_interval():
    first, second = np.array([2.0, 5.0, 3.5, 1.0, 4.5]), np.array([1.0, 2.5, 1.5, 3.0, 1.0])
    grids = (np.tile(each.reshape(1, 5, 1, 1), 60) for each in (first, second))
    contrast, expected = (
        level_contrast(*grids, ("run", "run"), WEIGHTS[:1]),
        stats.ttest_ind(first, second, equal_var=False),
    )
    assert np.ravel(contrast.interval()) == pytest.approx(expected.confidence_interval())


def test_an_item_that_one_arm_refuses_is_no_shift():
    answers = np.tile(np.arange(60) % 4 + 1.0, (1, 3, 1, 1))
    refused = np.where(answers == 4, np.nan, answers)
    assert level_contrast(refused, answers, ("answer", "answer"), WEIGHTS).estimate == pytest.approx(0)


def test_with_one_run_of_each_persona_the_personas_are_the_repetitions():
    random = np.random.default_rng(0)
    first = random.integers(1, 5, (6, 1, 1, 1)) + random.normal(0, 0.1, (6, 1, 1, 60))
    low, high = level_contrast(first + 0.5, first, ("sheet", "answer"), WEIGHTS[:1]).interval()
    assert 0.3 < low[0] < 0.5 < high[0] < 0.7


@pytest.mark.parametrize("mood", [0, 0.5])
def test_level_intervals_cover_when_a_conversations_answers_hang_together(mood):
    random, p = np.random.default_rng(0), []
    for _ in range(200):
        first, second = random.normal(0, 0.8, (2, 1, 5, 1, 60))
        first += np.tile(random.normal(0, mood, (1, 5, 1, 5)), 12)
        p.append(level_contrast(first, second, ("sheet", "answer"), WEIGHTS).p)
    assert np.mean(np.array(p) > 0.05) >= 0.93


@pytest.mark.parametrize(("free", "anchored", "control"), [(2, 1, 1), (0, 0, 3), (6, 3, 1)])
def test_the_overall_effect_is_recovered_even_with_a_noisier_control(free, anchored, control):
    random = np.random.default_rng(0)
    first, second = sizes(random, free, 2.8, control), sizes(random, anchored, 2.4)
    low, high = difference_interval(first, second)
    assert np.mean((low <= free - anchored) & (free - anchored <= high)) >= 0.93
    assert np.mean(first.estimate - second.estimate) == pytest.approx(free - anchored, abs=0.2)
    assert np.mean(first.estimate * np.abs(first.estimate)) == pytest.approx(free**2, abs=1)


def test_effects_in_opposite_directions_do_not_cancel_overall():
    effects = Effects(np.tile([[4.0], [-3.0]], (1, 3, 1, 1)))
    assert (effects.size().estimate, effects.by_trait().estimate[0]) == pytest.approx((12.5**0.5, 0.5))


def test_p_is_the_level_at_which_the_interval_touches_zero():
    first, second = (OverallEffect(*np.array(each)) for each in ([5.0, 1.0, 0.5, 9], [2.0, 1.0, 0.5, 9]))
    assert difference_interval(first, second, difference_p(first, second))[0] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("values", "reason"), [([1.0], "one run"), ([1.0, np.nan], "one run"), ([np.nan], "no usable")]
)
def test_an_interval_that_cannot_be_given_has_a_reason(values, reason):
    effects = Effects(np.reshape(values, (1, -1, 1, 1)))
    assert np.isnan(effects.by_cell().interval()).all() and np.isnan(effects.size().interval()).all()
    assert reason in effects.by_cell().reason[0] and reason in effects.reason


@pytest.mark.parametrize(("refused", "expected"), [(0, 12), (6, 12), (7, np.nan)])
def test_a_missing_answer_is_not_a_change(refused, expected):
    grid = np.tile([[3.0], [4.0]], (1, 1, 1, 60))
    grid[0, 0, 1, np.array(IPIP.traits["N"][:refused], dtype=int) - 1] = np.nan
    assert context_effects(grid, IPIP)[0, 0, 0, 0] == pytest.approx(expected, nan_ok=True)


def test_the_ratio_of_sds_and_the_shares_of_variance_are_recovered():
    random = np.random.default_rng(0)
    quiet, noisy = (random.normal(0, sd, (1, 400, 1, 5)) for sd in (1, 2))
    assert np.exp(log_sd_ratio(noisy, quiet, 0).estimate[0]) == pytest.approx(2, rel=0.08)
    # Variances of 4 between arms, 1 between personas, none between conditions, and 1 between runs.
    scores = (
        np.reshape([-2, 2], (2, 1, 1, 1))
        + np.reshape([-1, 1], (2, 1, 1))
        + random.normal(size=(2, 2, 200, 3))
    )
    assert variance_shares(scores).estimate == pytest.approx(np.array([4, 1, 0, 1]) / 6, abs=0.02)
