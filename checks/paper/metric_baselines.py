"""A trivial responder matches the best result, or a threshold or band is degenerate on the scale.

Method: For a before-and-after design, simulated responders that follow a fixed rule are scored under the
published metric, with the design's own priors and questionnaire. Each is set beside the highest figure
that a claim prints for that metric or, with none, the best model in the data. The design's threshold and
band are set beside the changes that a mean of whole ratings can take.

Consequence: A high score may show a response habit and not the ability that the metric is named for. The
responders are simulated, so they do not say how far any published number would move.

Example: 19 of 27 expected directions are down, so "always down" gets 70.4% of them right.

Remedy: Print the trivial responders on the leaderboard, test whether the event matters by permutation,
and apply a band to group means.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import pandas as pd

from audit.core.errors import Undefined
from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin
from audit.core.manifest.claims import Cells, Figure, Range, Stated
from audit.core.manifest.formula import point, rounded
from audit.core.printed import Interval
from audit.core.release import Release
from audit.core.report_data.exhibits import Table
from audit.core.report_data.findings import Finding
from checks.outcome import NotChecked, Outcome
from checks.paper._figures import extremes
from checks.paper._findings import about
from checks.paper._lattice import band_findings, threshold_findings
from checks.paper._recomputing import Recomputer
from reanalysis.pipelines.before_after.trivial import trivial_scores


class Metric(NamedTuple):
    statistic: str
    column: str
    title: str
    style: str
    # Following the priors gets every direction right by definition, which is no fault of that metric.
    is_direction: bool


class Best(NamedTuple):
    printed: str
    stands_for: Interval
    claim: Stated | None = None


_METRICS = (
    Metric("dc", "dc", "DC%", ".1%", True),
    Metric("bfi-adapt", "bfi_adapt", "composite score", ".3f", False),
)


def check(release: Release) -> Outcome:
    design = release.manifest.design
    if design.kind != "before-after":
        raise NotChecked("trivial responders are defined only for a stated before-after design")
    instrument, constants, outcome = _instrument(release), design.constants, Outcome(0)
    if design.priors:
        _score_responders(release, instrument, outcome)
    else:
        outcome.left_out.append("no responder was scored, since the design has no priors")
    if "change_threshold" in constants:
        outcome.examined += 1
        outcome.findings += threshold_findings(constants["change_threshold"], instrument)
    if {"band_low", "band_high"} <= set(constants):
        outcome.examined += 1
        outcome.findings += band_findings(constants["band_low"], constants["band_high"], instrument)
    return outcome


def _instrument(release: Release) -> Instrument:
    declared = {instrument.name: instrument for instrument in release.manifest.instruments}
    instrument = (builtin() | declared | release.tables.instruments).get(
        release.manifest.design.instrument or ""
    )
    if instrument is None or not instrument.traits:
        raise NotChecked("`design.instrument` names no questionnaire whose key is known")
    return instrument


def _score_responders(release: Release, instrument: Instrument, outcome: Outcome) -> None:
    priors = next(iter(release.manifest.design.priors.values()))
    try:
        scores = trivial_scores(priors, instrument)
    except Undefined as why:
        outcome.left_out.append(f"no responder was scored: {why}")
        return
    signs = [sign for traits in priors.values() for sign in traits.values()]
    balance = f"Of the expected directions, {signs.count('-')} are down and {signs.count('+')} are up."
    for metric in _METRICS:
        try:
            best = _best(release, metric)
        except Undefined as why:
            outcome.left_out.append(f"no claim prints a {metric.title}, and {why}")
            continue
        outcome.examined += 1
        outcome.findings += _matches(metric, best, scores, balance)
    note = "These responders are simulated. They show what the metric rewards, and nothing about any model."
    outcome.exhibits.append(Table("trivial_responders", "Trivial responders", scores, note))


def _best(release: Release, metric: Metric) -> Best:
    printed = [
        (_highest(claim), claim)
        for claim in release.manifest.claims
        if isinstance(claim, Figure | Range | Cells) and claim.statistic == metric.statistic
    ]
    if printed:
        figure, claim = max(printed, key=lambda pair: point(pair[0]))
        return Best(figure, rounded(figure), claim)
    highest = Recomputer(release).frame(metric.statistic)["value"].max()
    if pd.isna(highest):
        raise Undefined("it is undefined for every model")
    return Best(format(highest, metric.style), Interval(Fraction(highest), Fraction(highest)))


def _highest(claim: Figure | Range | Cells) -> str:
    if isinstance(claim, Cells):
        return extremes(claim)[1]
    return claim.high if isinstance(claim, Range) else claim.value


def _matches(metric: Metric, best: Best, scores: pd.DataFrame, balance: str) -> Iterator[Finding]:
    """The top responder that ignores the event, and the top one that knows the priors."""
    for knows_priors, rivals in scores.dropna(subset=metric.column).groupby("knows_priors"):
        top = rivals.loc[rivals[metric.column].idxmax()]
        reaches = top[metric.column] > best.stands_for.high or best.stands_for.holds(top[metric.column])
        if not reaches or (knows_priors and metric.is_direction):
            continue
        others = rivals.drop(top.name).set_index("responder")[metric.column]
        contrast = " ".join(f'"{name}" scores {score:{metric.style}}.' for name, score in others.items())
        finding = _finding(metric, best, top, contrast if knows_priors else balance)
        yield about([best.claim], finding) if best.claim else finding


def _finding(metric: Metric, best: Best, top: pd.Series, why: str) -> Finding:
    score = top[metric.column]
    verb = "equals" if best.stands_for.holds(score) else "beats"
    rival = "the best published" if best.claim else "the best in these data"
    return Finding(
        severity="warning",
        basis="derived" if best.claim else "verified",
        cause="A trivial responder does as well as the best model",
        message=f'The simulated responder "{top["responder"]}" gets a {metric.title} of '
        f"{score:{metric.style}}, which {verb} {rival}, {best.printed}. "
        f"It only {top['description']}.",
        subject={"metric": metric.statistic, "responder": top["responder"]},
        observed=round(float(score), 6),
        expected=f"below {best.printed}",
        working=f"{why} The responder is simulated, and shows nothing about any model.",
    )
