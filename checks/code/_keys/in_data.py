"""Keys that a release keeps in JSON, YAML, TOML or a table of items."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from audit.core.instruments.library import named_in
from audit.core.readers.content import Malformed, Table, text_of
from audit.core.readers.files import extension, read_file
from audit.core.report_data.findings import Location
from audit.core.source_code.item_lists import TRAIT_WORDS
from audit.core.source_code.key_finding import MAY_HOLD_KEY, keys_in
from audit.core.source_code.keys import CodeKey
from audit.core.source_code.parsing import Unparsed, parse
from audit.core.source_code.source import Source
from audit.core.source_code.syntax import split
from audit.core.sources.snapshot import Snapshot

MOST_FILES = 100
MOST_ROWS = 500
# For one file, and for all that are searched together.
MOST_BYTES = 300_000
_TREES = ("json", "yaml", "yml", "toml")
_TABLES = ("csv", "tsv", "txt", "xlsx")
_NAME = re.compile(r"(?i)key|scoring|question|item|inventor|scale|instrument|survey|config")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


def keys_in_data(snapshot: Snapshot, answer_files: set[str], left_out: list[str]) -> Iterator[CodeKey]:
    """From small files that are named like a key or an instrument, the shallowest first."""
    small = (p for p, entry in snapshot.entries.items() if entry.size <= MOST_BYTES and p not in answer_files)
    paths = sorted((p for p in small if extension(p) in _TREES + _TABLES), key=lambda path: path.count("/"))
    named = [path for path in paths[: 50 * MOST_FILES] if _NAME.search(path) or named_in(path)]
    budget = MOST_BYTES
    for path, data in snapshot.read(named[:MOST_FILES]):
        try:
            # Written out as an assignment, which the reader of code understands.
            code = f"key = {_contents(path, data)!r}" if isinstance(data, bytes) else ""
            if len(code) > budget or not MAY_HOLD_KEY.search(code.lower()):
                continue
            budget -= len(code)
            found = keys_in(Source(path, parse(code), [code]))
        except (Malformed, Unparsed, tomllib.TOMLDecodeError) as why:
            left_out.append(f"{path} was not searched for a key: {why}")
            continue
        for key in found:
            key.locations, key.nodes = [Location(path=path)], []
            yield key


def _contents(path: str, data: bytes) -> dict[str, Any]:
    if extension(path) == "toml":
        return tomllib.loads(text_of(data))
    content = read_file(path, data, most_rows=MOST_ROWS)
    # Part of a key would seem to leave items out.
    if content.cut or content.damage or any(table.bad_lines for table in content.tables):
        return {}
    if extension(path) in _TREES:
        return {"key": content.roots[0] if len(content.roots) == 1 else content.roots}
    of_items = (table for table in content.tables if split(" ".join(table.header)) & TRAIT_WORDS)
    return {f"traits {number}": _records(table) for number, table in enumerate(of_items)}


def _records(table: Table) -> list[dict[str, Any]]:
    def typed(cell: str) -> Any:
        return int(cell) if re.fullmatch(r"[-+]?\d{1,4}", cell) else _FLAGS.get(cell.lower(), cell)

    return [dict(zip(table.header, map(typed, cells), strict=False)) for _, cells in table.rows]
