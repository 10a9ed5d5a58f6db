"""Sets the faults that others have reported beside this run's findings."""

import re

from audit.core.manifest.claims import Reported
from audit.core.manifest.formula import is_number, rounded
from audit.core.printed import exact
from audit.core.release import Release
from audit.core.report_data.findings import CheckResult, Finding, ReportedResult
from audit.core.wording import counted, listed


def judge(release: Release, results: list[CheckResult], findings: list[Finding]) -> list[ReportedResult]:
    by_name = {result.check: result for result in results}
    return [
        _judged(fault, release, by_name.get(fault.check or ""), findings)
        for fault in release.manifest.reported
    ]


def _judged(
    fault: Reported, release: Release, result: CheckResult | None, findings: list[Finding]
) -> ReportedResult:
    row = ReportedResult(
        id=fault.id, check=fault.check, text=fault.text, source=fault.source, outcome="not_checked"
    )
    if result is None:
        row.reason = fault.why or f"there is no check named {fault.check}"
        return row
    if result.status in ("not_checked", "error"):
        row.reason = f"{fault.check} did not run: {result.reason}"
        return row
    matches = [finding for finding in findings if _is_the_same_fault(finding, fault)]
    row.fingerprints = [finding.fingerprint for finding in matches]
    where = " on these data" if release.off_pin else ""
    if matches and _is_circular(matches, result, release):
        row.reason = f"{fault.check} finds it in second-hand figures, which is no independent test"
    elif matches:
        row.outcome = "reproduced"
        row.reason = f"shown{where} by {counted(len(matches), 'finding')} of {fault.check}"
    elif gap := _gap(fault, result, release):
        row.reason = f"{fault.check} did not find it{where}, and could not cover everything: {gap}"
    else:
        row.outcome = "not_reproduced"
        others = ", though it has other findings" if result.status == "fail" else ""
        row.reason = f"{fault.check} ran and did not find it{where}{others}"
    return row


def _is_the_same_fault(finding: Finding, fault: Reported) -> bool:
    if finding.check != fault.check:
        return False
    if any(
        (finding.subject.get(key) or "").casefold() != level.casefold()
        for key, level in fault.subject.items()
    ):
        return False
    observed = str(finding.observed)
    if fault.observed and not (is_number(observed) and rounded(fault.observed).holds(float(exact(observed)))):
        return False
    places = [part for place in finding.locations for part in (place.path, place.excerpt)]
    words = "\n".join(filter(None, [finding.cause, finding.message, *finding.subject.values(), *places]))
    return all(re.search(pattern, words, re.IGNORECASE | re.MULTILINE) for pattern in fault.mentions)


def _is_circular(matches: list[Finding], result: CheckResult, release: Release) -> bool:
    """Figures that came with the report of a fault cannot confirm it."""
    from_figures = result.doc.family == "paper" and all(finding.basis == "derived" for finding in matches)
    return from_figures and release.manifest.paper.second_hand


def _gap(fault: Reported, result: CheckResult, release: Release) -> str | None:
    """What the check left out that may hold this fault."""
    if claim := fault.subject.get("claim"):
        named = re.search(rf"claims? (?:[^:;]*, )?{re.escape(claim)}[,:][^;]*", result.reason or "")
        return named[0] if named else None
    return _data_gap(fault, result, release) if result.doc.family == "data" else result.reason


def _data_gap(fault: Reported, result: CheckResult, release: Release) -> str | None:
    runs = release.tables.runs
    if cell := {label: level for label, level in fault.subject.items() if label in runs}:
        # What else was left out does not matter, if the very runs in question were read.
        own = runs[runs[list(cell)].eq(list(cell.values())).all(axis=1)]
        if own.empty:
            return f"no run has {listed(f'{label} {level}' for label, level in cell.items())}"
        return result.reason if own["group"].isin(release.doubts()).any() else None
    unread = int(release.tables.files["unread_results"].sum())
    return f"{counted(unread, 'file')} that may hold results went unread" if unread else result.reason
