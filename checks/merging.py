"""Shortens a report: one finding for each cause, and one checklist for the state of the repository.

Checks make a finding for each place. Waivers and reported faults are matched on those, so this comes last.
"""

from collections import defaultdict
from typing import Any

from audit.core.report_data.findings import SEVERITIES, Finding, Report, places
from audit.core.wording import counted, listed
from checks.checklist import checklist, is_on_checklist
from checks.engine import MOST_LOCATIONS
from checks.registry import all_checks

# Errors and warnings about data or a paper have their own figures, so this many of one cause stay apart.
MOST_APART = 3
_SETTING_MARKERS = ("parse-fallback", "swallowed-errors")


def summarise(report: Report) -> None:
    report.findings = _with_markers_folded(_with_packages_folded(merged(report.findings)))
    report.checklist = checklist(report.checks, report.findings)


def merged(findings: list[Finding]) -> list[Finding]:
    """In the order given. What is waived stays apart from what is not."""
    by_cause: dict[tuple[Any, ...], list[Finding]] = defaultdict(list)
    for finding in findings:
        cause = finding.joins or finding.cause
        by_cause[finding.check, cause, finding.waiver, is_on_checklist(finding)].append(finding)
    joined = [each for same in by_cause.values() for each in ([_joined(same)] if _are_many(same) else same)]
    return sorted(joined, key=lambda finding: SEVERITIES.index(finding.severity))


def _with_packages_folded(findings: list[Finding]) -> list[Finding]:
    """Where there is no dependency file, that one finding says all that those for each package would."""
    whole = next((each for each in findings if each.cause == "No dependency file"), None)
    if whole is None:
        return findings
    packages = [each for each in findings if each.check == "undeclared-imports" and is_on_checklist(each)]
    return _folded(findings, whole, packages)


def _with_markers_folded(findings: list[Finding]) -> list[Finding]:
    """A marker of failure that the scoring leaves out is one cause, in both the data and the code."""
    for whole in [each for each in findings if each.check == "answer-validity" and each.severity == "note"]:
        stored = {part.subject["stored"] for part in places([whole]) if "stored" in part.subject}
        in_code = [
            each
            for each in findings
            if each.check in _SETTING_MARKERS
            and each.severity == "note"
            and each.subject.get("value") in stored
        ]
        findings = _folded(findings, whole, in_code)
    return findings


def _folded(findings: list[Finding], whole: Finding, others: list[Finding]) -> list[Finding]:
    """With the others as parts of the whole, whose words stay as they are."""
    others = [each for each in others if each.waiver == whole.waiver]
    if others:
        whole.parts = places([whole.model_copy(), *others])
    return [each for each in findings if each not in others]


def _are_many(same: list[Finding]) -> bool:
    are_notes = all(finding.severity == "note" for finding in same)
    always = are_notes or same[0].joins or all_checks()[same[0].check].family in ("code", "repository")
    return len(same) > (1 if always else MOST_APART)


def _joined(parts: list[Finding]) -> Finding:
    """Worded as the worst of them, and of those that count a part of the data, as the largest."""
    parts = sorted(
        parts, key=lambda part: (SEVERITIES.index(part.severity), -part.count if part.out_of else 0)
    )
    first, others = parts[0], parts[1:]
    # The first place of each comes before the second of any, so that the limit drops no part.
    ranked = sorted((pair for part in parts for pair in enumerate(part.locations)), key=lambda pair: pair[0])
    spots = {(place.path, place.line, place.pointer): place for _, place in ranked}
    is_one_unit = all(part.out_of and part.unit == first.unit for part in parts)
    count = sum(part.count for part in parts)
    total = f" Together they concern {counted(count, first.unit)}." if is_one_unit and first.unit else ""
    return first.model_copy(
        update={
            "fingerprint": first.cause_fingerprint,
            "cause": first.joins or first.cause,
            "message": _message(parts) + total,
            "subject": dict(
                pair for pair in first.subject.items() if all(pair in p.subject.items() for p in others)
            ),
            "count": count,
            "out_of": sum(part.out_of or 0 for part in parts) if is_one_unit else None,
            "locations": list(spots.values())[:MOST_LOCATIONS],
            "parts": parts,
        }
    )


def _message(parts: list[Finding]) -> str:
    """The checklist names each of its few causes."""
    by_cause = defaultdict(list)
    for part in parts:
        by_cause[part.cause if is_on_checklist(part) else ""].append(part)
    told = (f"{first.message} {_the_rest(first, rest) if rest else ''}" for first, *rest in by_cause.values())
    return " ".join(text.strip() for text in told)


def _the_rest(first: Finding, others: list[Finding]) -> str:
    """Where they are, and the one label that tells them apart, such as the model, the module or the value."""
    labels = {
        name for part in others for name in part.subject if part.subject[name] != first.subject.get(name)
    }
    told_by = {"model"} if "model" in labels else labels - {"path"}
    levels = [part.subject.get(name) for name in told_by for part in others]
    which = f" ({listed(dict.fromkeys(levels))})" if len(levels) == len(others) and all(levels) else ""
    files = dict.fromkeys(part.locations[0].path for part in others if part.locations)
    where = f", in {listed(files) if len(files) < 3 else counted(len(files), 'file')}" if files else ""
    return f"There {'is' if len(others) == 1 else 'are'} {len(others):,} more like this{which}{where}."
