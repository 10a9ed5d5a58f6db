"""Strict JSON: no NaN, no lone surrogate, and nothing that acts on a terminal when the file is printed."""

import math
from dataclasses import asdict
from typing import Any

import pandas as pd
from pydantic_core import to_json

from audit.core.output.unprintable import escaped
from audit.core.report_data.analysis import Analysis
from audit.core.report_data.exhibits import Table
from audit.core.report_data.findings import Report
from audit.core.report_data.provenance import Provenance
from reports.review import Review
from reports.tables import csv_path

ANALYSIS_SCHEMA_VERSION = 1


def report_json(report: Report) -> str:
    return dumps({"schema_version": report.schema_version, **report.model_dump()})


def analysis_json(analysis: Analysis, provenance: Provenance) -> str:
    return dumps(
        {"schema_version": ANALYSIS_SCHEMA_VERSION, **provenance.model_dump(), **_analysis(analysis)}
    )


def review_json(review: Review) -> str:
    """All that the report of `check` holds, so that `diff` reads it too."""
    more = {"analysis": _analysis(review.analysis), "questions": review.questions}
    return dumps({"schema_version": review.report.schema_version, **review.report.model_dump(), **more})


def _analysis(analysis: Analysis) -> dict[str, Any]:
    return {
        "title": analysis.title,
        "pipeline": analysis.pipeline,
        "headlines": analysis.headlines,
        "caveats": analysis.caveats,
        "verdicts": [asdict(verdict) for verdict in analysis.verdicts],
        "settings": analysis.settings,
        "tables": {name: _table(table) for name, table in analysis.tables.items()},
    }


def dumps(value: object) -> str:
    text = to_json(_plain(value), indent=2, fallback=str).decode()
    return escaped(text) + "\n"


def _table(table: Table) -> dict[str, Any]:
    return {
        "title": table.title,
        "note": table.note,
        "file": csv_path(table),
        "columns": [str(column) for column in table.frame.columns],
        # A table that is too detailed for the page is in its file alone.
        "rows": table.frame.to_dict("records") if table.shown else None,
    }


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="backslashreplace").decode()
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, dict):
        return {_plain(str(key)): _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    if isinstance(value, set | frozenset):
        return _plain(sorted(value, key=str))
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if value is pd.NA or value is pd.NaT else value
