"""Puts a report's findings in the order of what they do to the paper's conclusions."""

import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from audit.core.report_data.findings import Bearing, Finding, Report, size_of

# A cause's rank is the product of these. So a design that may undo a conclusion (a warning) comes before
# a few wrong answers among thousands (an error), and the results before the repository's upkeep.
_BEARINGS: dict[Bearing, float] = {"conclusion": 10, "figure": 7, "answers": 5.5, "method": 3.5, "upkeep": 1}
_SEVERITIES = {"error": 1, "warning": 0.6, "note": 0.05}
_SLIGHT = 0.55
# A fault is slight if it touches less than this share of its kind.
SLIGHT_SHARE = 0.01


class Wording(BaseModel):
    """An entry of questions.toml."""

    bears_on: Bearing = "method"
    causes: dict[str, Bearing] = {}
    unit: str | None = None
    question: str = ""
    ask: str = ""


@cache
def wordings() -> dict[str, Wording]:
    entries = tomllib.loads(Path(__file__).with_name("questions.toml").read_text("utf-8"))
    return {check: Wording(**entry) for check, entry in entries.items()}


def rank(report: Report) -> None:
    """Sort the findings, give each its size where that is known, and give each check its questions."""
    examined = {result.check: result.examined for result in report.checks}
    for result in report.checks:
        wording = wordings().get(result.check, Wording())
        result.doc = result.doc.model_copy(update=wording.model_dump(include={"question", "ask", "bears_on"}))
    causes: dict[tuple[str, str, str], list[Finding]] = defaultdict(list)
    for finding in report.findings:
        wording = wordings().get(finding.check, Wording())
        finding.bears_on = finding.bears_on or wording.causes.get(finding.cause, wording.bears_on)
        if wording.unit and not finding.out_of and finding.count <= examined.get(finding.check, 0):
            finding.out_of, finding.unit = examined[finding.check], wording.unit
        causes[finding.check, finding.cause, finding.severity].append(finding)
    report.findings = [finding for cause in sorted(causes.values(), key=_place) for finding in cause]


def _place(cause: list[Finding]) -> tuple[float, float]:
    size = size_of(cause)
    share = size.count / size.out_of if size else SLIGHT_SHARE
    weight = _BEARINGS[cause[0].bears_on or "method"] * _SEVERITIES[cause[0].severity]
    return -weight * (_SLIGHT if share < SLIGHT_SHARE else 1), -share
