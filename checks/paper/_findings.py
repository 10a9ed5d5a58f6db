"""Findings about claims carry the claims' sources and caveats, and are no graver than those allow."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from audit.core.errors import Undefined
from audit.core.manifest.claims import Stated
from audit.core.report_data.findings import SEVERITIES, Finding, Severity
from checks.outcome import Outcome

Kind = TypeVar("Kind", bound=Stated)


def mildest(*severities: Severity) -> Severity:
    return max(severities, key=SEVERITIES.index)


def about(claims: Sequence[Stated], finding: Finding) -> Finding:
    """Complete a finding about the first of these claims, which rests on all of them."""
    notes = [finding.working]
    for claim in claims:
        notes += [claim.caveat, claim.doubt, claim.assumes and f"This assumes that {claim.assumes}."]
        ceiling: Severity = "note" if claim.doubt else "warning" if claim.assumes else "error"
        finding.severity = mildest(finding.severity, ceiling)
    if sources := "; ".join(dict.fromkeys(claim.source for claim in claims if claim.source)):
        notes.append(f"Source: {sources}.")
    finding.working = " ".join(dict.fromkeys(filter(None, notes))) or None
    finding.subject = {"claim": claims[0].id} | finding.subject
    return finding


def not_covered(claim: Stated, why: object) -> str:
    return f"claim {claim.id}: {why}"


def examine(claims: Iterable[Kind], test: Callable[[Kind], Iterable[Finding]]) -> Outcome:
    """Put each claim to a test, which raises `Undefined` for one that it cannot decide."""
    outcome = Outcome(0)
    for claim in claims:
        try:
            outcome.findings += [about([claim], finding) for finding in test(claim)]
            outcome.examined += 1
        except Undefined as why:
            outcome.left_out.append(not_covered(claim, why))
    return outcome
