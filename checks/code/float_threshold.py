"""A change in a mean score is compared with a threshold that it can equal exactly.

Method:
    Finds comparisons of a difference of scores with a constant, through names and defaults. A trait mean
    of n items moves in steps of 1/n, so the constant is attainable if it is a multiple of 1/n; n comes
    from the code's own divisor, the data, the design or an instrument that the code names. The finding
    counts, in floating point, how many pairs of scores at exactly that distance pass the test, and how
    many such pairs the data hold. With no n known, a threshold in tenths makes a note. Rounded values,
    tolerances, p-values and constants that floats hold exactly, such as 0.5, are not reported.

Consequence:
    Equal changes are classed differently according to rounding error, so the counts of movers depend on
    where on the scale a respondent began.

Example:
    With ten items, `after - before > 0.1` is true from 3.0 to 3.1 and false from 3.2 to 3.3, though each
    is one step.

Remedy:
    Compare whole-number sums, or put the threshold between two attainable values.
"""

import ast
import operator
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from audit.core.instruments.instrument import Instrument, trait_title
from audit.core.instruments.library import builtin, named_in
from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.source_code import syntax, values
from audit.core.source_code.flow import origins
from audit.core.source_code.program import Program
from audit.core.source_code.source import Source, source_of
from audit.core.source_code.syntax import called, vocabulary
from audit.core.tables import Tables
from audit.core.wording import counted
from checks.code._analysis import replies
from checks.code._analysis.reporting import finding, outcome
from checks.outcome import Outcome

_CHANGES = vocabulary("delta change diff difference shift")
_OTHER_QUANTITIES = vocabulary(
    "p q alpha pval pvalue pct percent rate share ratio fraction prob time elapsed "
    "loss icc kappa corr sd std sigma pstdev "
    "stdev var acc accuracy cohen clock monotonic notna isna isfinite isnan"
)
_ROUNDING = frozenset({"round", "around", "Fraction", "Decimal", "isclose"})
_COUNTING = frozenset({"size", "value_counts", "nunique"})
_SCORES = replies.RESULTS | vocabulary("mean sum")
_MOST_ITEMS = 100
_NEAREST = 4


class Lattice(NamedTuple):
    """The means that a trait can have."""

    trait: str
    n_items: int
    low: int = 1
    high: int = 5


class Comparison(NamedTuple):
    test: ast.Compare
    threshold: float
    # A change of exactly the threshold is meant to count as beyond it.
    inclusive: bool
    # The origins of what is compared, nearest first.
    traced: list[ast.AST]


def check(release: Release, program: Program) -> Outcome:
    comparisons = list(_comparisons(program))
    known = _lattices(release, program) if comparisons else []
    groups: dict[tuple[Source, float], list[Comparison]] = defaultdict(list)
    for each in comparisons:
        if _is_change_of_scores(each, bool(known)):
            groups[source_of(each.test), each.threshold].append(each)
    found = (
        _finding(release.tables, group, list(_divisors(program, group[0].traced)) or known)
        for group in groups.values()
    )
    return outcome(program, filter(None, found))


def _comparisons(program: Program) -> Iterator[Comparison]:
    for test in program.nodes(ast.Compare):
        sides = [test.left, *test.comparators]
        for left, op, right in zip(sides, test.ops, sides[1:], strict=False):
            for changed, bound in ((left, right), (right, left)):
                signed = values.number(program, bound) or 0
                inexact = abs(signed) >= 1 / _MOST_ITEMS and not float(signed * 1024).is_integer()
                if (
                    inexact
                    and not _is_other(bound)
                    and not isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot)
                ):
                    mirrored = (bound is left) != (signed < 0)
                    inclusive = isinstance(op, ast.GtE | ast.Lt) != mirrored
                    yield Comparison(test, abs(signed), inclusive, origins(program, changed, stop=_is_other))


def _is_other(node: ast.AST) -> bool:
    """It has been rounded, or is some other quantity than a score."""
    return called(node) in _ROUNDING | _COUNTING or bool(syntax.own_words(node) & _OTHER_QUANTITIES)


def _is_change_of_scores(comparison: Comparison, has_instrument: bool) -> bool:
    # The nearest origins say what the quantity is. Those further back are only what it was made from.
    for index, node in enumerate(comparison.traced):
        operation = node.op if isinstance(node, ast.BinOp) else None
        # `1 - share` and `6 - answer` turn a value round, and are no change.
        is_turned = isinstance(node, ast.BinOp) and isinstance(node.left, ast.Constant)
        if (isinstance(operation, ast.Sub) and not is_turned) or syntax.own_words(node) & _CHANGES:
            if any(map(_is_other, comparison.traced[: index + _NEAREST])):
                return False
            said = syntax.words_of([*comparison.traced, syntax.scope_of(comparison.test)])
            in_file = syntax.words(source_of(comparison.test).tree) & (_SCORES | _CHANGES - {"shift"})
            return bool(said & _SCORES or (has_instrument and said & _CHANGES and in_file))
        if isinstance(node, ast.BinOp) and not isinstance(node.right, ast.Constant):
            return False  # A ratio, such as an effect size.
    return False


def _divisors(program: Program, traced: list[ast.AST]) -> Iterator[Lattice]:
    for node in traced:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            count = values.number(program, node.right)
            if count and 1 < count <= _MOST_ITEMS and float(count).is_integer():
                yield Lattice("a trait", int(count))


def _lattices(release: Release, program: Program) -> list[Lattice]:
    library = builtin() | {each.name: each for each in release.manifest.instruments}
    stated = library.get(release.manifest.design.instrument or "")
    instruments = [*release.tables.instruments.values(), *filter(None, [stated])] or _named(program)
    return [
        Lattice(trait_title(trait), len(items), each.low, each.high)
        for each in instruments
        for trait, items in each.traits.items()
    ]


def _named(program: Program) -> list[Instrument]:
    return named_in("\n".join(line for source in program.sources for line in source.lines))


def _finding(tables: Tables, group: list[Comparison], lattices: list[Lattice]) -> Finding | None:
    first = group[0]
    exact = Fraction(first.threshold).limit_denominator(1000)
    possible = lattices or [Lattice("a trait", 10)]
    lattice = next((each for each in possible if (exact * each.n_items).denominator == 1), None)
    if lattice is None:
        return None
    n, steps = lattice.n_items, int(exact * lattice.n_items)
    sums = range(lattice.low * n, lattice.high * n + 1 - steps)
    beyond = operator.ge if first.inclusive else operator.gt
    passing = sum(beyond((total + steps) / n - total / n, first.threshold) for total in sums)
    if passing in (0, len(sums)):
        return None
    message = (
        f"{syntax.shown(first.test)} compares a change with {first.threshold:g}, which is exactly "
        f"{counted(steps, 'step')} of the mean for {lattice.trait} "
        f"{'with' if lattices else 'if it has'} {n} items. "
        "Rounding error decides: such a change counts as beyond the "
        f"threshold for {passing} of the {len(sums)} "
        "starting scores."
    )
    return finding(
        [each.test for each in group],
        "Threshold is an attainable value",
        message,
        "warning" if lattices else "note",
        {"threshold": f"{first.threshold:g}"},
        observed=first.threshold,
        working=_pairs_at(tables, exact),
    )


def _pairs_at(tables: Tables, threshold: Fraction) -> str | None:
    scores = tables.scores[["run_id", "trait", "mean"]].dropna()
    links = tables.runs[["run_id", "baseline_id"]].dropna()
    pairs = scores.merge(links).merge(scores.rename(columns={"run_id": "baseline_id", "mean": "before"}))
    if pairs.empty:
        return None
    at = int((((pairs["mean"] - pairs["before"]).abs() - float(threshold)).abs() < 1e-9).sum())
    return (
        f"In the data, {at:,} of {counted(len(pairs), 'change')} from "
        f"baseline are exactly {float(threshold):g}."
    )
