"""Tables in text, with a character between the cells."""

import csv
import io
import itertools
import re
from collections import Counter
from typing import Any, NamedTuple

from audit.core.inputs import limits
from audit.core.readers.content import Content, Malformed, Row, Table, is_utf16, text_of
from audit.core.readers.headers import LOOK_AHEAD, find_table

_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r"sep=(.)\r?\n")
# The first line that R's write.table gives by default.
_QUOTED_NAMES = re.compile(r'"[^"\n]*+"(?: "[^"\n]*+")++[\r\n]')
_SPACED_CELL = re.compile(r'"((?:\\"|""|[^"])*+)"(?!\S)|(\S+)|(\n)')
# A log's lines may end in prose, which would make a column of each word.
_MOST_WORDS = 40
_MOST_BAD_QUOTES = 200
_LINES_IN_A_ROW = 200

csv.field_size_limit(limits.MAX_FILE_BYTES)


class Cut(NamedTuple):
    rows: list[Row]
    # The lines on which a quoted cell starts that is not closed properly.
    open_quotes: list[int]


def read_delimited(
    data: bytes, delimiter: str | None = None, header: bool | None = None, most_rows: int | None = None
) -> Content:
    start = data if most_rows is None else first_rows(data, most_rows + LOOK_AHEAD)
    table = delimited_table(start, delimiter, header)
    if not table.header_line and table.rows[0][0] == 1:
        header = False
    return Content("table", delimiter, header, [table], cut=len(start) < len(data), damage=table.damage)


def delimited_table(data: bytes, delimiter: str | None = None, header: bool | None = None) -> Table:
    text = text_of(data)
    rows, open_quotes = cut_into_cells(text, delimiter or delimiter_of(text))
    if not open_quotes:
        return find_table(rows, header)
    reason = f"a quotation mark from line {open_quotes[0]} on is not closed properly"
    if len(open_quotes) >= min(len(rows) - 1, _MOST_BAD_QUOTES):
        raise Malformed(reason)
    return find_table(rows, header).without(open_quotes, reason)


def first_rows(data: bytes, count: int) -> bytes:
    """A line ends a row only where every quotation mark before it is closed."""
    if is_utf16(data):
        return data
    end = quotes = 0
    for _ in range(count * _LINES_IN_A_ROW):
        start, end = end, data.find(b"\n", end) + 1 or len(data)
        quotes += data.count(b'"', start, end)
        count -= quotes % 2 == 0
        if not count or end == len(data):
            break
    return data[:end]


def delimiter_of(text: str) -> str:
    """The delimiter that cuts the most of the first rows into the same number of cells."""
    if hint := _EXCEL_HINT.match(text):
        return hint[1]
    if _QUOTED_NAMES.match(text):
        return " "

    def regularity(delimiter: str) -> int:
        rows = itertools.islice(csv.reader(io.StringIO(start, newline=""), delimiter=delimiter), LOOK_AHEAD)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    start = text[: 2**18]
    present = [delimiter for delimiter in _DELIMITERS if delimiter in start]
    return max(present, key=regularity, default=",") if len(present) != 1 else present[0]


def is_quoted_properly(data: bytes, delimiter: str) -> bool:
    """Whether each quoted cell starts and ends at a delimiter or a line's end."""
    ends = re.escape(delimiter.encode()) + rb"\r\n"
    quoted = rb'(?<![^%s])"(?:[^"]++|"")*+"(?![^%s])' % (ends, ends)
    return bool(re.fullmatch(rb'(?:[^"]++|%s|(?<=[^%s])")*+' % (quoted, ends), data))


def cut_into_cells(text: str, delimiter: str) -> Cut:
    if delimiter == " ":
        return Cut(_spaced_rows(text), [])
    cut = _quoted_rows(text, delimiter)
    if cut.open_quotes and '\\"' in text:
        # R puts a backslash before a quotation mark in a cell.
        escaped = _quoted_rows(text.replace('\\"', '""'), delimiter)
        cut = escaped if len(escaped.open_quotes) < len(cut.open_quotes) else cut
    if cut.open_quotes and delimiter == "\t":
        # Tab-separated files are often written with no quoting at all.
        return _quoted_rows(text, delimiter, csv.QUOTE_NONE)
    return cut


def _quoted_rows(text: str, delimiter: str, quoting: Any = csv.QUOTE_MINIMAL) -> Cut:
    """After a bad quotation mark, reading goes on at the next row that is as wide as the last good one."""
    lines, cut = io.StringIO(text, newline="").readlines(), Cut([], [])
    line = 1
    while line <= len(lines) and len(cut.open_quotes) < _MOST_BAD_QUOTES:
        first, rest = line, map(lines.__getitem__, range(line - 1, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True)
        width = len(cut.rows[-1][1]) if cut.rows else 0
        try:
            for cells in reader:
                if len(cells) >= width:
                    cut.rows.append((line, cells))
                    width = 0
                line = first + reader.line_num
        except csv.Error:
            cut.open_quotes.append(line)
            line += 1
    return cut


def _spaced_rows(text: str) -> list[Row]:
    """Any run of spaces is a delimiter. Quotation marks count where they make the table regular."""
    if '"' in text:
        rows = _quoted_spaced_rows(text)
        if _QUOTED_NAMES.match(text) or len({len(cells) for _, cells in rows[1:] if cells}) == 1:
            return rows
    rows = [(number, line.split()) for number, line in enumerate(text.splitlines(), 1)]
    usual = Counter(len(cells) for _, cells in rows).most_common(1)
    most = max([_MOST_WORDS, *(width + 1 for width, _ in usual)])
    return [
        (number, cells if len(cells) <= most else [*cells[: most - 1], " ".join(cells[most - 1 :])])
        for number, cells in rows
    ]


def _quoted_spaced_rows(text: str) -> list[Row]:
    rows: list[Row] = [(1, [])]
    line = 1
    for quoted, bare, line_feed in _SPACED_CELL.findall(re.sub("\r\n?", "\n", text)):
        if line_feed:
            line += 1
            rows.append((line, []))
        else:
            rows[-1][1].append(bare or quoted.replace('""', '"').replace('\\"', '"'))
            line += quoted.count("\n")
    return rows
