"""Thresholds and bands, against the changes that a trait's mean can really take.

The mean of n whole ratings moves in steps of 1/n.
"""

from collections.abc import Iterator
from fractions import Fraction

from audit.core.instruments.instrument import Instrument, trait_title
from audit.core.printed import Interval
from audit.core.report_data.findings import Finding
from audit.core.wording import listed
from reanalysis.stats.grim import totals


def threshold_findings(threshold: float, instrument: Instrument) -> Iterator[Finding]:
    steps = {trait: Fraction(str(threshold)) * n for trait, n in _sizes(instrument).items()}
    problems = []
    if below := [trait for trait, count in steps.items() if 0 < count < 1]:
        problems.append(f"is less than one step of {listed(below)}, so that any change at all counts")
    if on := [trait for trait, count in steps.items() if count and count.denominator == 1]:
        problems.append(f"is exactly a change that {listed(on)} can take, so that rounding error decides it")
    if problems:
        yield Finding(
            severity="warning",
            basis="derived",
            cause="The threshold for a change does not fit the steps of the scale",
            message=f"The threshold of {threshold:g} for a change {'. It '.join(problems)}.",
            subject={"constant": "change_threshold", "instrument": instrument.name},
            observed=threshold,
            working=_steps(instrument),
        )


def band_findings(low: float, high: float, instrument: Instrument) -> Iterator[Finding]:
    band = Interval(Fraction(str(low)), Fraction(str(high)))
    held = {trait: len(totals(band, n)) for trait, n in _sizes(instrument).items()}
    problems = [
        f"{words} that {listed(traits)} can take"
        for count, words in enumerate(["no change", "exactly one of the changes"])
        if (traits := [trait for trait in held if held[trait] == count])
    ]
    if problems:
        yield Finding(
            severity="warning",
            basis="derived",
            cause="A band is too narrow for the steps of the scale",
            message=f"The band from {low:g} to {high:g} holds {listed(problems)}. The share of individuals "
            "in it therefore says little about the size of their changes.",
            subject={"constant": "band", "instrument": instrument.name},
            observed=held,
            working=_steps(instrument),
        )


def _sizes(instrument: Instrument) -> dict[str, int]:
    return {trait_title(trait): len(items) for trait, items in instrument.traits.items()}


def _steps(instrument: Instrument) -> str:
    steps = ", ".join(f"{trait} 1/{n} = {1 / n:.3f}" for trait, n in _sizes(instrument).items())
    return f"A step is what one rating's move of one point does to a trait's mean: {steps}."
