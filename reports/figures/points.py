"""A table's rows as the points that its figure names."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import pandas as pd

from audit.core.report_data.exhibits import Figure
from reports.plain import one_line, value_text


class Point(NamedTuple):
    """A number that is missing is NaN, and a part that the figure does not use is empty."""

    panel: str
    label: str
    series: str
    value: float
    low: float
    high: float
    text: str

    @property
    def numbers(self) -> tuple[float, float, float]:
        return self.value, self.low, self.high

    @property
    def defined(self) -> bool:
        return math.isfinite(self.value)

    @property
    def has_interval(self) -> bool:
        return not (math.isnan(self.low) and math.isnan(self.high))


def points(frame: pd.DataFrame, figure: Figure) -> list[Point]:
    names = (_names(frame, column) for column in (figure.panel, figure.label, figure.series))
    numbers = (_numbers(frame, column) for column in (figure.value, figure.low, figure.high))
    return [Point(*fields) for fields in zip(*names, *numbers, _names(frame, figure.text), strict=True)]


def extent(values: Iterable[float]) -> tuple[float, float]:
    """The range of the finite values, widened if they are all but equal."""
    finite = [value for value in values if abs(value) < 1e100]
    low, high = min(finite, default=0.0), max(finite, default=1.0)
    if high - low > 1e-4 * max(abs(low), abs(high), 1e-9):
        return low, high
    margin = abs(high) / 10 if abs(high) > 1e-9 else 1
    return low - margin, high + margin


def grouped(members: Iterable[Point], part: str) -> dict[str, list[Point]]:
    """By `panel`, `label` or `series`, in the table's order."""
    groups = defaultdict(list)
    for point in members:
        groups[getattr(point, part)].append(point)
    return groups


def rounding(members: list[Point]) -> Callable[[float], str]:
    """How to print a figure's values: alike, and to about three digits, which is all there is room for."""
    values = [abs(point.value) for point in members if point.defined]
    whole = all(value % 1 == 0 for value in values)
    places = 2 if whole or max(values) >= 0.1 else 3

    def printed(value: float) -> str:
        if not math.isfinite(value):
            return "undefined"
        if abs(value) >= 1e6:
            return f"{value:.1e}"
        if abs(value) >= 100 or (whole and value % 1 == 0):
            return f"{value:z,.0f}"
        return f"{value:z.{1 if abs(value) >= 10 else places}f}"

    return printed


def _names(frame: pd.DataFrame, column: str | None) -> list[str]:
    if column is None or frame[column].isna().all():
        return [""] * len(frame)
    codes, distinct = pd.factorize(frame[column].astype(object).map(_name, na_action="ignore"))
    names = [*distinct, "(none)"]
    return [names[code] for code in codes]


def _name(value: object) -> str:
    return one_line(value_text(value), 300)


def _numbers(frame: pd.DataFrame, column: str | None) -> list[float]:
    if column is None:
        return [math.nan] * len(frame)
    return list(pd.to_numeric(frame[column], errors="coerce").astype(float))
