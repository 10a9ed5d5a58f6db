"""Findings, and the report that holds them. `Report` is the schema of report.json."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from audit.core.report_data.provenance import Provenance

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
# What a fault can change, the weightiest first.
Bearing = Literal["conclusion", "figure", "answers", "method", "upkeep"]


class Location(BaseModel):
    path: str
    line: int | None = None
    pointer: str | None = None
    excerpt: str | None = None


class Finding(BaseModel):
    """One discrepancy. The engine fills in `check`, `fingerprint` and `waiver`.

    The fingerprint is made of the check, `cause`, `subject` and the first location's excerpt,
    so none of these may hold a line number or a count.
    """

    check: str = ""
    severity: Severity
    basis: Literal["verified", "derived"] = "verified"
    fingerprint: str = ""
    # A short heading in plain words, shared by findings of one kind. Reports group by it.
    cause: str
    message: str
    subject: dict[str, str | None] = {}
    observed: Any = None
    expected: Any = None
    count: int = 1
    # What `count` is a part of, in the same unit: 2 of 62,160 where the unit is "answer".
    out_of: int | None = None
    unit: str | None = None
    # If a check leaves this out, it comes from checks/questions.toml.
    bears_on: Bearing | None = None
    locations: list[Location] = []
    # The arithmetic, so that a reader can redo it, and any caveat.
    working: str | None = None
    # The numbers that the working starts from, as rows under a row of headings.
    table: list[list[str]] = []
    # The reason of the waiver that covers it.
    waiver: str | None = None
    # The findings of one cause that this one stands for, each with its own message and fingerprint.
    parts: list["Finding"] = []
    # Findings of one check that share this heading become one, however few and whatever their causes.
    joins: str | None = Field(default=None, exclude=True)

    @property
    def cause_fingerprint(self) -> str:
        """That of the finding that stands for every finding of this check and cause."""
        identity = f"{self.check}: {self.joins or self.cause}"
        return hashlib.sha256(identity.encode(errors="backslashreplace")).hexdigest()[:16]


@dataclass(frozen=True)
class Size:
    count: int
    out_of: int
    unit: str


def size_of(cause: list[Finding]) -> Size | None:
    """Findings that name the same whole are parts of it, unless together they would exceed it."""
    wholes = [finding.out_of or 0 for finding in cause]
    if not all(wholes) or len({finding.unit for finding in cause}) > 1 or not cause[0].unit:
        return None
    count = sum(finding.count for finding in cause)
    return Size(
        count, wholes[0] if len(set(wholes)) == 1 and count <= wholes[0] else sum(wholes), cause[0].unit
    )


def places(findings: Iterable[Finding]) -> list[Finding]:
    """The findings, with one that stands for several replaced by those."""
    return [part for finding in findings for part in finding.parts or [finding]]


class CheckDoc(BaseModel):
    """A check's docstring, in its parts."""

    family: str = ""
    summary: str = ""
    method: str = ""
    consequence: str = ""
    example: str = ""
    remedy: str = ""
    # From checks/questions.toml: what stays open if it cannot run, and what to ask the authors if it fires.
    question: str = ""
    ask: str = ""
    bears_on: str = "method"


class CheckResult(BaseModel):
    check: str
    status: Literal["pass", "fail", "not_checked", "error"]
    examined: int = 0
    # Why it did not run; with `pass` or `fail`, which part of the release it could not cover.
    reason: str | None = None
    # With `pass`: what that means, such as "no known pattern found".
    passed: str | None = None
    doc: CheckDoc = CheckDoc()


class ChecklistItem(BaseModel):
    """Something that any repository should have. Pages show it in place of the findings that it names."""

    label: str
    check: str
    status: Literal["yes", "no", "not_checked"]
    text: str = ""
    fingerprints: list[str] = []


class ClaimResult(BaseModel):
    """A claim beside its recomputed value."""

    id: str
    text: str
    source: str = ""
    printed: str
    recomputed: str | None = None
    outcome: Literal["agrees", "differs", "not_checked"]
    reason: str | None = None


class ReportedResult(BaseModel):
    """A fault that someone else reported. It is never a finding."""

    id: str
    check: str | None = None
    outcome: Literal["reproduced", "not_reproduced", "not_checked"]
    text: str = ""
    source: str = ""
    reason: str | None = None
    fingerprints: list[str] = []


class WaiverResult(BaseModel):
    check: str | None = None
    fingerprint: str | None = None
    reason: str
    matched: int = 0
    # It matched nothing, though the checks that it could match did run.
    stale: bool = False


class Report(Provenance):
    schema_version: Literal[1] = 1
    checks: list[CheckResult] = []
    # In the order of what they do to the conclusions.
    findings: list[Finding] = []
    checklist: list[ChecklistItem] = []
    claims: list[ClaimResult] = []
    reported: list[ReportedResult] = []
    waivers: list[WaiverResult] = []
    # `exhibits.Table` values for the page, and further files by name. Neither is part of report.json.
    exhibits: list[Any] = Field(default=[], exclude=True)
    attachments: dict[str, str] = Field(default={}, exclude=True)
    # Where code scanning shows a finding that concerns no one file.
    front_file: str = Field(default="README.md", exclude=True)


class Diff(BaseModel):
    """How the findings of a later report differ from those of an earlier one."""

    schema_version: Literal[1] = 1
    before: str
    after: str
    fixed: list[Finding] = []
    new: list[Finding] = []
    unchanged: list[Finding] = []
    # Gone from the later report, whose check did not run or did not cover them.
    not_rechecked: list[Finding] = []
    # What the later report could not read or check.
    incomplete: list[str] = []
    # Why the later report covers less than the earlier one. Any entry makes the exit status 3.
    lost: list[str] = []
