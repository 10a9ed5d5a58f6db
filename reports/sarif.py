"""report.sarif: the findings in SARIF 2.1.0, for code scanning services and editors."""

import re
from typing import Any

from audit.core.output.unprintable import visible
from audit.core.report_data.findings import CheckDoc, Finding, Location, Report, places
from reports import reading
from reports.jsonfile import dumps
from reports.outline import Gap, Outline
from reports.plain import shortened

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
FINGERPRINT_KEY = "traitAudit/v1"
# GitHub's limits: it refuses a file with more results, and a rule's description may be no longer.
MOST_RESULTS = 25_000
_MOST_DESCRIPTION = 1000

Json = dict[str, Any]


def report_sarif(report: Report) -> str:
    docs = {finding.check: CheckDoc() for finding in report.findings}
    docs |= {result.check: result.doc for result in report.checks}
    index = {check: position for position, check in enumerate(docs)}
    driver = {
        "name": "trait-audit",
        "version": report.run.versions.get("trait-audit"),
        "rules": [_rule(check, doc) for check, doc in docs.items()],
    }
    # GitHub ignores `suppressions`, and would open an alert for a waived result.
    standing = [finding for finding in places(report.findings) if finding.waiver is None]
    waived = [finding for finding in places(report.findings) if finding.waiver is not None]
    run = {
        "tool": {"driver": _present(driver)},
        "invocations": [_invocation(report, index)],
        "results": [
            _result(finding, index[finding.check], report.front_file) for finding in standing[:MOST_RESULTS]
        ],
        "properties": {
            "release": report.release.model_dump(),
            "waived": [finding.model_dump(include={"check", "fingerprint", "waiver"}) for finding in waived],
            "resultsLeftOut": len(standing[MOST_RESULTS:]),
        },
    }
    return dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(check: str, doc: CheckDoc) -> Json:
    summary = doc.summary or check
    parts = {"Method": doc.method, "Consequence": doc.consequence, "Remedy": doc.remedy}
    explained = "\n\n".join(f"{name}: {text}" for name, text in parts.items() if text)
    return {
        "id": check,
        "name": check.title().replace("-", ""),
        "shortDescription": {"text": summary},
        "fullDescription": {
            "text": shortened(" ".join(f"{summary} {doc.consequence}".split()), _MOST_DESCRIPTION)
        },
        "help": {"text": explained or summary},
        "properties": {"tags": [doc.family] if doc.family else []},
    }


def _result(finding: Finding, rule_index: int, front_file: str) -> Json:
    # GitHub rejects the whole file if one result has no location.
    located = [location for location in finding.locations if location.path]
    first, *others = [_location(location) for location in located or [Location(path=front_file)]]
    details = {"cause", "basis", "subject", "observed", "expected", "count", "working"}
    result = {
        "ruleId": finding.check,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(finding.message),
        # Viewers show only the first of `locations`, so the others are given as related.
        "locations": [first],
        "relatedLocations": [{"id": number, **place} for number, place in enumerate(others, 1)] or None,
        "partialFingerprints": {FINGERPRINT_KEY: finding.fingerprint},
        "properties": finding.model_dump(include=details),
    }
    return _present(result)


def _location(location: Location) -> Json:
    physical: Json = {"artifactLocation": {"uri": reading.quoted(location.path), "uriBaseId": "%SRCROOT%"}}
    snippet = {"text": location.excerpt} if location.excerpt and location.line else None
    physical["region"] = _present({"startLine": max(location.line or 1, 1), "snippet": snippet})
    logical = [{"fullyQualifiedName": location.pointer}] if location.pointer else None
    return _present({"physicalLocation": physical, "logicalLocations": logical})


def _invocation(report: Report, index: dict[str, int]) -> Json:
    notifications = [
        *({"level": "note", "message": _message(notice)} for notice in report.release.notices),
        *({"level": "error", "message": _message(reason)} for reason in report.incomplete),
        *(_gap(gap, check, index[check]) for gap in Outline(report).gaps for check in gap.checks),
    ]
    return {"executionSuccessful": not report.incomplete, "toolExecutionNotifications": notifications}


def _gap(gap: Gap, check: str, rule_index: int) -> Json:
    return {
        "level": "error" if gap.extent == "crashed" else "warning",
        "message": _message(f"{check} ({gap.extent}): {gap.reason}"),
        "associatedRule": {"id": check, "index": rule_index},
    }


def _message(text: str) -> Json:
    """In a message `[text](target)` is a link and `{0}` a placeholder, unless escaped (SARIF 3.11.5-6)."""
    shown = visible(text)
    if "](" in shown:
        shown = re.sub(r"[\\\[\]]", r"\\\g<0>", shown)
    return {"text": shown.replace("{", "{{").replace("}", "}}")}


def _present(fields: Json) -> Json:
    """SARIF has no null: an absent value is an absent key."""
    return {key: value for key, value in fields.items() if value is not None}
