"""Which files of a folder trait-audit wrote, and whether they have been changed since."""

import hashlib
import json
import re
import zlib
from collections.abc import Callable, Collection
from pathlib import PurePosixPath
from typing import Any

from audit.core.places import OUTPUT_MARK

MANIFEST = "manifest.toml"
# A folder that holds none of these holds no output.
SIGNS = (OUTPUT_MARK, "report.json", "files.parquet", "diff.json")

# For each file, the digests that it may have: two, if a run was interrupted while replacing it.
Record = dict[str, list[str]]
# The content of a file of the folder, or None.
Reader = Callable[[str], bytes | None]

_ABOUT = "trait-audit wrote these files. It replaces no others, and does not audit these."


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def record_text(record: Record) -> str:
    return json.dumps({"version": 1, "about": _ABOUT, "files": record}, indent=1, sort_keys=True) + "\n"


def read_record(read: Reader) -> Record | None:
    files = _json(read(OUTPUT_MARK)).get("files")
    if not isinstance(files, dict):
        return None
    return {
        name: digests for name, digests in files.items() if isinstance(digests, list) and _is_inside(name)
    }


def own_files(names: Collection[str], read: Reader) -> dict[str, bool]:
    """Each of these files that trait-audit wrote, and whether it is still as written."""
    record = read_record(read)
    if record is None:
        return _unrecorded(names, read)
    contents = ((name, read(name)) for name in record if name in names)
    return {name: content is not None and digest(content) in record[name] for name, content in contents}


def _is_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts and not re.search(r"[\\:\0]", name)


def _json(content: bytes | None) -> dict[str, Any]:
    try:
        value = json.loads(content or b"")
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


# Version 0.1.0 kept no record, so its files are known by their names, and by how they begin and end.
_SHAPES = {
    "report.json": rb'\{\n  "schema_version": 1,\n  "release": \{.*\n      "trait-audit": "',
    "report.html": rb'\s*<!DOCTYPE html>.*<p class="eyebrow">trait-audit .*</html>\n\Z',
    "report.md": rb"# .*\n(Written by trait-audit[^\n]*\n(To reproduce it: [^\n]*\n)?|\*Cut [^\n]*\n)\Z",
    "report.sarif": rb'\{.{0,300}"name": "trait-audit"',
    "contract.json": rb'\{\n "schema_version": 1,\n "suites": \[',
    "diff.json": rb'\{\n  "schema_version": 1,\n  "before": .*\n  "not_rechecked": \[',
}
_FIGURE = rb'<svg xmlns="[^"]*" width=[^>]* font-size="12" fill="#1d2530"><title>'
_LOADED = [
    f"{name}.parquet" for name in ("answers", "scores", "runs", "summaries", "questions", "attempts", "files")
]
_TABLES = """
    accuracy accuracy_corrections accuracy_differences accuracy_differences_by_task against_controls alpha
    arm_differences arms average_effect band_lattice best_context calls coefficients comparisons
    comparisons_by_condition context_effects context_map copying corrections coverage data demographics
    direction_counts directions drift effects effects_without_low_icc event_effects event_test
    factorial_effects factorial_tests gate icc_intervals largest_effects leaderboard low_icc_cells overview
    pair_changes preset_means preset_regression preset_room preset_separation prior_gap questions reasoning
    reasoning_summary reliability reliability_by_cell rerun_inflation scores scores_by_cell simulation sizes
    spread switches trivial_responders validations
"""


def _unrecorded(names: Collection[str], read: Reader) -> dict[str, bool]:
    shapes = _SHAPES | {name: _FIGURE for name in names if re.fullmatch(r"figures/[\w-]+\.svg", name)}
    own = [name for name in shapes if name in names and re.match(shapes[name], read(name) or b"", re.DOTALL)]
    if "report.json" in own:
        tables = _json(read("report.json")).get("tables")
        own += [f"tables/{name}.csv" for name in (tables if isinstance(tables, dict) else ())]
        # It left the tables of earlier runs in place. It marked a folder only if that was empty.
        own += [f"tables/{name}.csv" for name in _TABLES.split() if OUTPUT_MARK in names]
        own += ["answers.parquet"] * ("ablation.json" in names)
    body, stamp, checksum = ((MANIFEST in names and read(MANIFEST)) or b"").rpartition(b"\n# As written: ")
    has_manifest = bool(stamp) or checksum.startswith(b"# How trait-audit understood")
    if (has_manifest or OUTPUT_MARK in names) and all(name in names for name in _LOADED):
        own += _LOADED
    found = {name: True for name in own if name in names}
    return found | {MANIFEST: checksum == b"%08x\n" % zlib.crc32(body)} if has_manifest else found
