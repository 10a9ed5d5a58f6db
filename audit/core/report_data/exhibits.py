"""Tables and figures, described as data so that `reports` can draw them without computing."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Figure:
    """A drawing of its table. The optional text fields name the table's columns.

    bars, dots: `value` for each `label`; dots may have many rows for one label, and `low` and `high`.
    heatmap: `value` for each `label` (rows) and `series` (columns).
    """

    kind: Literal["bars", "dots", "heatmap"]
    value: str
    label: str
    axis_title: str
    series: str | None = None
    low: str | None = None
    high: str | None = None
    panel: str | None = None
    # A threshold or a null value, drawn as a line, or as the centre of a heatmap's scale.
    reference: float | None = None
    # Words for a heatmap to print in its cells, in place of the numbers.
    text: str | None = None


@dataclass(frozen=True)
class Table:
    """Saved whole as `tables/NAME.csv`. A null shows as "undefined", and a `reason` column says why."""

    name: str
    title: str
    frame: pd.DataFrame
    note: str = ""
    figure: Figure | None = None
    # False for a table that is worth saving and too detailed for the page.
    shown: bool = True
    # A review shows it unfolded, as the picture of the results.
    leading: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    # It bears on whether the questionnaire measured anything.
    about_measurement: bool = False
