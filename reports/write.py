"""A report's files, by name. The same input gives the same text."""

from collections.abc import Mapping
from pathlib import Path

from audit.core.output.folder import Content, write_outputs
from audit.core.output.redaction import redacted
from audit.core.report_data.analysis import Analysis
from audit.core.report_data.findings import Report
from audit.core.report_data.provenance import Provenance
from reports import reading
from reports.figures.drawing import Drawings, standalone
from reports.html import analysis_page, index_page, report_page, review_page
from reports.index import IndexEntry, index_table
from reports.jsonfile import analysis_json, report_json, review_json
from reports.markdown import analysis_markdown, report_markdown, review_markdown
from reports.review import Review
from reports.sarif import report_sarif
from reports.tables import csv_path, csv_text, figure_path


def report_files(report: Report) -> dict[str, Content]:
    """`report.{html,md,json,sarif}`, and the report's attachments."""
    report = redacted(report)
    return {
        **_beside(report),
        "report.json": report_json(report),
        "report.sarif": report_sarif(report),
        "report.md": report_markdown(report),
        "report.html": report_page(report),
    }


def analysis_files(analysis: Analysis, provenance: Provenance) -> dict[str, Content]:
    """`report.{html,md,json}`, every table under `tables/`, and every figure under `figures/`."""
    analysis, provenance = redacted((analysis, provenance))
    drawings = Drawings()
    return _exhibit_files(analysis, provenance, drawings) | {
        "report.json": analysis_json(analysis, provenance),
        "report.md": analysis_markdown(analysis, provenance),
        "report.html": analysis_page(analysis, provenance, drawings),
    }


def review_files(report: Report, analysis: Analysis) -> dict[str, Content]:
    """`report.{html,md,json}`, with the files that `check` and `reanalyze` put beside theirs."""
    review, drawings = Review(*redacted((report, analysis))), Drawings()
    return {
        **_beside(review.report),
        **_exhibit_files(review.analysis, review.report, drawings),
        "report.json": review_json(review),
        "report.md": review_markdown(review),
        "report.html": review_page(review, drawings),
    }


def index_files(entries: list[IndexEntry]) -> dict[str, Content]:
    return {"index.csv": csv_text(index_table(entries)), "index.html": index_page(entries)}


def _beside(report: Report) -> dict[str, Content]:
    """The attachments, and the tables that are too detailed for the page."""
    tables = {csv_path(table): csv_text(table.frame) for table in report.exhibits if not table.shown}
    return {**report.attachments, **tables}


def _exhibit_files(analysis: Analysis, provenance: Provenance, drawings: Drawings) -> dict[str, Content]:
    source = f"{reading.title(provenance.release)}. Data: {reading.origin(provenance.release)}."
    files: dict[str, Content] = {}
    for table in analysis.tables.values():
        files[csv_path(table)] = csv_text(table.frame)
        if drawing := drawings.of(table):
            files[figure_path(table)] = standalone(drawing, source)
    return files


def write_analysis(
    analysis: Analysis, provenance: Provenance, out: Path, more: Mapping[str, Content] | None = None
) -> None:
    """For an ablation, whose folder also holds its log and its release."""
    write_outputs(out, {**analysis_files(analysis, provenance), **(more or {})})
