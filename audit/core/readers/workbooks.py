"""The tables of a workbook: xlsx, xls or ods. Formulas are never evaluated: their saved values are read."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter

from audit.core.inputs import limits
from audit.core.readers.content import (
    Content,
    Malformed,
    Row,
    cell_text,
    refuse_if_too_large,
    refuse_if_too_many_cells,
)
from audit.core.readers.headers import LOOK_AHEAD, find_table
from audit.core.readers.isolated import parse, parse_apart

_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
# The start of a cell that has a value, as spreadsheet programs write it.
_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"(?: (?:[st]|[cv]m)="\w*+")*+>')
_ROW_END = re.compile(rb"</row>")
_CUT_SHORT = b"</sheetData></worksheet><!-- cut short -->"
_CHUNK = 2**18
_INVALID = "it is not a valid workbook, or is too large"

Sheets = dict[str, list[Row]]


@dataclass
class _Kept:
    """The workbooks that were parsed to their end, by their bytes."""

    sheets: dict[bytes, Sheets] = field(default_factory=dict)
    room: int = 10_000_000  # Cells.

    def add(self, data: bytes, sheets: Sheets) -> None:
        size = sum(len(cells) for rows in sheets.values() for _, cells in rows) + len(data) // 8
        if size <= self.room:
            self.sheets[data], self.room = sheets, self.room - size


_kept: ContextVar[_Kept] = ContextVar("workbooks")


@contextmanager
def parsing_workbooks_once() -> Iterator[None]:
    """A workbook is slow to parse, and is asked for as a sample, on trial, and to be loaded."""
    token = _kept.set(_Kept())
    try:
        yield
    finally:
        _kept.reset(token)


def read_workbook(data: bytes, header: bool | None = None, most_rows: int | None = None) -> Content:
    enough = most_rows and most_rows + LOOK_AHEAD
    content = Content("xlsx", header=header)
    for name, rows in _sheets(data, enough).items():
        content.cut |= len(rows) == enough
        if any("".join(cells).strip() for _, cells in rows):
            content.tables.append(find_table(rows, header, name))
    if not content.tables:
        raise Malformed("the file is empty")
    return content


def _sheets(data: bytes, most_rows: int | None) -> Sheets:
    kept = _kept.get(_Kept())
    sheets = kept.sheets.get(data)
    if sheets is None or _is_cut(sheets, most_rows):
        sheets, is_whole = _parsed(data, most_rows)
        if is_whole:
            kept.add(data, sheets)
    return sheets


def _is_cut(sheets: Sheets, most_rows: int | None) -> bool:
    return most_rows is not None and any(len(rows) >= most_rows for rows in sheets.values())


def _parsed(data: bytes, most_rows: int | None) -> tuple[Sheets, bool]:
    """The sheets, and whether they are whole.

    The parser aborts its process on a sheet that is too large, so it runs here only on a measured one.
    """
    from python_calamine import CalamineError

    try:
        measured, is_whole = _measured(data, most_rows) if data.startswith(b"PK") else (None, True)
        values = parse("xlsx", measured, most_rows) if measured else parse_apart("xlsx", data, most_rows)
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError):
        values = None
    if values is None:
        raise Malformed(_INVALID)
    # Equal cells share one text, which also saves most of the memory.
    text = lru_cache(None, typed=True)(cell_text)
    sheets = {name: [(line, [*map(text, cells)]) for line, cells in rows] for name, rows in values.items()}
    return sheets, is_whole and not _is_cut(sheets, most_rows)


def _measured(data: bytes, most_rows: int | None) -> tuple[bytes | None, bool]:
    """An xlsx workbook with only the rows that are wanted, and whether those are all of them.

    None if the size of a sheet cannot be told.
    """
    out, cells, is_whole = io.BytesIO(), 0, True
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(out, "w") as copy:
        refuse_if_too_large(sum(member.file_size for member in archive.infolist()))
        names = dict.fromkeys(archive.namelist())
        if "xl/workbook.xml" not in names:
            return None, True
        for name in (name for name in names if name.endswith((".xml", ".rels"))):
            xml = _first_rows(archive, name, most_rows) if _SHEET.fullmatch(name) else archive.read(name)
            if b"sheetData" in xml:
                if (area := _area(xml)) is None:
                    return None, True
                cells += area
                refuse_if_too_many_cells(cells, limits.MAX_SHEET_CELLS)
            is_whole &= not xml.endswith(_CUT_SHORT)
            copy.writestr(name, xml)
    return out.getvalue(), is_whole


def _first_rows(archive: zipfile.ZipFile, name: str, most_rows: int | None) -> bytes:
    """Rows with no value do not count."""
    if most_rows is None:
        return archive.read(name)
    xml, start, filled = bytearray(), 0, 0
    with archive.open(name) as member:
        while chunk := member.read(_CHUNK):
            searched = max(start, len(xml) - len(_ROW_END.pattern))
            xml += chunk
            for end in [found.end() for found in _ROW_END.finditer(xml, searched)]:
                filled += xml.find(b"</c>", start, end) >= 0
                start = end
                if filled > 2 * most_rows:
                    return bytes(xml[:end]) + _CUT_SHORT
    return bytes(xml)


def _area(xml: bytes) -> int | None:
    """The cells from A1 to the last row and column that have a value."""
    found = _CELL.findall(xml)
    if len(found) != xml.count(b"</c>") or b":c>" in xml or re.search(rb"</c\s", xml):
        return None
    columns, rows = (set(map(itemgetter(part), found or [(b"A", b"0")])) for part in (0, 1))
    last = max(columns, key=lambda letters: (len(letters), letters))
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
    return width * max(map(int, rows))
