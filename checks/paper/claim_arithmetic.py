"""A printed product, ratio, share or mean is impossible, given rounding.

Method: Each printed number stands for the exact interval that rounds to it, and a tie may go either
way. A claim with a `formula` must overlap the interval that the formula allows. A share or mean with an
`n` must be a whole number over n (the GRIM test). No repository is needed.

Consequence: At least one of the figures is misprinted, or was not computed as the paper says.

Example: A mean of 3.40 cannot come from 7 whole answers: 23/7 is 3.29 and 24/7 is 3.43. A mean of 3.4 can.

Remedy: Recompute the figure, or state the number of cases that it really rests on.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

from audit.core.manifest.claims import Claim, Figure, Range
from audit.core.manifest.formula import rounded
from audit.core.printed import Interval
from audit.core.report_data.findings import Finding
from checks.outcome import NotChecked, Outcome
from checks.paper._figures import Figures, overlap, stands_for
from checks.paper._findings import examine
from reanalysis.stats.grim import totals

_NONE_TO_ALL = Interval(Fraction(0), Fraction(1))


def check(claims: list[Claim], figures: Figures) -> Outcome:
    testable = [claim for claim in claims if isinstance(claim, Figure | Range) and _has_arithmetic(claim)]
    if not testable:
        raise NotChecked("no claim has a `formula` or an `n` to check its figure against")
    return examine(
        testable,
        lambda claim: _of_range(claim, figures) if isinstance(claim, Range) else _of_figure(claim, figures),
    )


def _has_arithmetic(claim: Figure | Range) -> bool:
    """A bare figure can be impossible, but that it is possible shows nothing."""
    if isinstance(claim, Range):
        return bool(claim.n) or _runs_backwards(claim)
    return bool(claim.n or claim.formula) or _is_out_of_bounds(claim)


def _runs_backwards(claim: Range) -> bool:
    return rounded(claim.low).low > rounded(claim.high).high


def _is_out_of_bounds(claim: Figure) -> bool:
    return claim.kind == "share" and not overlap(stands_for(claim), _NONE_TO_ALL)


def _of_range(claim: Range, figures: Figures) -> Iterator[Finding]:
    if _runs_backwards(claim):
        yield _impossible(claim, claim.low, "A range runs backwards", f"is above its upper end, {claim.high}")
    if claim.n:
        for end, printed in {"low": claim.low, "high": claim.high}.items():
            for finding in _against_n(claim, printed, figures.count(claim.n)):
                finding.subject = {"end": end}
                yield finding


def _of_figure(claim: Figure, figures: Figures) -> Iterator[Finding]:
    if claim.formula:
        yield from _against_formula(claim, figures.filled(claim.formula), figures.allows(claim.formula))
    if _is_out_of_bounds(claim):
        yield _impossible(claim, claim.value, "A share is out of bounds", "is not between none and all")
    elif claim.n:
        yield from _against_n(claim, claim.value, figures.count(claim.n))


def _against_formula(claim: Figure, formula: str, allowed: Interval) -> Iterator[Finding]:
    if overlap(stands_for(claim), allowed):
        return
    exactly = allowed.low == allowed.high
    result = f"{float(allowed.low):,.12g}" if exactly else " to ".join(f"{float(end):.5g}" for end in allowed)
    problem = f"does not follow from {formula}, which {'gives' if exactly else 'allows'} {result}"
    finding = _impossible(claim, claim.value, "A figure does not follow from its parts", problem)
    finding.expected = result
    if claim.kind != "count":
        finding.working = f"{claim.value} stands for {stands_for(claim)}."
    yield finding


def _against_n(claim: Figure | Range, printed: str, n: int) -> Iterator[Finding]:
    stated = rounded(printed)
    if totals(stated, n):
        return
    below = math.floor(stated.low * n)
    nearest = " and ".join(f"{total:,}/{n:,} = {total / n:.5g}" for total in (below, below + 1))
    cause = "A share or mean cannot come from its number of cases"
    finding = _impossible(claim, printed, cause, f"is not a whole number over {n:,}, however it was rounded")
    finding.expected = nearest
    finding.working = f"{printed} stands for {stated}. The nearest possible values are {nearest}."
    yield finding


def _impossible(claim: Figure | Range, printed: str, cause: str, problem: str) -> Finding:
    message = f"{claim.text}: {printed} {problem}."
    return Finding(severity="error", basis="derived", cause=cause, message=message, observed=printed)
