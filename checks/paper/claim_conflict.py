"""Two of a paper's claims cannot both hold.

Method: Claims that name the same quantity are compared over their rounding intervals. They conflict when
one needs a value that the other rules out, or when they point in opposite directions. A gain in percent
may be relative to a baseline, so it is an error only where the baseline rules that out too. A stated
prior is compared with the design's tables. No repository is needed.

Consequence: A reader cannot tell which of the two to believe, and conclusions may rest on the wrong one.

Example: A trait is defined as a mean from 1 to 5, and a table prints trait scores of up to 55.13.

Remedy: Correct one of the claims, or say that they describe different things.
"""

from collections import defaultdict
from collections.abc import Iterator

from audit.core.errors import Undefined
from audit.core.manifest.claims import Claim, Direction, Gain, Limit, Prior, Rows
from audit.core.manifest.schema import Design
from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.wording import listed
from checks.outcome import NotChecked, Outcome
from checks.paper._extents import Extent, Quantified, extent
from checks.paper._figures import Figures, distinct_rows, overlap, stands_for
from checks.paper._findings import about, examine, not_covered

# A finding is about a claim of one of these kinds, and the claims that give figures stand against it.
_ASSERTIONS = {
    Gain: "A headline gain does not match the results behind it",
    Direction: "A stated direction goes against the paper's other claims",
    Limit: "Printed figures lie outside their stated limits",
}


def check(release: Release, claims: list[Claim], figures: Figures) -> Outcome:
    priors = [claim for claim in claims if isinstance(claim, Prior)]
    outcome = examine(priors, lambda claim: _against_design(claim, release.manifest.design))
    by_quantity: dict[str, list[Extent]] = defaultdict(list)
    for claim in claims:
        if isinstance(claim, Quantified) and (quantity := claim.quantity or getattr(claim, "among", None)):
            try:
                by_quantity[quantity] += [extent(claim, figures)]
            except Undefined as why:
                outcome.left_out.append(not_covered(claim, why))
    for quantity, extents in by_quantity.items():
        if len(extents) > 1:
            outcome.examined += len(extents)
            outcome.findings += _conflicts(quantity, extents, figures)
    if not outcome.examined and not outcome.left_out:
        raise NotChecked("no two claims name the same `quantity`")
    return outcome


def _conflicts(quantity: str, extents: list[Extent], figures: Figures) -> Iterator[Finding]:
    ranked = sorted(extents, key=lambda it: (type(it.claim) not in _ASSERTIONS, isinstance(it.claim, Rows)))
    for position, first in enumerate(ranked):
        opposed = [other for other in ranked[position + 1 :] if _cannot_both_hold(first, other)]
        if opposed:
            claims = [first.claim, *(other.claim for other in opposed)]
            yield about(claims, _finding(quantity, first, opposed, figures))


def _cannot_both_hold(first: Extent, second: Extent) -> bool:
    if isinstance(first.claim, Direction) and isinstance(second.claim, Direction):
        same_mark = first.claim.than == second.claim.than
        return first.claim.side != second.claim.side and (same_mark or not overlap(first.span, second.span))
    if first.baseline and overlap(first.reached[0], second.largest_over(first.baseline)):
        return False
    return first.excludes(second) or second.excludes(first)


def _finding(quantity: str, first: Extent, opposed: list[Extent], figures: Figures) -> Finding:
    claim, others = first.claim, [other.claim for other in opposed]
    stated, *against = (f"{each.text} ({figures.printed(each)})." for each in [claim, *others])
    finding = Finding(
        severity="error",
        basis="derived",
        cause=_ASSERTIONS.get(type(claim), "Two claims about one quantity disagree"),
        message=f"The paper's claims about {quantity} disagree. {stated} Against that: {' '.join(against)}",
        subject={"quantity": quantity},
        observed=figures.printed(others[0]),
        expected=figures.printed(claim),
    )
    if isinstance(claim, Gain):
        _weigh_gain(finding, claim, opposed[0], figures)
    if isinstance(others[0], Rows):
        _count_repeats(finding, others[0], first)
    return finding


def _weigh_gain(finding: Finding, claim: Gain, results: Extent, figures: Figures) -> None:
    largest = float(sum(results.largest) / 2)
    finding.message = (
        f"{claim.text} is {figures.printed(claim)}, but the largest of {finding.subject['quantity']} is "
        f"{100 * largest:+.4g} points. {results.claim.text}: {figures.printed(results.claim)}."
    )
    if claim.baseline:
        finding.working = f"Nor does it fit as a share of the baseline, {figures.filled(claim.baseline)}."
        return
    finding.severity = "warning"
    finding.working = f"{claim.value} may be a relative gain, and no baseline is given to rule that out."
    if (gain := float(sum(stands_for(claim)) / 2)) and 0 < largest / gain <= 1:
        finding.working += f" It would need a baseline of about {largest / gain:.0%}."


def _count_repeats(finding: Finding, table: Rows, stated: Extent) -> None:
    listed_distinct, most = distinct_rows(table)
    if most < table.n_rows and most < stated.span.low:
        finding.cause = "A table's rows repeat one another"
    finding.observed = most
    finding.working = (
        f"Of {table.n_rows} rows, the {len(table.rows)} known ones hold {listed_distinct} different "
        f"values of {listed(table.distinct_by)}. Counting every other row as new gives {most}."
    )


def _against_design(claim: Prior, design: Design) -> Iterator[Finding]:
    if not design.priors:
        raise Undefined("the design has no table of priors")
    signs = {name: table.get(claim.event, {}).get(claim.trait) for name, table in design.priors.items()}
    if claim.sign not in signs.values():
        found = listed(f"the {name} table has {sign or 'none'}" for name, sign in signs.items())
        yield Finding(
            severity="error",
            basis="derived",
            cause="A stated prior is in none of the design's tables",
            message=f"{claim.text}: {claim.trait}{claim.sign}. For {claim.event} and {claim.trait}, {found}.",
            subject={"event": claim.event, "trait": claim.trait},
            expected=claim.sign,
        )
