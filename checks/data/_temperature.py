"""Conditions that were run once by design."""

import re

import pandas as pd

from audit.core.tables import COLUMNS
from checks.data._scope import cell_sizes

_TEMPERATURE = re.compile(r"(?i)(?:^|[^a-z])temp(?:erature)?$")
_DETERMINISTIC = re.compile(r"(?i)(?<![a-z])(?<!non.)(?:deterministic|greedy)(?![a-z])")


def run_once_at_zero_temperature(runs: pd.DataFrame) -> pd.Series:
    """A study that compares temperatures often runs zero once, since a second run would say the same."""
    found = pd.Series(False, runs.index)
    for name in filter(_TEMPERATURE.search, runs.columns):
        temperature = pd.to_numeric(runs[name], errors="coerce")
        if (temperature > 0).any():
            found |= temperature == 0
    for name in runs.columns.difference(list(COLUMNS["runs"])).intersection(
        runs.select_dtypes("str").columns
    ):
        found |= runs[name].isin(list(filter(_DETERMINISTIC.search, runs[name].dropna().unique())))
    return found & (cell_sizes(runs) == 1)
