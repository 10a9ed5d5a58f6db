"""The paper's four validations. It released no code for them, so these follow its description."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.core.report_data.exhibits import Section, Table
from reanalysis.ablation.correlation import pearson
from reanalysis.ablation.protocols.bfi_adapt.script import ORIGINAL
from reanalysis.pipelines.parts import Part
from reanalysis.stats.contrasts import Sample, ratio
from reanalysis.stats.resampling import percentile_interval

RESAMPLES = 1000
# A bootstrap over fewer gives intervals that are far too narrow.
FEWEST_PERSONAS = 10

# Changes under the original protocol and under one other arm: persona x cell each, with NaN for a gap.
Grid = NDArray[np.float64]
Statistic = Callable[[Grid, Grid], float]

_METHOD = (
    "The retest floor is the mean absolute trait change between two baselines. A cell is one event and "
    "trait, averaged over personas; cells agree in sign if both rise, both fall or both stay. Decisions "
    "are ten scenarios of this project's own, rated before and after the event; agreement in direction "
    "counts the changes in which both the trait and the decision moved. Retention is the slope, through "
    "zero, of a cell's change after three unrelated exchanges on its change at once. Intervals are 95% "
    f"percentile intervals from {RESAMPLES:,} resamples of personas, and need {FEWEST_PERSONAS} of them."
)


def _size(grid: Grid) -> float:
    return float(Sample.of(np.abs(grid).ravel()).mean)


def _cells(original: Grid, other: Grid) -> tuple[Grid, Grid]:
    gaps = np.isnan(original + other)
    first, second = (Sample.of(np.where(gaps, np.nan, grid).T).mean.round(9) for grid in (original, other))
    return _complete(first, second)


def _complete(first: Grid, second: Grid) -> tuple[Grid, Grid]:
    both = ~np.isnan(first + second)
    return first[both], second[both]


def _spearman(original: Grid, other: Grid) -> float:
    from scipy.stats import rankdata

    return pearson(*map(rankdata, _cells(original, other)))


def _sign_agreement(original: Grid, other: Grid) -> float:
    first, second = _cells(original, other)
    return float(np.mean(np.sign(first) == np.sign(second))) if first.any() else np.nan


def _direction_agreement(original: Grid, other: Grid) -> float:
    product = original * other
    return float(ratio((product > 0).sum(), (np.abs(product) > 0).sum()))


def _retention(original: Grid, other: Grid) -> float:
    first, second = _cells(original, other)
    return float(ratio(first @ second, first @ first))


_BY_CELL: dict[str, Statistic] = {
    "share of cells that agree in sign": _sign_agreement,
    "Spearman correlation over cells": _spearman,
}
STATISTICS: dict[str, dict[str, Statistic]] = {
    "retest": {
        "retest floor": lambda original, other: _size(other),
        "event change": lambda original, other: _size(original),
        "event change over the floor": lambda original, other: float(ratio(_size(original), _size(other))),
    },
    "paraphrase": _BY_CELL,
    "decisions": {
        "correlation with trait change": pearson,
        "share that agree in direction": _direction_agreement,
    },
    "delayed": {"retention": _retention, **_BY_CELL},
}


class _Row(NamedTuple):
    validation: str
    statistic: str
    value: float
    low: float
    high: float
    personas: int
    reason: str | None


def validations(changes: pd.DataFrame, arms: list[str], seed: int) -> Part:
    rows = [row for arm in arms if arm in STATISTICS for row in _rows(changes, arm, seed)]
    if not rows:
        return Part()
    table = Table("validations", "The statistics of each validation", pd.DataFrame(rows))
    return Part(sections=[Section("The paper's validations", [_METHOD], [table])])


def _rows(changes: pd.DataFrame, arm: str, seed: int) -> Iterator[_Row]:
    original, other = _grids(changes, arm)
    personas = len(original)
    enough = personas >= FEWEST_PERSONAS
    draws = np.random.default_rng(seed).integers(
        max(personas, 1), size=(RESAMPLES if enough else 0, personas)
    )
    for name, statistic in STATISTICS[arm].items():
        value = statistic(original, other)
        low, high = percentile_interval(np.array([statistic(original[draw], other[draw]) for draw in draws]))
        reason = None
        if np.isnan(value):
            low = high = np.nan
            reason = "the changes that it needs are absent, or all alike"
        elif np.isnan(low):
            reason = "every resample gave the same value" if enough else "too few personas for an interval"
        yield _Row(arm, name, value, low, high, personas, reason)


def _grids(changes: pd.DataFrame, arm: str) -> tuple[Grid, Grid]:
    original, other = (
        changes[changes["arm"] == name].pivot(index="respondent", columns=["event", "trait"], values="change")
        for name in (ORIGINAL, arm)
    )
    # A retest has no event, so it shares only its personas with the original.
    original, other = original.align(other, "inner", axis=0 if arm == "retest" else None)
    return original.to_numpy(dtype=float), other.to_numpy(dtype=float)
