import json
import os
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest

from audit.core.report_data.findings import Location, Report
from reports.sarif import report_sarif
from tests.reports import samples


def run_of(report):
    (run,) = json.loads(report_sarif(report))["runs"]
    return run


def awkward_report(label):
    same = Location(path=label, line=0, pointer="/0/answers")
    findings = [
        samples.finding(0, label, locations=[same] * 3, observed=float("nan")),
        samples.finding(1, label, check="unlisted", locations=[], waiver=label),
    ]
    return samples.report(label, findings=findings)


def test_it_validates_against_the_official_schema():
    place = os.environ.get("AUDIT_TEST_SARIF_SCHEMA")
    if not place:
        pytest.skip("AUDIT_TEST_SARIF_SCHEMA does not name a copy of OASIS's sarif-schema-2.1.0.json")
    validator = jsonschema.Draft4Validator(json.loads(Path(place).read_bytes()))
    empty = Report(release=samples.provenance().release)
    for report in (empty, samples.report(), *map(awkward_report, samples.HOSTILE.values())):
        assert list(validator.iter_errors(json.loads(report_sarif(report)))) == []


def test_a_result_has_its_rule_place_and_fingerprint():
    run = run_of(samples.report("my café #1"))
    result = run["results"][8]
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert (rule["id"], result["level"]) == ("implied-runs", "warning")
    assert "Remedy for implied-runs." in rule["help"]["text"]
    assert result["partialFingerprints"] == {"traitAudit/v1": "0000000000000008"}
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "results/my%20caf%C3%A9%20%231.csv"
    assert place["region"]["startLine"] == 7


def test_a_file_name_that_is_not_utf8_keeps_its_bytes():
    place = run_of(awkward_report("caf\udce9"))["results"][0]["locations"][0]["physicalLocation"]
    assert unquote(place["artifactLocation"]["uri"], "latin-1") == "café"
    assert place["region"] == {"startLine": 1}


def test_a_waived_finding_opens_no_alert():
    report = samples.report()
    run = run_of(report)
    (waived,) = run["properties"]["waived"]
    assert waived["waiver"] == "alpha is private"
    shown = [result["partialFingerprints"]["traitAudit/v1"] for result in run["results"]]
    assert sorted([*shown, waived["fingerprint"]]) == sorted(
        finding.fingerprint for finding in report.findings
    )


def test_a_finding_about_no_one_file_still_has_a_location():
    report = samples.report(findings=[samples.finding(locations=[])], front_file="Readme.rst")
    (location,) = run_of(report)["results"][0]["locations"]
    assert location["physicalLocation"]["artifactLocation"]["uri"] == "Readme.rst"


def test_checks_that_did_not_run_are_notifications():
    (invocation,) = run_of(samples.report())["invocations"]
    messages = [note["message"]["text"] for note in invocation["toolExecutionNotifications"]]
    assert "silent-defaults (not checked): there are no replies" in messages
    assert "duplicate-runs (checked in part): alpha has one run" in messages
    assert invocation["executionSuccessful"] is False


def test_a_message_holds_no_link_or_placeholder():
    report = samples.report(findings=[samples.finding(message="[a](https://example.invalid) {0}")])
    assert run_of(report)["results"][0]["message"]["text"] == r"\[a\](https://example.invalid) {{0}}"
