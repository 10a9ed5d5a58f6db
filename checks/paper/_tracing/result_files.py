"""Sources made from the release's result files, which are read here whether or not a manifest names them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from audit.core.papers.layout import layout_of
from audit.core.papers.markdown import read_markdown
from audit.core.printed import figure_in
from audit.core.readers.content import Malformed, Table, text_of
from audit.core.readers.files import extension, format_of, read_file
from audit.core.release import Release
from audit.core.report_data.findings import Location
from audit.core.sources.snapshot import Snapshot
from audit.core.wording import counted
from checks.paper._tracing.sources import Factor, Source, words_of

# Result files are small beside answers and logs. The smallest are read first.
MOST_FILE_BYTES, MOST_TOTAL_BYTES, MOST_FILES = 2**20, 4 * 2**20, 1000
# A table that is wider than this has a column for each run or item.
_MOST_COLUMNS = 200
_MOST_NUMBERS = 300_000
_LONGEST_LABEL = 100

_RESULTS_FOLDER = re.compile(r"result|output|analys|score|summar|table|stat", re.IGNORECASE)
_NUMBERED_LABEL = re.compile(
    r"(?:^|[\W_])(?:id|index|idx|item|question|persona|run|repeat|round|seed|temp|temperature|level)$",
    re.IGNORECASE,
)
_STATISTIC = r"mean|avg|average|sd|std|stdev|se|sem|stderr|error|uncertainty|var|ci|median"
_WITH_STATISTIC = re.compile(rf"(.+?)[\W_]+({_STATISTIC})\W*|(?:({_STATISTIC})[\W_]+)(.+)", re.IGNORECASE)


class Block(NamedTuple):
    """Some rows of one file that have the same columns."""

    path: str
    header: tuple[str, ...]
    lines: list[int]
    rows: list[list[str]]
    sheet: str | None = None


def result_file_sources(release: Release, labels: list[str], left_out: list[str]) -> Iterator[Source]:
    """Files of one folder with the same columns are one source, in which the file's name is a label."""
    if release.snapshot is None:
        return
    wanted = {word for label in labels for word in words_of(label)[:2] if len(word) > 2} | set(
        filter(str.isdigit, labels)
    )
    families: dict[tuple[Any, ...], list[Block]] = defaultdict(list)
    for path, data in release.snapshot.read(_candidates(release, release.snapshot, left_out)):
        if isinstance(data, bytes) and _may_hold(wanted, path, data):
            with suppress(Malformed):
                for block in _blocks(path, data):
                    families[posixpath.dirname(path), block.header].append(block)
    for blocks in families.values():
        if (source := _source(blocks)) is not None:
            yield source


def _candidates(release: Release, snapshot: Snapshot, left_out: list[str]) -> list[str]:
    tables = release.tables
    # The runs are a source already, and a paper is no evidence for itself.
    passed_over = (set(tables.runs["path"].unique()) | set(tables.answers["path"].cat.categories)) - set(
        tables.summaries["path"].unique()
    )
    passed_over |= {document.path for document in release.papers}
    entries = [
        entry
        for path, entry in snapshot.entries.items()
        if entry.size and not entry.skipped and path not in passed_over and _may_be_results(path)
    ]
    entries.sort(key=lambda entry: (not _RESULTS_FOLDER.search(entry.path), entry.size))
    chosen: list[str] = []
    total = 0
    for entry in entries:
        if (
            entry.size <= MOST_FILE_BYTES
            and total + entry.size <= MOST_TOTAL_BYTES
            and len(chosen) < MOST_FILES
        ):
            chosen.append(entry.path)
            total += entry.size
    if unread := len(entries) - len(chosen):
        left_out.append(f"{counted(unread, 'larger file')} went unsearched")
    return chosen


def _may_be_results(path: str) -> bool:
    if path.startswith(".") or "/." in path or path.lower().endswith(".gz"):
        return False
    if format_of(path) != "text":
        return format_of(path) is not None
    return is_text_of_results(path)


def is_text_of_results(path: str) -> bool:
    """Most text files are prose, so one holds results only if its name or folder says so."""
    return bool(_RESULTS_FOLDER.search(path)) and "readme" not in path.lower()


def _may_hold(wanted: set[str], path: str, data: bytes) -> bool:
    if b"\0" in data[:1000]:
        return True
    if format_of(path) == "table" and data[: data.find(b"\n")].count(b",") > _MOST_COLUMNS:
        return False
    text = f"{path} {data.decode(errors='ignore')}".casefold()
    return not wanted or any(word in text for word in wanted)


def _blocks(path: str, data: bytes) -> Iterator[Block]:
    content = None if extension(path) == "md" else read_file(path, data)
    if content is None or content.format == "text":
        yield from _markdown_blocks(path, text_of(data))
        return
    yield from (_of_table(path, table) for table in content.tables)
    leaves: dict[tuple[str, ...], Block] = {}
    for root, line in zip(content.roots, content.lines or [0] * len(content.roots), strict=True):
        for labels, number in _leaves(root, {}, 1):
            header = (*labels, "value")
            block = leaves.setdefault(header, Block(path, header, [], []))
            block.lines.append(line)
            block.rows.append([*labels.values(), number])
    yield from leaves.values()


def _of_table(path: str, table: Table) -> Block:
    return Block(
        path, table.header, [line for line, _ in table.rows], [cells for _, cells in table.rows], table.sheet
    )


def _markdown_blocks(path: str, text: str) -> Iterator[Block]:
    for grid in read_markdown(path, text).tables if "|" in text else []:
        if layout := layout_of(grid):
            header = tuple(
                " ".join(dict.fromkeys(cells)).strip() for cells in zip(*layout.header, strict=True)
            )
            yield Block(path, header, layout.lines, layout.rows, grid.caption)


def _leaves(node: Any, labels: dict[str, str], depth: int) -> Iterator[tuple[dict[str, str], str]]:
    """Each number of a tree. Its labels are the keys above it, and the short texts beside those."""
    if isinstance(node, list):
        for child in node:
            yield from _leaves(child, labels, depth)
    elif isinstance(node, dict):
        beside = {str(key): str(value) for key, value in node.items() if _is_label(str(key), value)}
        for key, child in node.items():
            if key not in beside:
                yield from _leaves(child, labels | beside | {f"key {depth}": str(key)}, depth + 1)
    elif not isinstance(node, bool) and figure_in(str(node)):
        yield labels, str(node)


def _is_label(key: str, value: Any) -> bool:
    if isinstance(value, str) and not figure_in(value):
        return len(value) <= _LONGEST_LABEL
    return isinstance(value, str | int | float) and bool(_NUMBERED_LABEL.search(key))


def _source(blocks: list[Block]) -> Source | None:
    header = blocks[0].header
    rows = [row for block in blocks for row in block.rows][: _MOST_NUMBERS // max(len(header), 1)]
    if not rows:
        return None
    owner = np.repeat(np.arange(len(blocks)), [len(block.rows) for block in blocks])
    lines = [line for block in blocks for line in block.lines]
    factors, measures = {}, []
    for index, (name, cells) in enumerate(zip(header, zip(*rows, strict=True), strict=True)):
        column = Factor.of(cells)
        numbers = np.array([_numbers(level) for level in column.levels])
        numeric = 2 * np.isfinite(numbers[:, 0]).sum() >= sum(map(bool, column.levels)) > 0
        if (
            not numeric
            or _NUMBERED_LABEL.search(name)
            or (index == 0 < len(header) - 1 and all(map(str.isdigit, column.levels)))
        ):
            factors[name or f"column {index + 1}"] = column
            continue
        quantity, statistic = _split(name)
        measures.append((name, quantity, statistic, numbers[column.codes, :2]))
        if np.isfinite(numbers[:, 2]).any():
            measures.append((name, quantity, f"{statistic} ±".strip(), numbers[column.codes, 2:]))
    if not measures:
        return None
    factors["file"] = Factor.of([posixpath.basename(block.path).rpartition(".")[0] for block in blocks]).take(
        owner[: len(rows)]
    )
    factors["sheet"] = Factor.of([block.sheet for block in blocks]).take(owner[: len(rows)])
    names, quantities, statistics, numbers_of = zip(*measures, strict=True)
    row_of, measure_of = (
        np.tile(np.arange(len(rows)), len(measures)),
        np.repeat(np.arange(len(measures)), len(rows)),
    )
    factors = {name: factor.take(row_of) for name, factor in factors.items()}
    factors |= {
        "column": Factor.of(quantities).take(measure_of),
        "statistic": Factor.of(statistics).take(measure_of),
    }

    def locate(row: int) -> Location:
        return Location(
            path=blocks[owner[row_of[row]]].path,
            line=lines[row_of[row]] or None,
            pointer=names[measure_of[row]],
        )

    paths = list(dict.fromkeys(block.path for block in blocks))
    name = paths[0] if len(paths) == 1 else f"{paths[0]} and {counted(len(paths) - 1, 'file')} like it"
    values, rounding = np.concatenate(numbers_of).T
    keys = [label for label in factors if re.fullmatch(r"key \d+", label)]
    return Source(
        "found in a result file",
        name,
        values,
        factors,
        {"column", "statistic", *keys[-1:]},
        rounding,
        locate=locate,
    )


def _split(heading: str) -> tuple[str, str]:
    """`openness_sd` as `openness` and `sd`."""
    found = _WITH_STATISTIC.fullmatch(heading[:_LONGEST_LABEL])
    return (found[1] or found[4], found[2] or found[3]) if found else (heading, "")


def _numbers(cell: str) -> list[float]:
    """The value and the spread, each followed by how far rounding may have moved it."""
    figure = figure_in(cell)
    return [number for text in figure or (None, None) for number in _with_rounding(text)]


def _with_rounding(text: str | None) -> tuple[float, float]:
    if text is None:
        return np.nan, 0.0
    # Programs drop trailing zeros, so 3.5 may be exact. Only two places or more are taken to be rounded.
    places = 0 if "e" in text.lower() else len(text.removesuffix("%").partition(".")[2])
    return float(text.replace(",", "").removesuffix("%")), 10.0**-places / 2 if places > 1 else 0.0
