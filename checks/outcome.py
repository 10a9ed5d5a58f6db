"""What a check hands back to the engine."""

from dataclasses import dataclass, field

from audit.core.report_data.exhibits import Table
from audit.core.report_data.findings import ClaimResult, Finding


class NotChecked(Exception):
    """Raised by a check, or by one of its inputs, that has nothing to go on. The message is the reason."""


@dataclass
class Outcome:
    examined: int
    findings: list[Finding] = field(default_factory=list)
    # Each part of the release that was left out, and why.
    left_out: list[str] = field(default_factory=list)
    # What a pass means, where that is less or more than "nothing is wrong".
    passed: str | None = None
    claims: list[ClaimResult] = field(default_factory=list)
    exhibits: list[Table] = field(default_factory=list)
    # Files to write beside the report, by name.
    attachments: dict[str, str] = field(default_factory=dict)
