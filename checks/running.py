"""Runs the chosen checks on a release and gathers what they give into a report."""

from collections.abc import Sequence

from audit.core.output.progress import progress
from audit.core.release import Release
from audit.core.report_data.describing import provenance
from audit.core.report_data.findings import SEVERITIES, CheckDoc, CheckResult, Report
from checks import waivers
from checks.kept import KeepingEngine
from checks.merging import summarise
from checks.registry import all_checks
from checks.reported import judge


def run_checks(release: Release, chosen: set[str], waived: Sequence[waivers.Waiver] = ()) -> Report:
    report = Report(**dict(provenance(release)))
    engine = KeepingEngine(release)
    with progress("Checking") as update:
        for done, check in enumerate(all_checks().values()):
            update(done, len(all_checks()))
            if check.name not in chosen:
                doc = CheckDoc(family=check.family, **check.doc)
                report.checks.append(
                    CheckResult(check=check.name, status="not_checked", reason="not selected", doc=doc)
                )
                continue
            result, outcome = engine.run(check)
            report.checks.append(result)
            report.findings += outcome.findings
            report.claims += outcome.claims
            report.exhibits += outcome.exhibits
            report.attachments |= outcome.attachments
    report.incomplete += [
        f"{result.check}: {result.reason}" for result in report.checks if result.status == "error"
    ]
    everything = chosen == set(all_checks())
    if (
        everything
        and not report.incomplete
        and all(result.status == "not_checked" for result in report.checks)
    ):
        report.incomplete.append("No check found anything to examine, so this is no all-clear")
    report.findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    whole = everything and not report.incomplete
    report.waivers = waivers.apply(list(waived), report.findings, report.checks, whole)
    report.reported = judge(release, report.checks, report.findings)
    summarise(report)
    return report
