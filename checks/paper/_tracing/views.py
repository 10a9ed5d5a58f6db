"""The values that a source offers for some figures, once their labels have picked its rows.

A label that the table does not print is either fixed at one level or pooled over. Each such choice,
with one summary of what is pooled, is a view.
"""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.core.wording import listed
from checks.paper._tracing.sources import Source

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

# A table is about one level of a factor only if the factor has few.
_MOST_LEVELS_TO_FIX = 40
_MOST_FACTORS_TO_FIX = 8
_MOST_CHOICES, _MOST_CELLS = 300, 400_000
_Z_95 = 1.96


class Views(NamedTuple):
    """The views that fix the same factors. Arrays are choices of levels by targets."""

    source: Source
    fixed: list[str]
    # By the name of the summary. NaN where the source has nothing.
    values: dict[str, Floats]
    counts: Floats
    # The share of what is pooled that rests on incomplete runs.
    unsure: Floats
    # The share of its answers that are missing.
    gaps: Floats
    # A row of the source that lies behind each value.
    rows: Codes

    def leeway(self, summary: str, choice: int, target: int) -> float:
        """How far another treatment of incomplete runs could move a value."""
        share, count = self.unsure[choice, target], self.counts[choice, target]
        if share in (0, 1) or summary in ("sum", "number"):
            return math.inf if share else 0.0
        if summary == "mean":
            return float(share * self.source.span)
        spread = math.sqrt(share) * self.source.span
        return spread if summary.endswith("SD") else _Z_95 * spread / math.sqrt(count)

    def described(self, summary: str, choice: int, target: int) -> str:
        row, count = self.rows[choice, target], int(self.counts[choice, target])
        factors = {name: self.source.factors[name] for name in self.fixed}
        levels = [
            f"{name} {factor.levels[factor.codes[row]]}" if factor.levels[factor.codes[row]] else f"no {name}"
            for name, factor in factors.items()
        ]
        pooled = "as it stands" if count == 1 and summary == "mean" else f"the {summary} of {count:,} values"
        return pooled + (f", with {listed(levels)}" if levels else "")


def combined(columns: list[Codes], length: int) -> Codes:
    """One code, from 0, for each distinct row of these columns."""
    codes = np.zeros(length, dtype=np.intp)
    for column in columns:
        codes = pd.factorize(codes * (int(column.max(initial=0)) + 1) + column)[0]
    return codes


def views(source: Source, matched: list[str], targets: Codes) -> Iterator[Views]:
    """`targets` has a row for each combination of the `matched` factors' levels that a figure needs."""
    rows, target = _rows_behind(source, matched, targets)
    if not np.isfinite(source.values[rows]).any():
        return
    free = {name: factor.codes[rows] for name, factor in source.factors.items() if name not in matched}
    spans = {name: np.count_nonzero(np.bincount(codes)) for name, codes in free.items()}
    always = [name for name in free if name in source.never_pooled and spans[name] > 1]
    optional = [name for name in free if name not in always and 1 < spans[name] <= _MOST_LEVELS_TO_FIX]
    optional = optional[:_MOST_FACTORS_TO_FIX]
    # Adding up once within the finest groups makes each view cheap.
    group = combined([target, *(free[name] for name in always + optional)], len(rows))
    first = np.zeros(group.max() + 1, dtype=np.intp)
    first[group[::-1]] = np.arange(len(rows))[::-1]
    known, values = np.isfinite(source.values[rows]), np.nan_to_num(source.values[rows])
    unsure = np.zeros(len(rows)) if source.unsure is None else np.where(known, source.unsure[rows], 1)
    gaps = unsure if source.gaps is None else source.gaps[rows]
    terms = [np.bincount(group, weights) for weights in (known, values, values**2, unsure, gaps, None)]
    seen = set()
    for chosen in [(), *combinations(optional, 1), *combinations(optional, 2), tuple(optional)]:
        fixed = [*always, *chosen]
        choice = combined([free[name][first] for name in fixed], len(first))
        shape = (int(choice.max()) + 1, len(targets))
        if (
            choice.tobytes() in seen
            or (chosen and shape[0] > _MOST_CHOICES)
            or shape[0] * shape[1] > _MOST_CELLS
        ):
            continue
        seen.add(choice.tobytes())
        cell = choice * shape[1] + target[first]
        counts, sums, squares, doubts, missing, sizes = (
            np.bincount(cell, term, shape[0] * shape[1]).astype(float).reshape(shape) for term in terms
        )
        behind = np.zeros(shape, dtype=np.intp)
        behind.flat[cell] = rows[first]
        sizes = np.maximum(sizes, 1)
        yield Views(
            source, fixed, _summaries(counts, sums, squares), counts, doubts / sizes, missing / sizes, behind
        )


def _rows_behind(source: Source, matched: list[str], targets: Codes) -> tuple[Codes, Codes]:
    """The rows of the source that some figure needs, and the target of each."""
    # A run with no score is kept, since the paper may have given it one.
    rows = np.flatnonzero(np.isfinite(source.values) | (source.unsure is not None))
    for index, name in enumerate(matched):
        rows = rows[np.isin(source.factors[name].codes[rows], targets[:, index])]
    columns = [
        np.concatenate([targets[:, index], source.factors[name].codes[rows]])
        for index, name in enumerate(matched)
    ]
    # The targets come first and are distinct, so each one's code is its position.
    codes = combined(columns, len(targets) + len(rows))[len(targets) :]
    return rows[codes < len(targets)], codes[codes < len(targets)]


def _summaries(counts: Floats, sums: Floats, squares: Floats) -> dict[str, Floats]:
    with np.errstate(all="ignore"):
        counts = np.where(counts > 0, counts, np.nan)
        mean = sums / counts
        if np.nanmax(counts) == 1:
            return {"mean": mean}
        deviations = np.maximum(squares - sums * mean, 0)
        sample = np.sqrt(deviations / np.where(counts > 1, counts - 1, np.nan))
        population = np.sqrt(deviations / counts)
        return {
            "mean": mean,
            "sum": mean * counts,
            "number": counts,
            "SD": sample,
            "population SD": population,
            "standard error": sample / np.sqrt(counts),
            "population standard error": population / np.sqrt(counts),
            "95% margin of error": _Z_95 * sample / np.sqrt(counts),
        }
