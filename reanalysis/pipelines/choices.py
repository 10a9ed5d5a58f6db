"""How each conclusion fares under the other choices that an analyst could defend."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from audit.core.report_data.analysis import Verdict
from audit.core.report_data.exhibits import Figure, Section, Table
from audit.core.wording import counted, listed
from reanalysis.pipelines.comparisons.contrasts import FAMILY_WISE, adjusted
from reanalysis.pipelines.comparisons.rules import factor_matters
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.parts import Part
from reanalysis.pipelines.verdicts import worded
from reanalysis.stats.response_styles import ignores_the_items

CORRECTED = "as corrected"
_SUPPORT = {"does not hold": -1, "cannot tell": 0, "holds": 1}
_EXPLANATION = (
    "Each column changes one choice, and leaves the rest as corrected. A choice that would change nothing in "
    "these data is not shown. A conclusion that the manifest does not state is the plain one that its factor "
    "moves some trait, in every model."
)

# A pipeline's verdicts on the manifest's conclusions.
Judge = Callable[[Evidence], list[Verdict]]


def choices_part(
    evidence: Evidence, verdicts: list[Verdict], judge: Judge, own: Mapping[str, str] | None = None
) -> Part:
    """`own` names a pipeline's choices of method, each with the correction that it switches off.

    They take the place of the choices about contrasts, for rules that do not rest on those.
    """
    if not verdicts:
        judge, own = _of_factors, None
        verdicts = judge(evidence)
    if not verdicts:
        return Part()
    judged = {CORRECTED: verdicts} | {name: judge(other) for name, other in _choices(evidence, own)}
    if len(judged) == 1:
        return Part()
    rows = [
        (each.id, name, each.outcome, _SUPPORT[each.outcome], each.evidence)
        for name, found in judged.items()
        for each in found
    ]
    table = pd.DataFrame(rows, columns=["conclusion", "choice", "outcome", "support", "evidence"])
    figure = Figure("heatmap", "support", "conclusion", "Outcome", "choice", reference=0, text="outcome")
    outcomes = table.groupby("conclusion", sort=False)["outcome"].nunique()
    fragile = outcomes.index[outcomes > 1]
    headline = f"The verdict on {listed(f'“{name}”' for name in fragile)} depends on the choice of analysis."
    steady = (
        f"Of {counted(len(outcomes), 'conclusion')}, {len(outcomes) - len(fragile)} end alike under each."
    )
    exhibit = Table("choices", "Each conclusion under each choice", table, steady, figure)
    section = Section("Other choices of analysis", [_EXPLANATION], [exhibit])
    return Part([headline] if len(fragile) else [], sections=[section])


def _of_factors(evidence: Evidence) -> list[Verdict]:
    verdicts = []
    for factor in evidence.contrasts.dropna(subset="q")["factor"].unique():
        ruling = factor_matters(evidence, factor=factor)
        verdicts.append(Verdict(f"{factor} matters", "", ruling.outcome, "factor-matters", worded(ruling)))
    return verdicts


def _choices(evidence: Evidence, own: Mapping[str, str] | None) -> Iterator[tuple[str, Evidence]]:
    def without(correction: str) -> Evidence:
        options = replace(evidence.options, without=evidence.options.without | {correction})
        return _sharing(Evidence(evidence.release, options), evidence)

    for name, correction in ({"each cell's own variance": "moderation"} if own is None else own).items():
        yield name, without(correction)
    if own is None:
        strict = _sharing(Evidence(evidence.release, evidence.options, frozenset([FAMILY_WISE])), evidence)
        families = evidence.contrasts.groupby(["model", "instrument", "scale"], dropna=False)["p"]
        strict.contrasts = evidence.contrasts.assign(q=families.transform(adjusted, strict.switches))
        yield "no false discovery at all (Bonferroni)", strict
    incomplete, ignoring = np.zeros((2, len(evidence.release.tables.runs)), dtype=bool)
    for study in evidence.studies:
        if study.traits:
            run_ids = study.runs["run_id"].to_numpy()
            incomplete[run_ids] = np.isnan(study.answers).any(axis=1) & ~np.isnan(study.valid).all(axis=1)
            ignoring[run_ids] = ignores_the_items(study.answers, study.instrument)
    for name, dropped in {
        "complete runs only": incomplete,
        "no runs that ignore the items": ignoring,
    }.items():
        if dropped.any():
            yield name, Evidence(evidence.release, evidence.options, set_aside=dropped)


def _sharing(other: Evidence, evidence: Evidence) -> Evidence:
    """A choice that leaves the scores alone need not compute them again."""
    other.studies, other.measured = evidence.studies, evidence.measured
    other.cells, other.shuffled = evidence.cells, evidence.shuffled
    return other
