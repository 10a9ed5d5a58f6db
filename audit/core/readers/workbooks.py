"""The tables of a workbook: xlsx, xls or ods. Formulas are never evaluated: their saved values are read."""

import io
import re
import zipfile
import zlib
from typing import Any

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
_CHUNK = 2**18
_INVALID = "it is not a valid workbook, or is too large"


def read_workbook(data: bytes, header: bool | None = None, most_rows: int | None = None) -> Content:
    enough = most_rows and most_rows + LOOK_AHEAD
    content = Content("xlsx", header=header)
    for name, values in _sheets(data, enough).items():
        rows: list[Row] = [(line, _texts(cells)) for line, cells in values]
        content.cut |= len(rows) == enough
        if any("".join(cells).strip() for _, cells in rows):
            content.tables.append(find_table(rows, header, name))
    if not content.tables:
        raise Malformed("the file is empty")
    return content


def _texts(cells: list[Any]) -> list[str]:
    return [cell if type(cell) is str else cell_text(cell) for cell in cells]


def _sheets(data: bytes, most_rows: int | None) -> dict[str, list[tuple[int, list[Any]]]]:
    """The parser aborts its process on a sheet that is too large, so it runs here only on a measured one."""
    from python_calamine import CalamineError

    try:
        measured = _measured(data, most_rows) if data.startswith(b"PK") else None
        sheets = parse("xlsx", measured, most_rows) if measured else parse_apart("xlsx", data, most_rows)
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError):
        sheets = None
    if sheets is None:
        raise Malformed(_INVALID)
    return sheets


def _measured(data: bytes, most_rows: int | None) -> bytes | None:
    """An xlsx workbook with only the rows that are wanted. None if the size of a sheet cannot be told."""
    out, cells = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(out, "w") as copy:
        refuse_if_too_large(sum(member.file_size for member in archive.infolist()))
        names = dict.fromkeys(archive.namelist())
        if "xl/workbook.xml" not in names:
            return None
        for name in (name for name in names if name.endswith((".xml", ".rels"))):
            xml = _first_rows(archive, name, most_rows) if _SHEET.fullmatch(name) else archive.read(name)
            if b"sheetData" in xml:
                if (area := _area(xml)) is None:
                    return None
                cells += area
                refuse_if_too_many_cells(cells, limits.MAX_SHEET_CELLS)
            copy.writestr(name, xml)
    return out.getvalue()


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
                    return bytes(xml[:end]) + b"</sheetData></worksheet>"
    return bytes(xml)


def _area(xml: bytes) -> int | None:
    """The cells from A1 to the last row and column that have a value."""
    found = _CELL.findall(xml)
    if len(found) != xml.count(b"</c>") or b":c>" in xml or re.search(rb"</c\s", xml):
        return None
    columns, rows = map(set, zip(*found, strict=True)) if found else ({b"A"}, {b"0"})
    last = max(columns, key=lambda letters: (len(letters), letters))
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
    return width * max(map(int, rows))
