"""A claim differs from the value recomputed from the release's data.

Method: A claim names a registered statistic and a filter. The statistic is computed as published, from what
the release stored, and must lie in the claim's rounding interval. An unknown statistic is not checked, and
files whose reading is in doubt enter no statistic. A difference is a warning at most where some result
files were left out, and a note where their reading is only a guess, or on data other than the pinned commit.

Consequence: The released outputs are not those behind the paper, or the paper misreports them.

Example: The paper counts 39,240 records, and the release holds 62,160 answers.

Remedy: Release the outputs that the paper used, or correct the figure.
"""

from dataclasses import replace

from audit.core.errors import Undefined
from audit.core.manifest.claims import Claim, Statement
from audit.core.release import Release
from audit.core.report_data.findings import ClaimResult, Finding
from checks.outcome import Outcome
from checks.paper._comparing import Comparable, Comparison, compare
from checks.paper._figures import Figures
from checks.paper._findings import about, mildest
from checks.paper._recomputing import Recomputer
from reanalysis.pipelines.usable import usable


def check(release: Release, claims: list[Claim], figures: Figures, recomputer: Recomputer) -> Outcome:
    outcome = Outcome(0)
    _, caveats = usable(release)
    undecided: dict[str, list[str]] = {}
    for claim in claims:
        if not isinstance(claim, Comparable | Statement):
            continue
        printed = figures.printed(claim)
        row = ClaimResult(
            id=claim.id, text=claim.text, source=claim.source, printed=printed, outcome="not_checked"
        )
        outcome.claims.append(row)
        if isinstance(claim, Statement) or not claim.statistic:
            row.reason = "no statistic is given for recomputing it"
            continue
        try:
            comparison = compare(claim, claim.statistic, recomputer, figures)
            if not comparison.agrees and claim.is_of_chosen_runs and claim.statistic in ("sd", "d"):
                # NumPy's default divides by n.
                over_n = compare(claim, claim.statistic, Recomputer(release, ddof=0), figures)
                comparison = (
                    replace(over_n, detail="The SD is taken over n.") if over_n.agrees else comparison
                )
        except Undefined as why:
            row.reason = str(why)
            undecided.setdefault(row.reason, []).append(claim.id)
            continue
        outcome.examined += 1
        row.outcome = "agrees" if comparison.agrees else "differs"
        row.recomputed = comparison.recomputed
        row.reason = " ".join(filter(None, [comparison.detail, claim.reading])) or None
        if not comparison.agrees:
            outcome.findings.append(about([claim], _finding(release, claim, row, comparison, caveats)))
    outcome.left_out = _left_out(undecided, outcome.examined)
    return outcome


def _finding(
    release: Release, claim: Comparable, row: ClaimResult, comparison: Comparison, caveats: list[str]
) -> Finding:
    severity, notes = comparison.severity, [row.reason]
    if caveats:
        severity = mildest(severity, "warning")
        notes += ["What was not read may explain this.", *caveats]
    if claim.reading:
        severity = "note"
    if release.guessed():
        severity = "note"
        notes.append("How some files were read is a guess that nothing confirms, and may explain this.")
    if release.off_pin:
        severity = "note"
        notes.append("These data are not the pinned commit, so the paper may not describe them.")
    source = "these data give" if release.off_pin else "the released data give"
    return Finding(
        severity=severity,
        cause=f"A claim differs from {'these' if release.off_pin else 'the released'} data",
        message=f"{row.text}: the paper has {row.printed}, and {source} {row.recomputed}.",
        observed=row.recomputed if comparison.value is None else comparison.value,
        expected=row.printed,
        working=" ".join(filter(None, notes)),
    )


def _left_out(undecided: dict[str, list[str]], examined: int) -> list[str]:
    if not examined and len(undecided) <= 1:
        return list(undecided) or ["no claim names a statistic"]
    return [
        f"{'claim' if len(ids) == 1 else 'claims'} {', '.join(ids)}: {why}" for why, ids in undecided.items()
    ]
