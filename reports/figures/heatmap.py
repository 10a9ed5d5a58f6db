"""Heatmaps. Each cell prints its value, so colour is only a guide, and needs no scale."""

import math
from collections import Counter

import numpy as np

from audit.core.report_data.exhibits import Figure
from reports.figures.canvas import INK, LINE, MUTED, WIDTH, Canvas, Panel, width_of, wrapped
from reports.figures.points import Point, extent, grouped, rounding
from reports.plain import sentence, value_text

MOST_ROWS, MOST_COLUMNS = 40, 25
_WIDEST_LABEL, _WIDEST_HEADING = 150, 110
# Light enough at both ends for dark text.
_BELOW, _PALE, _ABOVE = "#e6863e", "#f6f7f9", "#6aa3d8"


class Heatmap:
    def __init__(self, points: list[Point], figure: Figure) -> None:
        self._figure, self._printed = figure, rounding(points)
        low, high = extent(point.value for point in points)
        self._centre = low if figure.reference is None else figure.reference
        self._reach = max(abs(high - self._centre), abs(low - self._centre))
        self._rows, self._columns = list(grouped(points, "label")), list(grouped(points, "series"))
        self._has_gaps = not all(point.defined or point.text for point in points)
        self._has_intervals = figure.reference is not None and any(point.has_interval for point in points)
        self._widest_value = max(map(width_of, {self._text(point) for point in points}))

    @property
    def key(self) -> str:
        centre = value_text(self._centre)
        parts = [sentence(self._figure.axis_title)]
        if not self._figure.text:
            plain = self._figure.reference is None
            parts.append("Darker is higher." if plain else f"Blue is above {centre}, and orange below.")
        if self._has_intervals:
            parts.append(f"A star marks a value whose interval excludes {centre}; the others may be chance.")
        return " ".join(parts + ["n/a: undefined."] * self._has_gaps)

    def legend(self) -> None:
        return None

    def panel(self, title: str, points: list[Point]) -> Panel:
        from matplotlib.colors import LinearSegmentedColormap

        present = grouped(points, "series")
        columns = [name for name in self._columns if name in present][:MOST_COLUMNS]
        rows = [(wrapped(name, _WIDEST_LABEL, 2), cells) for name, cells in self._grid(points, columns)]
        left = max(width_of(line) for name, _ in rows for line in name or [""]) + 8
        words = max((width_of(word) for name in columns for word in name.split()), default=0)
        width = max(self._widest_value + 8, 28, min((WIDTH - left) // len(columns), _WIDEST_HEADING))
        upright = words > width - 3
        headings = [
            wrapped(name, _WIDEST_HEADING if upright else width - 3, 2 if upright else 4) for name in columns
        ]
        lines = [line for heading in headings for line in heading]
        heading = wrapped(title, WIDTH * 0.9, 2)
        top = (
            LINE * len(heading)
            + 8
            + (max(map(width_of, lines)) if upright else LINE * max(map(len, headings)))
        )
        height = max(22, LINE * max(len(name) for name, _ in rows) + 2)
        canvas = Canvas(max(left + width * len(columns), WIDTH), top + height * len(rows) + 2)
        canvas.write(heading, 0, 0, bold=True)
        for at, name in enumerate(headings):
            middle = left + width * (at + 0.5)
            for number, line in enumerate(name if upright else ()):
                x = middle + LINE * (number - len(name) / 2) + 10
                canvas.write([line], x, top - 15, upright=True)
            if not upright:
                canvas.write(name, middle, top - 3 - LINE * len(name), anchor="middle")
        depths = np.full((len(rows), len(columns)), np.nan)
        for row, (name, cells) in enumerate(rows):
            canvas.write(name, 0, top + height * row + (height - LINE * len(name)) / 2)
            for column, point in cells.items():
                depths[row, column] = self._depth(point)
                x, y = left + width * (column + 0.5), top + height * row + (height - LINE) / 2
                faint = self._has_intervals and not self._is_clear(point)
                canvas.write([self._text(point)], x, y, anchor="middle", colour=MUTED if faint else INK)
        axes = canvas.axes(left, top, width * len(columns), height * len(rows))
        colours = LinearSegmentedColormap.from_list("signed", [_BELOW, _PALE, _ABOVE])
        axes.pcolor(depths, cmap=colours, vmin=-1, vmax=1, edgecolors="white", linewidth=1, clip_on=False)
        axes.set(ylim=(len(rows), 0))
        return canvas.panel(title, sum(len(cells) for _, cells in rows))

    def _grid(self, points: list[Point], columns: list[str]) -> list[tuple[str, dict[int, Point]]]:
        """In the whole table's order. A second value for one cell starts another row, so none is hidden."""
        by_label = grouped((point for point in points if point.series in columns), "label")
        rows: dict[tuple[str, int], dict[int, Point]] = {}
        for name in self._rows:
            seen: Counter[str] = Counter()
            for point in by_label.get(name, ()):
                rows.setdefault((name, seen[point.series]), {})[columns.index(point.series)] = point
                seen[point.series] += 1
        return [(name, cells) for (name, _), cells in rows.items()][:MOST_ROWS]

    def _is_clear(self, point: Point) -> bool:
        return self._has_intervals and (point.low > self._centre or point.high < self._centre)

    def _depth(self, point: Point) -> float:
        """From -1 to 1. What may be chance is paler."""
        depth = min(max((point.value - self._centre) / self._reach, -1), 1) if point.defined else 0
        return depth * (0.4 if self._has_intervals and not self._is_clear(point) else 1)

    def _text(self, point: Point) -> str:
        if point.text or not math.isfinite(point.value):
            return point.text or "n/a"
        return self._printed(point.value) + "*" * self._is_clear(point)
