"""A printed p does not follow from its statistic and degrees of freedom, given rounding, or is impossible.

Method: Tests written as t(28) = 2.20, p = .036 are read from the text and tables, for t, F, r, chi-square,
Q, H and z. As in statcheck, p is recomputed over the whole rounding interval of the statistic, and must meet
that of the printed p. Half of it is accepted where the paper speaks of one-sided tests, and is otherwise a
note. A larger p is not checked where the paper speaks of corrections, nor is any beside a resampled test.
A difference is an error where it crosses .05, and otherwise a warning. A p outside 0 to 1 is an error.

Consequence: Part of the test is misprinted, and the result may not be significant as stated.

Example: t(28) = 1.20 gives p = .24, and the paper prints p = .03.

Remedy: Copy each test from the analysis's output, and say which are one-sided or corrected.
"""

import math
from collections import defaultdict
from itertools import product
from typing import NamedTuple

from audit.core.errors import Undefined
from audit.core.manifest.claims import ReportedTest
from audit.core.printed import exact, interval
from audit.core.release import Release
from audit.core.report_data.findings import Finding, Location, Severity
from audit.core.wording import counted
from checks.outcome import Outcome
from checks.paper._findings import about, not_covered

ALPHA = 0.05

_IMPOSSIBLE = "A p-value or its statistic is impossible"
_CROSSES = "A p-value is on the wrong side of .05"
_DIFFERS = "A p-value does not follow from its statistic"
_ONE_SIDED = "A p-value fits only a one-sided test"
_SEVERITIES: dict[str, Severity] = {
    _IMPOSSIBLE: "error",
    _CROSSES: "error",
    _DIFFERS: "warning",
    _ONE_SIDED: "note",
}


class Span(NamedTuple):
    low: float
    high: float

    def meets(self, other: "Span") -> bool:
        return self.low <= other.high and other.low <= self.high

    def __str__(self) -> str:
        return " to ".join(dict.fromkeys(f"{end:.3g}" for end in self))


def check(release: Release) -> Outcome:
    tests = [claim for claim in release.manifest.claims if isinstance(claim, ReportedTest)]
    outcome = Outcome(0, left_out=[gap for document in release.papers for gap in document.gaps])
    if not tests:
        read = (
            "no test is reported with its statistic and p"
            if release.papers
            else "no README or paper was read"
        )
        outcome.left_out.insert(0, f"{read}; --paper names a paper")
    faults: dict[str, list[tuple[ReportedTest, str]]] = defaultdict(list)
    for test in tests:
        try:
            if fault := _fault(test):
                faults[fault[0]].append((test, fault[1]))
            outcome.examined += 1
        except Undefined as why:
            outcome.left_out.append(not_covered(test, why))
    outcome.findings = [_finding(cause, alike, len(tests)) for cause, alike in faults.items()]
    return outcome


def _fault(test: ReportedTest) -> tuple[str, str] | None:
    """The cause, and the words that follow the test."""
    printed = _printed_p(test.p)
    if test.p != "ns" and not 0 <= exact(test.p.lstrip("<>")) <= 1:
        return _IMPOSSIBLE, "has a p outside 0 to 1"
    if test.value is None:
        raise Undefined("it has no statistic")
    if test.p.startswith("<") and not printed.high:
        return _DIFFERS, "puts p below zero"
    size = _size(test.value)
    if test.test == "r" and size.low > 1:
        raise Undefined(f"{test.text} is no correlation, so it may have been misread")
    if test.test in ("F", "chi2") and test.value.startswith("-") and size.low:
        return _IMPOSSIBLE, f"has a value that {test.test} cannot take"
    computed = _two_sided(test, size)
    if printed.meets(computed):
        return None
    # An F or a chi-square with one degree of freedom is a squared t or z.
    has_sides = test.test in ("t", "r", "z") or exact(test.df[0]) == 1
    halved = Span(computed.low / 2, computed.high / 2)
    if (
        has_sides
        and "one-sided" in test.allow
        and (printed.meets(halved) or printed.meets(Span(1 - halved.high, 1 - halved.low)))
    ):
        return None
    if "resampled" in test.allow or ("corrected" in test.allow and printed.low > computed.high):
        how = "resampled" if "resampled" in test.allow else "corrected"
        raise Undefined(f"{test.text} gives p = {computed}, but the printed p may be {how}")
    if has_sides and printed.meets(halved):
        return (
            _ONE_SIDED,
            f"gives p = {computed}, or half that if it is one-sided, which the paper does not say",
        )
    stated = (
        printed.high if test.p.startswith("<") else printed.low if test.p[0] in ">n" else float(exact(test.p))
    )
    significant = stated <= ALPHA and test.p[0] not in ">n"
    crosses = computed.low > ALPHA if significant else stated >= ALPHA > computed.high and test.p[0] != "<"
    return _CROSSES if crosses else _DIFFERS, f"gives p = {computed}"


def _printed_p(text: str) -> Span:
    """A bound is chosen and not measured, so it is exact."""
    if text == "ns":
        return Span(ALPHA, 1)
    if text[0] in "<>":
        bound = float(exact(text[1:]))
        return Span(0, bound) if text[0] == "<" else Span(bound, 1)
    return Span(*map(float, interval(text)))


def _size(text: str) -> Span:
    """How far from zero the statistic may be."""
    number = text.lstrip("<> ")
    low, high = sorted(abs(float(end)) for end in interval(number))
    if text[0] not in "<>":
        return Span(low if exact(number) else 0, high)
    return Span(0, high) if (text[0] == "<") == (exact(number) >= 0) else Span(low, math.inf)


def _two_sided(test: ReportedTest, size: Span) -> Span:
    from scipy import special

    def p(value: float, *df: float) -> float:
        match test.test:
            case "t":
                return 2 * special.stdtr(df[0], -value)
            case "r":
                return (
                    2 * special.stdtr(df[0], -value * math.sqrt(df[0] / (1 - value**2))) if value < 1 else 0
                )
            case "F":
                return special.fdtrc(*df, value)
            case "chi2":
                return special.chdtrc(df[0], value)
        return 2 * special.ndtr(-value)

    if any(exact(df) <= 0 for df in test.df):
        raise Undefined("its degrees of freedom are not above zero")
    # Welch's and Greenhouse-Geisser's degrees of freedom are rounded too.
    ends = [list(map(float, interval(df))) if "." in df else [float(exact(df))] for df in test.df]
    corners = [float(p(value, *df)) for value in size for df in product(*ends)]
    return Span(min(corners), max(corners))


def _finding(cause: str, alike: list[tuple[ReportedTest, str]], total: int) -> Finding:
    described = [f"{test.text} {problem} ({test.source or test.id})" for test, problem in alike]
    count = f"This holds for {len(alike):,} of {counted(total, 'reported test')}. " if alike[1:] else ""
    finding = Finding(
        severity=_SEVERITIES[cause],
        basis="derived",
        cause=cause,
        message=f"{count}{'; '.join(described[:3])}.",
        observed=alike[0][0].p,
        count=len(alike),
        out_of=total,
        unit="test",
        locations=[
            Location(path=test.path, line=test.line, excerpt=test.text) for test, _ in alike if test.path
        ],
        working="Each p is two-sided, and is recomputed over the rounding interval of its statistic."
        + (f" The others: {'; '.join(described[3:])}." if described[3:] else ""),
    )
    return about([test for test, _ in alike], finding)
