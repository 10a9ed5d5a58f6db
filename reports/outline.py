"""A report's findings and checks, arranged in the order that a reader meets them."""

import hashlib
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import get_args

from audit.core.report_data.findings import (
    SEVERITIES,
    Bearing,
    CheckDoc,
    CheckResult,
    Finding,
    Report,
    Severity,
    size_of,
)
from audit.core.wording import counted, listed
from reports.plain import words
from reports.reading import is_partial, qualified

SEVERITY_MEANINGS: dict[Severity, str] = {
    "error": "a number or claim is wrong",
    "warning": "a result may not mean what it seems to",
    "note": "worth knowing",
}
BASIS_MEANINGS = {"verified": "computed from the release", "derived": "from printed figures alone"}
_BEARING_MEANINGS: dict[Bearing | None, str] = {
    "conclusion": "may change a conclusion",
    "figure": "affects a reported figure",
    "answers": "affects the data",
    "method": "may affect the results",
    "upkeep": "affects reuse, not the results",
}
_OUTCOME_PLURALS = {
    "differs": "differ",
    "agrees": "agree",
    "reproduced": "reproduced",
    "not_reproduced": "not reproduced",
    "not_checked": "not checked",
}
_NOT_FOR_ONE_CHECK = {"--select", "--ignore", "--seed", "--resamples", "--without", "--humans"}
# If these did not run, that matters more than a check that suits only some designs.
_ASKED_OF_ANY_STUDY = {"paper-figures", "claim-vs-data", "score-mismatch", "scoring-key", "silent-defaults"}
_EXTENTS = {
    "error": "crashed",
    "not_checked": "not checked",
    "pass": "checked in part",
    "fail": "checked in part",
}


@dataclass
class Cause:
    """The findings that share a check, a heading and a severity, and are all waived or all not."""

    check: str
    title: str
    severity: Severity
    waived: bool
    findings: list[Finding] = field(default_factory=list)

    @property
    def derived(self) -> bool:
        return all(finding.basis == "derived" for finding in self.findings)

    @property
    def anchor(self) -> str:
        """The same in every report of this fault, so that a link to it lasts."""
        digest = hashlib.sha256(ascii([self.check, self.title]).encode()).hexdigest()
        return f"{'waived-' * self.waived}{self.severity}-{digest[:8]}"

    @property
    def is_upkeep(self) -> bool:
        return self.findings[0].bears_on == "upkeep"

    @property
    def size(self) -> str:
        """`2 of 62,160 answers`, or how many findings it has."""
        if size := size_of(self.findings):
            return f"{size.count:,} of {counted(size.out_of, size.unit)}"
        cases = sum(len(finding.parts) or 1 for finding in self.findings)
        return counted(cases, "case") if cases > 1 else ""

    @property
    def weight(self) -> str:
        """Its size, and what it bears on."""
        bearing = _BEARING_MEANINGS.get(self.findings[0].bears_on, "")
        return "; ".join(
            filter(None, [self.size, bearing, "from printed figures alone, not the data" * self.derived])
        )


@dataclass
class Gap:
    """The checks that one reason kept from running, or from covering the whole release."""

    extent: str
    reason: str
    checks: list[str]


def by_cause(findings: Iterable[Finding]) -> list[Cause]:
    """In the order given, with the waived last."""
    grouped: dict[tuple[str, str, Severity, bool], list[Finding]] = defaultdict(list)
    for finding in findings:
        grouped[finding.check, finding.cause, finding.severity, finding.waiver is not None].append(finding)
    return sorted((Cause(*key, members) for key, members in grouped.items()), key=lambda cause: cause.waived)


def by_model(headlines: list[str], models: list[str]) -> dict[str, list[str]]:
    """Headlines that begin `MODEL: ` go under that model, and the others, first, under no name."""
    grouped: dict[str, list[str]] = {"": []}
    for line in headlines:
        model = next((model for model in models if line.startswith(f"{model}: ")), "")
        grouped.setdefault(model, []).append(line.removeprefix(f"{model}: "))
    return {model: lines for model, lines in grouped.items() if lines}


class Outline:
    def __init__(self, report: Report) -> None:
        self._report = report
        in_checklist = {fingerprint for item in report.checklist for fingerprint in item.fingerprints}
        self.findings = [finding for finding in report.findings if finding.fingerprint not in in_checklist]
        self.causes = by_cause(self.findings)
        self.standing = [cause for cause in self.causes if not cause.waived]
        self.counts = Counter(finding.severity for finding in self.findings if finding.waiver is None)
        self.waived = len(self.findings) - self.counts.total()
        self.lacking = sum(item.status == "no" for item in report.checklist)
        self.passed = [result for result in report.checks if result.status == "pass"]
        self.ran = sum(result.status in ("pass", "fail") for result in report.checks)
        self.docs = defaultdict(CheckDoc, {result.check: result.doc for result in report.checks})

    @property
    def tally(self) -> str:
        """`2 errors and 1 note`. With none, it says how much was checked. Waived findings are not counted."""
        if found := listed(counted(self.counts[level], level) for level in SEVERITIES if self.counts[level]):
            return found
        if not self.ran:
            return "Nothing was checked"
        checks = len(self._report.checks)
        if self.ran < checks:
            return f"Only {self.ran} of {checks} checks ran, with no findings"
        return "No findings in the part that was read" if is_partial(self._report) else "No findings"

    @property
    def coverage(self) -> str:
        """What the tally rests on."""
        ran = f"{self.ran} of {counted(len(self._report.checks), 'check')} ran"
        parts = [f"{ran}; " * (ran not in self.tally) + f"{len(self.passed)} passed."]
        if self.waived:
            parts.append(f"Not counted: {counted(self.waived, 'waived finding')}.")
        if self.lacking:
            points = counted(len(self._report.checklist), "point")
            parts.append(f"The repository misses {self.lacking} of {points} on a checklist for reuse.")
        if is_partial(self._report):
            parts.append(
                "The audit is incomplete" + ("." if self.counts else ", so this is not an all-clear.")
            )
        return " ".join(parts)

    @property
    def claim_tally(self) -> str:
        return self._outcomes([claim.outcome for claim in self._report.claims])

    @property
    def reported_tally(self) -> str:
        return self._outcomes([entry.outcome for entry in self._report.reported])

    @property
    def gaps(self) -> list[Gap]:
        """The gravest extent first, and within it the reason that stopped most checks."""
        grouped: dict[tuple[str, str], list[str]] = defaultdict(list)
        for result in sorted(self._report.checks, key=_rank):
            if result.reason or result.status in ("error", "not_checked"):
                grouped[_EXTENTS[result.status], result.reason or "no reason was given"].append(result.check)
        gaps = [Gap(*key, checks) for key, checks in grouped.items()]
        return sorted(gaps, key=lambda gap: (list(_EXTENTS.values()).index(gap.extent), -len(gap.checks)))

    @property
    def open_questions(self) -> list[str]:
        """Those of the checks that did not run, the weightiest first."""
        unrun = [result for result in self._report.checks if result.status in ("error", "not_checked")]
        return [self.question(result.check) for result in sorted(unrun, key=_rank)]

    def question(self, check: str) -> str:
        return self.docs[check].question or check

    def foremost(self, most: int) -> list[Cause]:
        """The weightiest causes. A check's third cause waits for the other checks' errors and warnings."""
        turns: Counter[str] = Counter()
        ranked = []
        for position, cause in enumerate(self.standing):
            turns[cause.check] += 1
            ranked.append((cause.severity == "note" or cause.is_upkeep, turns[cause.check] > 2, position))
        return [self.standing[position] for position in sorted(rank[-1] for rank in sorted(ranked)[:most])]

    def command(self, check: str) -> str | None:
        """The command that reproduces one check's findings, in a folder of their own."""
        typed = shlex.split(self._report.run.command)
        if not typed:
            return None
        pairs = zip(typed[2:], typed[1:], strict=False)
        kept = [word for word, previous in pairs if not _NOT_FOR_ONE_CHECK & {word, previous}]
        return shlex.join(["audit", "check", *kept, "--select", check, "--out", f"audit-{check}"])

    def _outcomes(self, outcomes: list[str]) -> str:
        """`3 differ and 1 not checked, on these data`."""
        parts = [
            counted(outcomes.count(outcome), words(outcome), plural)
            for outcome, plural in _OUTCOME_PLURALS.items()
            if outcome in outcomes
        ]
        return qualified(listed(parts), self._report.release)


def _rank(result: CheckResult) -> tuple[bool, int]:
    return result.check not in _ASKED_OF_ANY_STUDY, get_args(Bearing).index(result.doc.bears_on)
