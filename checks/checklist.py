"""The state of a repository in a few lines. None of it changes a result, so it is kept apart."""

from typing import NamedTuple

from audit.core.report_data.findings import ChecklistItem, CheckResult, Finding, places

# A finding with one of these as `observed` matters more than its cause says, and stays off the checklist.
REAL_KEY, OWN_MODULE = "what looks like a real key", "a module of the authors' own"


class _Question(NamedTuple):
    label: str
    # The first decides whether the question was examined.
    checks: tuple[str, ...]
    # The causes that answer it. With none listed, all do.
    causes: tuple[str, ...] = ()


_QUESTIONS = (
    _Question("Licence", ("licence",)),
    _Question("Tests", ("tests-and-ci",), ("No tests",)),
    _Question(
        "Continuous integration", ("tests-and-ci",), ("No continuous integration", "Unreadable CI file")
    ),
    _Question(
        "Dependencies",
        ("environment", "undeclared-imports"),
        ("No dependency file", "Unreadable dependency file", "Unpinned dependencies", "Undeclared import"),
    ),
    _Question("Instructions", ("run-instructions",)),
    _Question(
        "Runs without editing",
        ("hardcoded-config", "unmade-directories", "missing-inputs"),
        (
            "Key is set in the source",
            "Model is set in the source",
            "Absolute path",
            "Output folder is never made",
            "Input file is in another place",
        ),
    ),
)


def is_on_checklist(finding: Finding) -> bool:
    return any(_answers(finding, question) for question in _QUESTIONS)


def _answers(finding: Finding, question: _Question) -> bool:
    is_listed = finding.check in question.checks and (not question.causes or finding.cause in question.causes)
    return is_listed and finding.observed not in (REAL_KEY, OWN_MODULE)


def checklist(results: list[CheckResult], findings: list[Finding]) -> list[ChecklistItem]:
    """Empty if none of its checks ran, as for a folder of data."""
    by_name = {result.check: result for result in results}
    items = [
        _item(each, by_name[each.checks[0]], findings) for each in _QUESTIONS if each.checks[0] in by_name
    ]
    return items if any(item.status != "not_checked" for item in items) else []


def _item(question: _Question, result: CheckResult, findings: list[Finding]) -> ChecklistItem:
    item = ChecklistItem(label=question.label, check=result.check, status="yes")
    if own := [each for each in findings if any(_answers(part, question) for part in places([each]))]:
        item.status, item.fingerprints = "no", [finding.fingerprint for finding in own]
        item.text = " ".join(_text(finding, question) for finding in own)
    elif result.status not in ("pass", "fail"):
        item.status, item.text = "not_checked", result.reason or ""
    return item


def _text(finding: Finding, question: _Question) -> str:
    """One finding may answer two questions, as that of tests and continuous integration does."""
    own = [part for part in places([finding]) if _answers(part, question)]
    text = finding.message if len(own) == len(places([finding])) else own[0].message
    return f"{text} (Waived: {finding.waiver})" if finding.waiver else text
