"""Waivers: findings that a user accepts for a stated reason. They stay in the report and fail nothing."""

from pathlib import Path
from typing import Literal

from pydantic import field_validator, model_validator

from audit.core.errors import AuditError
from audit.core.inputs.settings import parse_toml, read_settings_text, validated
from audit.core.manifest.base import StrictModel
from audit.core.report_data.findings import CheckResult, Finding, WaiverResult
from checks.registry import find


class Waiver(StrictModel):
    check: str | None = None
    fingerprint: str | None = None
    reason: str

    @field_validator("reason")
    @classmethod
    def _is_given(cls, reason: str) -> str:
        if not reason.strip():
            raise ValueError("a waiver needs a reason")
        return reason

    @model_validator(mode="after")
    def _names_something(self) -> "Waiver":
        if not (self.check or self.fingerprint):
            raise ValueError("a waiver needs a `fingerprint` or a `check`")
        try:
            if self.check:
                find(self.check)
        except AuditError as unknown:
            raise ValueError(str(unknown)) from None
        return self

    def covers(self, finding: Finding) -> bool:
        return self.check in (None, finding.check) and self.fingerprint in (
            None,
            finding.fingerprint,
            finding.cause_fingerprint,
        )


class _WaiverFile(StrictModel):
    version: Literal[1] = 1
    waivers: list[Waiver] = []


def read_waivers(path: Path) -> list[Waiver]:
    return validated(_WaiverFile, parse_toml(read_settings_text(path), str(path)), str(path)).waivers


def apply(
    waivers: list[Waiver], findings: list[Finding], results: list[CheckResult], whole: bool
) -> list[WaiverResult]:
    """Mark the findings that are waived. `whole` says that every check was run on the whole release."""
    ran = {result.check for result in results if result.status in ("pass", "fail")}
    applied = []
    for waiver in waivers:
        covered = [finding for finding in findings if waiver.covers(finding)]
        for finding in covered:
            finding.waiver = finding.waiver or waiver.reason
        could_match = waiver.check in ran if waiver.check else whole
        applied.append(
            WaiverResult(**waiver.model_dump(), matched=len(covered), stale=could_match and not covered)
        )
    return applied
