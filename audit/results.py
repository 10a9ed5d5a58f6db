"""What the public functions return: data frames, a page that shows itself in a notebook, and `save`."""

import html
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from audit.core.errors import AuditError
from audit.core.inputs.arguments import public
from audit.core.manifest.schema import OWN_MANIFEST, Manifest
from audit.core.output.folder import Content, write_outputs
from audit.core.output.record import MANIFEST
from audit.core.output.redaction import redacted
from audit.core.release import Release
from audit.core.report_data.analysis import Analysis
from audit.core.report_data.findings import (
    SEVERITIES,
    CheckResult,
    ClaimResult,
    Diff,
    Finding,
    Report,
    ReportedResult,
)
from audit.core.report_data.provenance import Provenance
from audit.core.tables import Tables
from reports.html import analysis_page, report_page, review_page
from reports.index import IndexEntry, index_table
from reports.jsonfile import dumps
from reports.review import Review
from reports.write import analysis_files, index_files, report_files, review_files

FOUND, INCOMPLETE = 1, 3


@dataclass(repr=False)
class Result(ABC):
    """Whatever a result shows or saves is redacted. Only the tables of `Loaded` are as read, until saved."""

    inputs: list[Path] = field(default_factory=list, kw_only=True)

    @abstractmethod
    def _files(self) -> dict[str, Content]: ...

    @public
    def save(self, out: Path | str) -> None:
        if Path(out, OWN_MANIFEST).exists():
            raise AuditError(f"{out} is a release, whose own reports would be replaced; choose another --out")
        write_outputs(out, self._files(), self.inputs)


@dataclass(repr=False)
class Loaded(Result):
    """The tables of a release. `answers` and `scores` have the columns of `runs` joined on."""

    release: Release
    provenance: Provenance
    brief: str | None = None

    def __post_init__(self) -> None:
        self.provenance, self.brief = redacted((self.provenance, self.brief))

    @cached_property
    def _tables(self) -> Tables:
        return self.release.tables.with_humans()

    @property
    def runs(self) -> pd.DataFrame:
        return self._tables.runs

    @property
    def answers(self) -> pd.DataFrame:
        return self._tables.with_runs(self._tables.answers)

    @property
    def scores(self) -> pd.DataFrame:
        return self._tables.with_runs(self._tables.scores)

    @property
    def outcomes(self) -> pd.DataFrame:
        return self._tables.with_runs(self._tables.outcomes)

    @property
    def summaries(self) -> pd.DataFrame:
        return self.release.tables.summaries

    @property
    def questions(self) -> pd.DataFrame:
        return self.release.tables.questions

    @property
    def attempts(self) -> pd.DataFrame:
        return self.release.tables.attempts

    @property
    def files(self) -> pd.DataFrame:
        return self.release.tables.files

    def exit_status(self) -> int:
        return INCOMPLETE if self.provenance.incomplete else 0

    def _files(self) -> dict[str, Content]:
        names = ("answers", "scores", "runs", "outcomes", "summaries", "questions", "attempts", "files")
        tables = {f"{name}.parquet": getattr(self, name) for name in names}
        return tables | {MANIFEST: self.release.manifest} | ({"brief.md": self.brief} if self.brief else {})

    def __repr__(self) -> str:
        data = self.provenance.data
        return _in_brief(self.provenance, f"{data.runs:,} runs, {data.answers:,} answers")

    def _repr_html_(self) -> str:
        warnings = [repr(self), *self.provenance.release.notices, *self.provenance.incomplete]
        groups = pd.DataFrame([group.model_dump() for group in self.provenance.understanding.groups])
        return "".join(f"<p>{html.escape(line)}</p>" for line in warnings) + str(groups.to_html(index=False))


@dataclass(repr=False)
class Checked(Result):
    """The result of the checks. `report` is report.json as an object."""

    report: Report
    manifest: Manifest

    def __post_init__(self) -> None:
        self.report = redacted(self.report)

    @property
    def findings(self) -> pd.DataFrame:
        return _frame(self.report.findings, Finding)

    @property
    def checks(self) -> pd.DataFrame:
        return _frame(self.report.checks, CheckResult).drop(columns="doc")

    @property
    def claims(self) -> pd.DataFrame:
        return _frame(self.report.claims, ClaimResult)

    @property
    def reported(self) -> pd.DataFrame:
        return _frame(self.report.reported, ReportedResult)

    def exit_status(self, fail_on: str = "error") -> int:
        found = _status_of(self.report.findings, fail_on)
        return INCOMPLETE if self.report.incomplete else found

    def _files(self) -> dict[str, Content]:
        return report_files(self.report) | {MANIFEST: self.manifest}

    def __repr__(self) -> str:
        return _in_brief(self.report, f"{len(self.report.findings):,} findings")

    def _repr_html_(self) -> str:
        return _framed(report_page(self.report))


@dataclass(repr=False)
class Analysed(Result):
    """The result of a re-analysis or an ablation."""

    analysis: Analysis
    provenance: Provenance

    def __post_init__(self) -> None:
        self.analysis, self.provenance = redacted((self.analysis, self.provenance))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table.frame for name, table in self.analysis.tables.items()}

    @property
    def verdicts(self) -> pd.DataFrame:
        return pd.DataFrame([asdict(verdict) for verdict in self.analysis.verdicts])

    def exit_status(self) -> int:
        return INCOMPLETE if self.provenance.incomplete else 0

    def _files(self) -> dict[str, Content]:
        return analysis_files(self.analysis, self.provenance)

    def __repr__(self) -> str:
        return _in_brief(self.provenance, f"{len(self.tables)} tables")

    def _repr_html_(self) -> str:
        return _framed(analysis_page(self.analysis, self.provenance))


@dataclass(repr=False)
class Reviewed(Checked):
    """The checks and the re-analysis of one release, in one report."""

    analysis: Analysis

    def __post_init__(self) -> None:
        self.report, self.analysis = redacted((self.report, self.analysis))

    @property
    def review(self) -> Review:
        return Review(self.report, self.analysis)

    @property
    def questions(self) -> list[str]:
        return self.review.questions

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return Analysed(self.analysis, self.report).tables

    @property
    def verdicts(self) -> pd.DataFrame:
        return Analysed(self.analysis, self.report).verdicts

    def _files(self) -> dict[str, Content]:
        return review_files(self.report, self.analysis) | {MANIFEST: self.manifest}

    def _repr_html_(self) -> str:
        return _framed(review_page(self.review))


@dataclass(repr=False)
class ReviewedSeveral(Result):
    """For each release, by the name of its folder, its review or why it has none."""

    outcomes: dict[str, Reviewed | str]

    @property
    def reviews(self) -> dict[str, Reviewed]:
        return {name: each for name, each in self.outcomes.items() if isinstance(each, Reviewed)}

    @property
    def entries(self) -> list[IndexEntry]:
        return [
            IndexEntry(name, each.review)
            if isinstance(each, Reviewed)
            else IndexEntry(name, None, redacted(each))
            for name, each in self.outcomes.items()
        ]

    @property
    def index(self) -> pd.DataFrame:
        return index_table(self.entries)

    def exit_status(self, fail_on: str = "error") -> int:
        statuses = [each.exit_status(fail_on) for each in self.reviews.values()]
        return INCOMPLETE if len(statuses) < len(self.outcomes) else max(statuses)

    def _files(self) -> dict[str, Content]:
        reviews = self.reviews.items()
        files = {
            f"{name}/{path}": content for name, each in reviews for path, content in each._files().items()
        }
        return files | index_files(self.entries)

    def __repr__(self) -> str:
        return f"<{len(self.reviews):,} of {len(self.outcomes):,} releases reviewed>"

    def _repr_html_(self) -> str:
        return str(self.index.drop(columns="report").to_html(index=False))


@dataclass(repr=False)
class Compared(Result):
    """How the findings of two audits differ."""

    diff: Diff
    # One side was a target whose source could not be reached.
    unread: bool = False

    def __post_init__(self) -> None:
        self.diff = redacted(self.diff)

    @property
    def findings(self) -> pd.DataFrame:
        """Every finding of either side, with a `change` column."""
        changes = ("new", "fixed", "not_rechecked", "unchanged")
        frames = [_frame(getattr(self.diff, change), Finding).assign(change=change) for change in changes]
        return pd.concat(frames, ignore_index=True)

    def exit_status(self, fail_on: str = "error") -> int:
        found = _status_of(self.diff.new, fail_on)
        return INCOMPLETE if self.unread or self.diff.lost else found

    def _files(self) -> dict[str, Content]:
        return {"diff.json": dumps(self.diff.model_dump())}

    def __repr__(self) -> str:
        return f"<{len(self.diff.new):,} new, {len(self.diff.fixed):,} fixed>"

    def _repr_html_(self) -> str:
        return str(
            self.findings[["change", "severity", "check", "message"]].to_html(index=False, max_rows=60)
        )


def _frame(rows: Sequence[Any], model: type[BaseModel]) -> pd.DataFrame:
    return pd.DataFrame([row.model_dump() for row in rows], columns=list(model.model_fields))


def _status_of(findings: list[Finding], fail_on: str) -> int:
    levels = ("never", *SEVERITIES)
    if fail_on not in levels:
        raise AuditError(f"fail_on must be one of {', '.join(levels)}, not {fail_on!r}")
    failing = levels[: levels.index(fail_on) + 1]
    return FOUND if any(finding.severity in failing and not finding.waiver for finding in findings) else 0


def _in_brief(provenance: Provenance, contents: str) -> str:
    return f"<{provenance.release.name}: {contents}{', incomplete' if provenance.incomplete else ''}>"


def _framed(page: str) -> str:
    """A frame keeps the page's styles out of the notebook."""
    style = "width:100%;height:44em;border:0"
    return f'<iframe title="trait-audit report" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
