"""A table's figure: as panels that a page lays out, and as one SVG file."""

from dataclasses import dataclass, replace
from typing import Any

from markupsafe import Markup

from audit.core.report_data.exhibits import Table
from reports.figures.canvas import FONTS, LINE, MUTED, Panel, label, seed_ids, styled, wrapped
from reports.figures.heatmap import Heatmap
from reports.figures.lanes import Lanes
from reports.figures.points import grouped, points
from reports.plain import one_line
from reports.tables import trait_key

MOST_PANELS = 18
# Drawing stops with the panel that passes this many values. A reader of more wants the table.
MOST_VALUES = 900
_GAP, _ABREAST = 20, 3
_SVG = Markup(
    '<svg width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" font-family="{2}" {3}>{4}</svg>'
)


@dataclass(frozen=True)
class Drawing:
    title: str
    legend: Panel | None
    panels: list[Panel]
    # How to read the marks.
    key: str
    # Which rows were left out for want of room, if any.
    omission: str


class Drawings:
    """Draws each table once, for both the page and the file."""

    def __init__(self) -> None:
        self._drawn: dict[int, tuple[Table, Drawing | None]] = {}

    def of(self, table: Table) -> Drawing | None:
        if id(table) not in self._drawn:
            self._drawn[id(table)] = table, draw(table, len(self._drawn))
        return self._drawn[id(table)][1]


def draw(table: Table, number: int = 0) -> Drawing | None:
    """`number` tells this figure's ids from those of the others on its page."""
    if table.figure is None or table.frame.empty:
        return None
    everything = points(table.frame, table.figure)
    figure = replace(table.figure, axis_title=one_line(table.figure.axis_title))
    painter = (Heatmap if figure.kind == "heatmap" else Lanes)(everything, figure)
    panels: list[Panel] = []
    marks = 0
    with styled():
        for title, members in list(grouped(everything, "panel").items())[:MOST_PANELS]:
            seed_ids(f"{number} {len(panels)}")
            panels.append(painter.panel(title, members))
            marks += panels[-1].rows if figure.kind == "heatmap" else 0
            if marks > MOST_VALUES:
                break
        seed_ids(f"{number} legend")
        legend = painter.legend()
    drawn = sum(panel.rows for panel in panels)
    omission = f"The figure has room for {drawn:,} of the table's {len(everything):,} rows."
    key = f"{painter.key} {trait_key(table.frame)}".strip()
    return Drawing(one_line(table.title), legend, panels, key, omission * (drawn < len(everything)))


def inline(panel: Panel, title: str) -> Markup:
    name = ": ".join(filter(None, [title, panel.description]))
    return _svg(panel, Markup('role="img" aria-label="{}"').format(name))


def standalone(drawing: Drawing, remark: str) -> str:
    """The whole figure as a file. It may be seen without its report, so it carries `remark` on its source."""
    column = max(panel.width for panel in drawing.panels) + _GAP
    width = min(len(drawing.panels), _ABREAST) * column - _GAP
    notes = one_line(" ".join([drawing.key, drawing.omission, remark]))
    rows = [
        [_words(drawing.title, width, bold=True)],
        [drawing.legend] if drawing.legend else [],
        *(drawing.panels[at : at + _ABREAST] for at in range(0, len(drawing.panels), _ABREAST)),
        [_words(notes, width, colour=MUTED)],
    ]
    parts, top = (
        [Markup('<title>{}</title><rect width="100%" height="100%" fill="#fff"/>').format(drawing.title)],
        0.0,
    )
    for row in filter(None, rows):
        top += _GAP / 2
        parts += [
            _svg(panel, Markup(f'x="{_GAP + column * at:.0f}" y="{top:.0f}"')) for at, panel in enumerate(row)
        ]
        top += max(panel.height for panel in row)
    whole = Panel(drawing.title, "".join(parts), width + 2 * _GAP, top + _GAP / 2)
    namespaces = Markup('xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"')
    return f"{_svg(whole, namespaces)}\n"


def _words(text: str, width: float, **style: Any) -> Panel:
    lines = wrapped(text, width * 0.92, 12)
    return Panel("", label(lines, 0, 0, **style), width, LINE * len(lines) + 2)


def _svg(panel: Panel, attributes: Markup) -> Markup:
    return _SVG.format(panel.width, panel.height, FONTS, attributes, Markup(panel.marks))
