"""A printed pair of ICC(3,1) and ICC(3,k) cannot come from the stated number of runs.

Method: The Spearman-Brown formula ties the two coefficients to k, the number of runs, and is solved for k
over both rounding intervals. Where a row may average several cells, the formula's concavity leaves only
a lower bound, so only "more runs than stated" is concluded. A bound within 0.05 of the stated number
raises nothing. One run gives no ICC at all. No repository is needed.

Consequence: The reliability was measured on other runs than those that the paper counts. ICC(3,k) rises
with the number of runs, so it may overstate how reliable the counted runs are.

Example: 0.79 and 0.94 need at least 3.71 runs, in a study that states 3.

Remedy: State the number of runs behind each coefficient.
"""

import math
from collections.abc import Iterator

from audit.core.errors import Undefined
from audit.core.manifest.claims import Claim, IccPair, IccPairs
from audit.core.manifest.formula import rounded
from audit.core.report_data.findings import Finding
from audit.core.wording import counted
from checks.outcome import NotChecked, Outcome
from checks.paper._figures import Figures
from checks.paper._findings import about, not_covered
from reanalysis.stats.spearman_brown import implied_runs

MARGIN = 0.05

_AVERAGED = (
    "The row may average several cells, so the lower end is a lower bound and the upper end is no bound."
)


def check(claims: list[Claim], figures: Figures) -> Outcome:
    pairs = [(claim, pair) for claim in claims if isinstance(claim, IccPairs) for pair in claim.pairs]
    if not pairs:
        raise NotChecked("no claim gives ICC(3,1) beside ICC(3,k)")
    outcome = Outcome(0)
    for claim, pair in pairs:
        try:
            outcome.findings += _misfits(claim, pair, figures.count(claim.runs))
            outcome.examined += 1
        except Undefined as why:
            outcome.left_out.append(not_covered(claim, f"{pair.model}: {why}"))
    return outcome


def _misfits(claim: IccPairs, pair: IccPair, runs: int) -> Iterator[Finding]:
    single, average = rounded(pair.single), rounded(pair.average)
    fewest, most = implied_runs(single, average)
    if runs == 1:
        cause, problem = "An ICC is given for a single run", f"need at least {max(fewest, 2):.3g} runs"
        stated = "Only 1 run is counted, and no ICC can come from one run"
    elif fewest > runs + MARGIN:
        cause, problem = "An ICC pair needs more runs than stated", f"need at least {fewest:.2f} runs"
        stated = f"That is more than the {runs} counted"
    elif most < runs - MARGIN and not claim.averaged:
        cause, problem = "An ICC pair needs fewer runs than stated", f"allow at most {most:.2f} runs"
        stated = f"That is fewer than the {runs} counted"
    else:
        return
    implied = f"{fewest:.2f} or more" if math.isinf(most) else f"{fewest:.2f} to {most:.2f}"
    whose = " ".join(filter(None, [f"{pair.model}'s", claim.label]))
    condition = ", on the reading of the paper given with this finding" if claim.assumes else ""
    finding = Finding(
        severity="warning",
        basis="derived",
        cause=cause,
        joins="Printed ICCs do not fit the number of runs that we infer" if claim.assumes else cause,
        message=f"{whose} ICC(3,1) of {pair.single} and ICC(3,k) of {pair.average} {problem}. "
        f"{stated}{condition}.",
        subject={"model": pair.model, "condition": claim.label or None},
        observed=round(most if most < runs else fewest, 2),
        expected=counted(runs, "run"),
        working=f"k = ICC(3,k) (1 - ICC(3,1)) / (ICC(3,1) (1 - ICC(3,k))), over {single} and {average}, "
        f"is {implied}. {_AVERAGED if claim.averaged else ''}".strip(),
    )
    yield about([claim], finding)
