"""Finds a page's tables: lines of aligned figures, next to a caption. Distances are in font sizes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.core.papers.document import MAX_COLUMNS, Grid, Place
from audit.core.papers.pdf_lines import Line, Word
from audit.core.printed import figure_in

Span = tuple[float, float]

_CAPTION = re.compile(
    r"(?:Table|TABLE|Tab\.) ?[A-Z]{0,4}\.?\d{0,3}(?:\.\d)?(?<=[\dIVX])(?:[:.|] |[:.]?$| [-–—|A-Z])"
)
# The most lines in a caption, in a heading, and between two rows of figures.
_CAPTION_LINES, _HEADER_LINES, _BETWEEN_ROWS = 12, 4, 3
# The widest step from one line of a table to the next.
_ROW_STEP = 4.8
# A line with a longer cell is prose.
_LONGEST_CELL = 60
# Fewer rows with no caption may be an equation or a legend.
_FEWEST_ROWS = 3


class PageTables(NamedTuple):
    # One for each caption. It has no rows where no figures were found beside the caption.
    tables: list[Grid]
    # How many labelled rows of figures belong to no caption, as where a table runs on from the page before.
    rows_left_out: int


def tables_on(lines: list[Line], place: Place) -> PageTables:
    # A running head with its page number looks like one row.
    bodies = [body for body in _bodies(lines) if body != range(1)]
    captions = [
        index
        for index, line in enumerate(lines)
        if _CAPTION.match(line.text) and _opens_a_block(lines, index)
    ]
    # A paper puts all its captions on one side, so the side that serves more of them is tried first.
    below = {index: _body_below(lines, index, bodies) for index in captions}
    above = {
        index: next((body for body in bodies if 0 <= index - body.stop <= 2), None) for index in captions
    }
    sides = sorted([below, above], key=lambda side: -sum(body is not None for body in side.values()))
    tables = []
    for index in captions:
        body = next((side[index] for side in sides if side[index] in bodies), None)
        caption = " ".join(line.text for line in lines[index : _caption_end(lines, index)]).replace(
            "\xad ", ""
        )
        if body is None:
            tables.append(Grid(place, caption, []))
            continue
        bodies.remove(body)
        floor = _caption_end(lines, index) if index < body.start else 0
        tables.append(_grid(lines, body, floor, Grid(place, caption, [])))
    left_out = (sum(_is_labelled_row(lines[index]) for index in body) for body in bodies)
    return PageTables(tables, sum(size for size in left_out if size >= _FEWEST_ROWS))


def _is_labelled_row(line: Line) -> bool:
    """The ticks of a chart's axis are figures with no label."""
    return _is_row(line) and len(line.cells) > 2 and not figure_in(line.cells[0].text)


def _opens_a_block(lines: list[Line], index: int) -> bool:
    """A line of prose may also start with "Table 2."."""
    return not index or ":" in lines[index].text[:12] or not 0 < _step(lines, index) < 1.45


def _step(lines: list[Line], index: int) -> float:
    """How far a line is below the one before."""
    return (lines[index - 1].baseline - lines[index].baseline) / (lines[index].size or 1)


def _caption_end(lines: list[Line], start: int) -> int:
    end = start + 1
    while (
        end < min(len(lines), start + _CAPTION_LINES)
        and 0 < _step(lines, end) < 1.45
        and len(lines[end].cells) < 3
    ):
        if _is_row(lines[end]) or (len(lines[end].cells) > 1 and not _is_prose(lines[end])):
            break
        end += 1
    return end


def _is_prose(line: Line) -> bool:
    return any(len(cell.text) > _LONGEST_CELL for cell in line.cells[1:] or line.cells) or bool(
        _CAPTION.match(line.text)
    )


def _is_row(line: Line) -> bool:
    return line.holds_figures and not _is_prose(line)


def _bodies(lines: list[Line]) -> Iterator[range]:
    """Runs of rows, with the few short lines that may name the rows under them."""
    start = last = -1
    for index in [*(index for index, line in enumerate(lines) if _is_row(line)), None]:
        if index is not None and last >= 0 and _continues(lines, last, index):
            last = index
            continue
        if last >= 0:
            yield range(start, last + 1)
        start = last = -1 if index is None else index


def _continues(lines: list[Line], last: int, index: int) -> bool:
    between = lines[last + 1 : index]
    fall = (lines[last].baseline - lines[index].baseline) / (lines[index].size or 1)
    close = 0 < fall < _ROW_STEP * (len(between) + 1)
    return close and len(between) <= _BETWEEN_ROWS and not any(map(_is_prose, between))


def _body_below(lines: list[Line], caption: int, bodies: list[range]) -> range | None:
    end = _caption_end(lines, caption)
    body = next((body for body in bodies if body.start >= end), None)
    # Wrapped headings are drawn one by one, so they are counted by the heights at which they stand.
    if body is None or len(_by_baseline(lines[end : body.start])) > 3 * _HEADER_LINES:
        return None
    return None if any(_CAPTION.match(line.text) for line in lines[end : body.start]) else body


def _grid(lines: list[Line], body: range, floor: int, grid: Grid) -> Grid:
    """`floor` is the first line that may be a heading."""
    own = _with_labels_in_place(lines[body.start : body.stop])
    columns = _columns([line for line in own if line.holds_figures])
    if not 1 < len(columns) <= MAX_COLUMNS:
        return grid
    top = body.start
    while top > floor and _may_head(lines[top - 1], own[0], columns):
        top -= 1
    own = _with_labels_in_place(lines[top : body.stop])
    first = next(index for index, line in enumerate(own) if line.holds_figures)
    columns = _columns([line for line in own if line.holds_figures])
    headings = _by_baseline(own[:first])
    grid.rows = [_heading(line, columns) for line in headings]
    # The lowest headings are each over one column, however close together they are set.
    for index in [index for index, line in enumerate(headings) if len(line.cells) > 1][-1:]:
        words = [word for cell in headings[index].cells for word in _apart(cell, columns)]
        grid.rows[index] = _row(Line(words), columns)
    for line in own[first:]:
        row = _row(line, columns)
        if (
            len(line.cells) == 1
            and row[0][:1] in "(abcdefghijklmnopqrstuvwxyz"
            and row[0]
            and grid.rows[-1][0]
        ):
            # The second line of a label.
            grid.rows[-1][0] += f" {row[0]}"
        else:
            grid.rows.append(row if len(line.cells) > 1 else [line.text] * len(columns))
    return grid


def _may_head(line: Line, first_row: Line, columns: list[Span]) -> bool:
    height = (line.baseline - first_row.baseline) / (line.size or 1)
    margin = (columns[-1][1] - columns[0][0]) / 2
    inside = line.cells[0].left > columns[0][0] - margin and line.cells[-1].right < columns[-1][1] + margin
    is_sentence = len(line.cells) == 1 and (line.text.endswith(".") or len(line.text.split()) > 6)
    return (
        inside
        and -_HEADER_LINES * 2 < height < _HEADER_LINES * 1.8
        and not (_is_prose(line) or is_sentence or _is_row(line))
    )


def _with_labels_in_place(lines: list[Line]) -> list[Line]:
    """A label that wraps or spans rows is drawn before the rest of its first row, and reaches lower down."""
    placed: list[Line] = []
    for line in lines:
        label: list[Word] = []
        while placed and _is_label_of(placed[-1], line, is_last=not label):
            label = placed.pop().cells + label
        if label:
            text, right = " ".join(cell.text for cell in label), max(cell.right for cell in label)
            line = Line([label[0]._replace(text=text.replace("\xad ", ""), right=right), *line.cells])
        placed.append(line)
    return placed


def _is_label_of(label: Line, row: Line, is_last: bool) -> bool:
    height = (label.baseline - row.baseline) / (row.size or 1)
    on_its_left = not label.holds_figures and label.cells[-1].right < row.cells[0].left
    # Headings that wrap are drawn in the same way, but each is a line of one cell.
    return on_its_left and len(row.cells) > 1 and (height < 0 or (not is_last and height < 0.7))


def _by_baseline(lines: list[Line]) -> list[Line]:
    """The headings from top to bottom, in whatever order they were drawn."""
    merged: list[Line] = []
    for line in sorted(lines, key=lambda line: -line.baseline):
        if merged and merged[-1].baseline - line.baseline < 0.3 * line.size:
            merged[-1] = Line(sorted([*merged[-1].cells, *line.cells], key=lambda cell: cell.left))
        else:
            merged.append(line)
    return merged


def _columns(rows: list[Line]) -> list[Span]:
    """The fullest rows set them, so that a cell which spans two columns does not merge them."""
    columns: list[Span] = []
    for line in sorted(rows, key=lambda line: -len(line.cells)):
        for cell in line.cells:
            touched = _touched(cell, columns)
            if not touched:
                columns = sorted([*columns, (cell.left, cell.right)])
            elif len(touched) == 1:
                left, right = columns[touched[0]]
                columns[touched[0]] = min(left, cell.left), max(right, cell.right)
    return columns


def _touched(cell: Word, columns: list[Span]) -> list[int]:
    return [index for index, (left, right) in enumerate(columns) if cell.left < right and left < cell.right]


def _nearest(cell: Word, columns: list[Span]) -> int:
    return min(
        range(len(columns)),
        key=lambda index: max(columns[index][0] - cell.right, cell.left - columns[index][1]),
    )


def _row(line: Line, columns: list[Span]) -> list[str]:
    row = [""] * len(columns)
    for cell in line.cells:
        touched = _touched(cell, columns)
        # A figure that lies across two columns belongs to neither.
        if len(touched) < 2 or not figure_in(cell.text):
            index = touched[0] if touched else _nearest(cell, columns)
            row[index] = f"{row[index]} {cell.text}".strip()
    return row


def _apart(cell: Word, columns: list[Span]) -> Iterator[Word]:
    """A cell that lies over several columns, as a point for the middle of each word."""
    if len(_touched(cell, columns)) < 2:
        yield cell
        return
    for word in re.finditer(r"\S+", cell.text):
        middle = cell.left + (cell.right - cell.left) * sum(word.span()) / (2 * len(cell.text))
        yield cell._replace(text=word[0], left=middle, right=middle)


def _heading(line: Line, columns: list[Span]) -> list[str]:
    """A heading covers the widest run of columns that it is centred on, and that no other heading is over."""
    row = [""] * len(columns)
    under = [_touched(cell, columns) or [_nearest(cell, columns)] for cell in line.cells]
    if len(line.cells) == 1 and under[0][0] == 0:
        return [line.text, *row[1:]]
    for position, (cell, own) in enumerate(zip(line.cells, under, strict=True)):
        low = max((index + 1 for index, text in enumerate(row) if text), default=min(own[0], 1))
        high = under[position + 1][0] if position + 1 < len(under) else len(columns)
        centred = [
            range(first, last + 1)
            for first in range(low, own[0] + 1)
            for last in range(own[-1], high)
            if abs((columns[first][0] + columns[last][1]) / 2 - cell.middle) < cell.size
        ]
        for index in max(centred, key=len, default=own):
            row[index] = f"{row[index]} {cell.text}".strip()
    return row
