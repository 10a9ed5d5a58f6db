"""What a reader gives: tables of text, or trees."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from audit.core.inputs import limits
from audit.core.inputs.text import decode
from audit.core.manifest.groups import Format
from audit.core.wording import counted

# A line number and the cells that start on it.
Row = tuple[int, list[str]]


class Malformed(Exception):
    """A file is not what its format says. The message is the reason."""


class OverLimit(Malformed):
    """A file is past one of the stated limits."""


class Table(NamedTuple):
    header: tuple[str, ...]
    rows: list[Row]
    # Its last line. Zero where there is no header, and the columns are named `(column 1)` and so on.
    header_line: int
    sheet: str | None = None
    # The question that each column holds, where the file gives it apart from the heading.
    wording: tuple[str, ...] = ()
    # The lines of rows that were left out, and what is wrong with one of them.
    bad_lines: tuple[int, ...] = ()
    fault: str = ""

    def without(self, lines: Sequence[int], fault: str) -> "Table":
        """Records that the rows on these lines could not be read."""
        return self._replace(bad_lines=(*self.bad_lines, *lines), fault=self.fault or fault)

    @property
    def damage(self) -> str | None:
        return f"{counted(len(self.bad_lines), 'row')} left out: {self.fault}" if self.bad_lines else None


@dataclass
class Content:
    """`format`, `delimiter` and `header` are what a group states to read the file in the same way."""

    format: Format
    delimiter: str | None = None
    header: bool | None = None
    tables: list[Table] = field(default_factory=list)
    # One for a JSON or YAML file, and one for each line of JSON Lines or section of text.
    roots: list[Any] = field(default_factory=list)
    # The line of each root, or 0.
    lines: list[int] = field(default_factory=list)
    # Whether `most_rows` left something out.
    cut: bool = False
    # What was damaged and left out, if the rest could be read.
    damage: str | None = None

    @property
    def in_rows(self) -> bool:
        """Whether the roots are the file's rows."""
        return self.format not in ("json", "yaml", "script")


def refuse_if_too_large(size: int) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise OverLimit(f"it unpacks to over the limit of {limits.mebibytes(limits.MAX_UNPACKED_BYTES)}")


def refuse_if_too_many_cells(cells: int, limit: int | None = None) -> None:
    limit = limit or limits.MAX_CELLS
    if cells > limit:
        raise OverLimit(f"its table is over the limit of {limit:,} cells")


def cell_text(value: Any) -> str:
    """A typed value as a table shows it. Spreadsheets keep 15 significant digits."""
    if type(value) is float:
        return f"{value:.15g}" if value == value else ""
    if type(value) in (list, dict):
        return orjson.dumps(value, default=str).decode()
    return "" if value is None else str(value)


def is_utf16(data: bytes) -> bool:
    """Such text cannot be cut at a line feed's byte."""
    return b"\0" in data[:1000]


def text_of(data: bytes) -> str:
    text = decode(data)
    if "\0" in text:
        raise Malformed("it is not text in UTF-8 or Windows-1252, and has no byte order mark")
    return text


def first_lines(data: bytes, count: int | None) -> bytes:
    """At least this many lines, without looking at the rest."""
    if count is None or is_utf16(data):
        return data
    end = 0
    for _ in range(count):
        if not (end := data.find(b"\n", end) + 1):
            return data
    return data[:end]
