"""A Matplotlib figure laid out in pixels, and the SVG that it becomes. Only drawing imports Matplotlib."""

import io
import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from unicodedata import east_asian_width

from markupsafe import escape

from reports.plain import shortened

INK, MUTED, RULE = "#1d2530", "#586372", "#dde1e6"
FONT_SIZE, LINE = 11, 14
# A panel this wide fits a phone, and three fit a desk.
WIDTH = 350
FONTS = "Arial, Helvetica, 'Liberation Sans', sans-serif"

_NOT_FOR_A_PAGE = re.compile(r"(?s)\A.*?<svg [^>]*>|<style.*?</style>|</svg>\s*\Z|(?<=<g) id=\"[^\"]*\"")


@dataclass(frozen=True)
class Panel:
    description: str
    # The content of an <svg> element of this size.
    marks: str
    width: float
    height: float
    # How many of the table's rows it shows.
    rows: int = 0


class Canvas:
    """Positions are pixels from the top left corner."""

    def __init__(self, width: float, height: float) -> None:
        from matplotlib.figure import Figure

        self.width, self.height = width, height
        self.figure = Figure((width / 72, height / 72), dpi=72, frameon=False)
        self._labels: list[str] = []

    def axes(self, left: float, top: float, width: float, height: float) -> Any:
        box = (left / self.width, 1 - (top + height) / self.height, width / self.width, height / self.height)
        axes = self.figure.add_axes(box)
        # Its ticks would be slow to lay out, and `write` labels them.
        axes.set_axis_off()
        return axes

    def write(self, lines: list[str], x: float, top: float, **style: Any) -> None:
        self._labels.append(label(lines, x, top, **style))

    def svg(self) -> str:
        file = io.StringIO()
        self.figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        return file.getvalue()

    def panel(self, description: str, rows: int = 0) -> Panel:
        marks = _NOT_FOR_A_PAGE.sub("", self.svg())
        marks = re.sub(r"\s*\n\s*", " ", marks) + "".join(self._labels)
        return Panel(description, marks, self.width, self.height, rows)


def label(
    lines: list[str],
    x: float,
    top: float,
    *,
    anchor: str = "start",
    colour: str = INK,
    bold: bool = False,
    upright: bool = False,
) -> str:
    """Text for the browser to lay out. Measuring it would take Matplotlib most of a figure's time."""
    style = f"font-size: {FONT_SIZE}px; text-anchor: {anchor}; fill: {colour}" + "; font-weight: 700" * bold
    texts = []
    for number, line in enumerate(lines):
        y = top + LINE * number + FONT_SIZE
        turn = f' transform="rotate(-90 {x:g} {y:g})"' * upright
        texts.append(f'<text x="{x:g}" y="{y:g}" style="{style}"{turn}>{escape(line)}</text>')
    return "".join(texts)


@contextmanager
def styled() -> Iterator[None]:
    from matplotlib import style

    with style.context(["default", {"hatch.color": "white"}]):
        yield


def seed_ids(name: str) -> None:
    """Within `styled`: makes the ids in the SVG differ between panels, and not between runs."""
    from matplotlib import rcParams

    rcParams["svg.hashsalt"] = name


def width_of(text: str) -> float:
    """A little more than common fonts need."""
    wide = sum(east_asian_width(letter) in "WF" for letter in text)
    capitals = sum(letter.isupper() or letter in "mw%@" for letter in text)
    return 5.8 * len(text) + 5.6 * wide + 2.8 * capitals


def wrapped(text: str, width: float, most_lines: int = 3) -> list[str]:
    letters = max(int(len(text) * width / max(width_of(text), 1)), 1)
    while True:
        lines = textwrap.wrap(text, letters)
        if len(lines) > most_lines:
            text = shortened(text, min(len(text) - 1, letters * most_lines))
        elif letters > 1 and any(width_of(line) > width for line in lines):
            letters -= 1
        else:
            return lines
