"""Bars and dots: a row for each label, and in it a lane for each value or crowd of values."""

import math
from collections import Counter
from typing import Any, NamedTuple

from audit.core.report_data.exhibits import Figure
from reports.figures.canvas import INK, LINE, MUTED, RULE, WIDTH, Canvas, Panel, width_of, wrapped
from reports.figures.points import Point, extent, grouped, rounding
from reports.plain import value_text

MOST_LANES = 60
_WIDEST_LABEL = 140
# Dots that would coincide are set off by these pixels; any beyond them would add no ink.
_SWARM = (0, -3, 3, -6, 6)

Lane = list[Point]


class Style(NamedTuple):
    """A series differs from the others by more than its colour."""

    colour: str
    marker: str
    hatch: str | None


STYLES = (
    Style("#2563a0", "o", None),
    Style("#c25a12", "s", "////"),
    Style("#1f7a5c", "^", "...."),
    Style("#9a4a8c", "D", "xxxx"),
    Style("#4a5360", "v", "||||"),
    Style("#8a6d00", "P", "\\\\\\\\"),
    Style("#b3364a", "X", "----"),
    Style("#167c95", "*", "++++"),
)


class _Row(NamedTuple):
    name: list[str]
    lanes: list[Lane]

    @property
    def height(self) -> float:
        return max(LINE * len(self.name), sum(map(_height, self.lanes))) + 6


class Lanes:
    def __init__(self, points: list[Point], figure: Figure) -> None:
        self._figure, self._bars = figure, figure.kind == "bars"
        self._printed = rounding(points)
        series = list(grouped(points, "series"))
        # With more series than there are styles, a series is named in the label.
        self._in_label = len(series) > len(STYLES)
        self._styles = {name: STYLES[0 if self._in_label else at] for at, name in enumerate(series)}
        self._left = min(max(map(width_of, {self._name(point) for point in points})), _WIDEST_LABEL) + 12
        numbers = [number for point in points if point.defined for number in point.numbers]
        anchors = [0.0] * self._bars + ([] if figure.reference is None else [figure.reference])
        low, high = extent([*numbers, *anchors])
        if self._bars and min(numbers, default=0) >= 0:
            # Bars that are all 0 would otherwise suggest that an SD or a count can be negative.
            low = max(low, 0)
        margin = (high - low) * 0.05
        self._low, self._high = low - (0 if self._bars and low == 0 else margin), high + margin
        self._whole = all(number % 1 == 0 for number in numbers if math.isfinite(number))
        self._has_intervals = any(point.has_interval for point in points)

    @property
    def key(self) -> str:
        reference = self._figure.reference
        dashed = [] if reference is None else [f"The dashed line is at {value_text(reference)}."]
        return " ".join(["Lines show intervals."] * self._has_intervals + dashed)

    def legend(self) -> Panel | None:
        named = {name: style for name, style in self._styles.items() if name and not self._in_label}
        if not named:
            return None
        canvas = Canvas(WIDTH, LINE * len(named) + 4)
        axes = canvas.axes(0, 0, 20, canvas.height)
        axes.set(xlim=(0, 20), ylim=(canvas.height, 0))
        for at, (name, style) in enumerate(named.items()):
            self._mark(axes, style, [(16 if self._bars else 8, LINE * at + 7)])
            canvas.write(wrapped(name, WIDTH - 24, 1), 22, LINE * at)
        return canvas.panel("Legend")

    def panel(self, title: str, points: list[Point]) -> Panel:
        rows, heading = self._rows(points), wrapped(title, WIDTH * 0.9, 2)
        caption = wrapped(self._figure.axis_title, WIDTH - 10)
        top, height = LINE * len(heading) + 4, sum(row.height for row in rows)
        canvas = Canvas(WIDTH, top + height + 22 + LINE * len(caption))
        canvas.write(heading, 0, 0, bold=True)
        canvas.write(caption, WIDTH / 2, top + height + 18, anchor="middle", colour=MUTED)
        placed: list[tuple[Lane, float]] = []
        edges = [0.0]
        for row in rows:
            canvas.write(row.name, 0, top + edges[-1] + (row.height - LINE * len(row.name)) / 2)
            y = edges[-1] + (row.height - sum(map(_height, row.lanes))) / 2
            for lane in row.lanes:
                placed.append((lane, y + _height(lane) / 2))
                y += _height(lane)
            edges.append(edges[-1] + row.height)
        right = max(width_of(line) for lane, _ in placed for line in self._note(lane)) + 10
        self._plot(self._axes(canvas, top, WIDTH - self._left - max(right, 42), edges), placed)
        for lane, y in placed:
            canvas.write(self._note(lane), WIDTH - 2, top + y - _height(lane) / 2, anchor="end", colour=MUTED)
        return canvas.panel(title, sum(len(lane) for lane, _ in placed))

    def _name(self, point: Point) -> str:
        return f"{point.label} · {point.series}" if self._in_label else point.label

    def _rows(self, points: list[Point]) -> list[_Row]:
        rows: list[_Row] = []
        room, order = MOST_LANES, {name: at for at, name in enumerate(self._styles)}
        for name, members in grouped((p._replace(label=self._name(p)) for p in points), "label").items():
            by_series = sorted(grouped(members, "series").items(), key=lambda pair: order[pair[0]])
            lanes = [lane for _, crowd in by_series for lane in self._lanes(crowd)]
            if rows and len(lanes) > room:
                break
            rows.append(_Row(wrapped(name, _WIDEST_LABEL), lanes[:room]))
            room -= len(lanes)
        return rows

    def _lanes(self, points: list[Point]) -> list[Lane]:
        """Bare dots can share a lane. A bar or an interval needs its own."""
        apart = self._bars or any(point.has_interval for point in points)
        return [[point] for point in points] if apart else [points]

    def _note(self, lane: Lane) -> list[str]:
        if len(lane) == 1:
            return [self._printed(lane[0].value)]
        missing = sum(not point.defined for point in lane)
        return [f"n={len(lane) - missing:,}", *[f"{missing:,} undef."] * bool(missing)]

    def _axes(self, canvas: Canvas, top: float, width: float, edges: list[float]) -> Any:
        from matplotlib.ticker import MaxNLocator

        axes = canvas.axes(self._left, top, width, edges[-1])
        ticks = MaxNLocator(4, steps=[1, 2, 5, 10], integer=self._whole).tick_values(self._low, self._high)
        ticks = [float(f"{tick:.12g}") for tick in ticks if self._low <= tick <= self._high]
        ticks = ticks[:: 2 if sum(width_of(value_text(tick)) + 6 for tick in ticks) > 150 else 1]
        axes.set(xlim=(self._low, self._high), ylim=(edges[-1], 0))
        for tick in ticks:
            x = self._left + width * (tick - self._low) / (self._high - self._low)
            canvas.write([value_text(tick)], x, top + edges[-1], anchor="middle", colour=MUTED)
        axes.vlines(ticks, 0, edges[-1], color=RULE, linewidth=0.8, zorder=0)
        axes.hlines(edges, self._low, self._high, color=RULE, linewidth=0.6, zorder=0)
        if self._figure.reference is not None:
            axes.axvline(self._figure.reference, color=INK, linewidth=0.9, dashes=(3, 3), zorder=1.5)
        return axes

    def _plot(self, axes: Any, placed: list[tuple[Lane, float]]) -> None:
        for style in dict.fromkeys(self._styles.values()):
            own = [(lane, y) for lane, y in placed if self._styles[lane[0].series] == style]
            singles = [(lane[0], y) for lane, y in own if len(lane) == 1 and lane[0].defined]
            self._mark(axes, style, [(self._within(point.value), y) for point, y in singles])
            crowds = [spot for lane, y in own if len(lane) > 1 for spot in self._swarm(lane, y)]
            self._mark(axes, style, crowds, alpha=0.45)
            spans = [
                (y, *(self._within(point.value if math.isnan(end) else end) for end in point.numbers[1:]))
                for point, y in singles
                if point.has_interval
            ]
            if spans:
                axes.hlines(*zip(*spans, strict=True), color=INK if self._bars else style.colour, zorder=3)

    def _mark(self, axes: Any, style: Style, spots: list[tuple[float, float]], alpha: float = 1) -> None:
        if not spots:
            return
        xs, ys = zip(*spots, strict=True)
        if self._bars:
            axes.barh(ys, xs, 10, color=style.colour, hatch=style.hatch, linewidth=0)
        else:
            axes.plot(xs, ys, style.marker, color=style.colour, markersize=5, alpha=alpha, clip_on=False)

    def _swarm(self, lane: Lane, y: float) -> list[tuple[float, float]]:
        taken: Counter[tuple[int, bool]] = Counter()
        spots, reference = [], self._figure.reference
        for value in sorted(self._within(point.value) for point in lane if point.defined):
            # A dot never stands in for one on the other side of the reference.
            share = (value - self._low) / (self._high - self._low)
            spot = round(share * 50), reference is not None and value < reference
            if taken[spot] < len(_SWARM):
                spots.append((value, y + _SWARM[taken[spot]]))
            taken[spot] += 1
        return spots

    def _within(self, value: float) -> float:
        return min(max(value, self._low), self._high)


def _height(lane: Lane) -> float:
    return LINE if len(lane) == 1 else 2 * LINE
