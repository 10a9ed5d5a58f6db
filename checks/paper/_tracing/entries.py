"""The figures of a printed table, each with its labels, and what tracing made of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from audit.core.manifest.claims import Claim, PrintedTable, cells_of
from audit.core.papers.marks import Ending
from audit.core.printed import exact, figure_in
from audit.core.report_data.findings import Location

# A figure is called different only where this share of its series agrees, and at least this many figures.
AGREEING_SHARE, FEWEST_AGREEING = 0.75, 3


def rest_agrees(agreeing: int, compared: int) -> bool:
    return agreeing >= max(FEWEST_AGREEING, AGREEING_SHARE * compared)


@dataclass(eq=False)
class Entry:
    """One figure. A cell such as `3.4 ± 0.2` holds two."""

    row: int
    column: int
    part: Literal["value", "spread"]
    printed: str
    # The row's labels and then the column's, one for each label column and each line of the header.
    labels: tuple[str, ...]
    ending: Ending = "not traced"
    # The value that it was compared with, where that came from, and how.
    found: float | None = None
    source: str | None = None
    how: str | None = None
    location: Location | None = None
    is_pooled: bool = False
    rests_on_a_guess: bool = False
    # For a difference: how many figures of the same series agree, out of how many.
    support: tuple[int, int] = (0, 0)
    # Why no difference is concluded, though its labels lead to another value.
    doubt: str | None = None
    # For a difference: an unusual treatment of incomplete runs could explain it.
    may_rest_on_gaps: bool = False

    @cached_property
    def value(self) -> float:
        return float(exact(self.printed))

    @cached_property
    def decimals(self) -> int:
        return -int(exact(self.printed).as_tuple().exponent)

    @property
    def unit(self) -> float:
        """One step of its last digit."""
        return 10.0**-self.decimals

    @property
    def steps_off(self) -> float:
        """How far it is from the value found, in steps of its last digit."""
        return abs((self.found or 0) - self.value) / self.unit

    @property
    def is_traced(self) -> bool:
        return self.ending in ("recomputed", "found in a result file")


@dataclass
class TracedTable:
    claim: PrintedTable
    entries: list[Entry] = field(default_factory=list)

    @classmethod
    def of(cls, claim: PrintedTable) -> "TracedTable":
        table, header = cls(claim), [cells_of(line) for line in claim.header]
        for row, cells in enumerate(map(cells_of, claim.rows)):
            for column in range(claim.label_columns, len(cells)):
                labels = (*cells[: claim.label_columns], *(line[column] for line in header))
                if figure := figure_in(cells[column]):
                    table.entries.append(Entry(row, column, "value", figure.value, labels))
                    if figure.spread:
                        table.entries.append(Entry(row, column, "spread", figure.spread, labels))
        return table

    @property
    def n_traced(self) -> int:
        return sum(entry.is_traced for entry in self.entries)

    @cached_property
    def labels(self) -> list[str]:
        return [
            label
            for label in dict.fromkeys(label for entry in self.entries for label in entry.labels)
            if label
        ]

    def row_name(self, entry: Entry) -> str:
        name = _named(entry.labels[: self.claim.label_columns]) or f"row {entry.row + 1}"
        # A bare number needs its heading: "Persona 33".
        return f"{cells_of(self.claim.header[-1])[0]} {name}".strip() if figure_in(name) else name

    def name(self, entry: Entry) -> str:
        spread = "the spread of " if entry.part == "spread" else ""
        return f"{spread}{self.column_name(entry)} for {self.row_name(entry)}"

    def column_name(self, entry: Entry) -> str:
        return _named(entry.labels[self.claim.label_columns :]) or f"column {entry.column + 1}"


def traced_tables(claims: Iterable[Claim]) -> list[TracedTable]:
    """The printed tables among these claims, with nothing traced yet."""
    tables = [TracedTable.of(claim) for claim in claims if isinstance(claim, PrintedTable)]
    return [table for table in tables if table.entries]


def _named(labels: tuple[str, ...]) -> str:
    return ", ".join(dict.fromkeys(filter(None, labels)))
