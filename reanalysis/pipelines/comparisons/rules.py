"""The rules that judge conclusions about any design."""

import numpy as np
import pandas as pd

from audit.core.errors import Undefined
from audit.core.wording import counted, listed
from reanalysis.pipelines.comparisons.contrasts import adjusted, chosen_contrasts, of_personas
from reanalysis.pipelines.comparisons.measures import ONE_ITEM
from reanalysis.pipelines.comparisons.personas import ORDER_INFERRED, persona_levels
from reanalysis.pipelines.comparisons.report import POINTS
from reanalysis.pipelines.comparisons.structure import RUN
from reanalysis.pipelines.evidence import Evidence
from reanalysis.pipelines.parts import span
from reanalysis.pipelines.verdicts import Outcome, Rulebook, Ruling, decide
from reanalysis.stats import icc
from reanalysis.stats.multiplicity import ALPHA

RULES = Rulebook[Evidence]()
# Label -> the level or levels that a run must have. "" stands for none.
Choice = dict[str, str | list[str]]


@RULES.rule("factor-matters")
def factor_matters(
    evidence: Evidence, *, factor: str, margin: float | None = None, models: list[str] | None = None
) -> Ruling:
    """Holds if, in every model, some contrast of {factor} is significant (5% false discovery rate). Does not
    hold if every contrast's 95% interval lies within {margin} of no difference."""
    rows = _rows(evidence, factor, models)
    if rows["q"].isna().all():
        raise Undefined(f"no difference between levels of {factor} can be tested: {rows['reason'].iloc[0]}")
    found = (rows["q"] <= ALPHA).groupby(rows["model"].fillna("")).any()
    negligible = margin is not None and bool(((rows["low"] > -margin) & (rows["high"] < margin)).all())
    said = f"{(rows['q'] <= ALPHA).sum():,} of {counted(len(rows), 'contrast')} are significant"
    said += "." if rows["model"].isna().all() else f", in {found.sum()} of {counted(len(found), 'model')}."
    return _ruling(decide(found.all(), negligible), said, rows)


@RULES.rule("level-exceeds")
def level_exceeds(
    evidence: Evidence,
    *,
    factor: str,
    level: str,
    against: str,
    traits: list[str] | None = None,
    models: list[str] | None = None,
) -> Ruling:
    """Holds if, in every model and on every trait named, {level} scores significantly above {against} (5%
    false discovery rate). Does not hold if it scores significantly below on any."""
    rows = _rows(evidence, factor, models)
    sides = rows["level"] + "\n" + rows["against"]
    signs = sides.map({f"{level}\n{against}": 1, f"{against}\n{level}": -1})
    rows = rows.assign(difference=rows["difference"] * signs)[signs.notna()]
    if absent := set(traits or ()) - set(rows["trait"]):
        raise Undefined(f"no contrast of {level} against {against} is on {listed(sorted(absent))}")
    rows = rows[rows["trait"].isin(traits)] if traits else rows
    if rows.empty:
        raise Undefined(f"no contrast of {factor} sets {level} against {against}")
    return _all_above_zero(rows)


@RULES.rule("runs-exceed")
def runs_exceed(
    evidence: Evidence,
    *,
    where: Choice,
    against: Choice,
    traits: list[str] | None = None,
    unit: str | None = None,
) -> Ruling:
    """Holds if the runs with {where} score significantly above those with {against}, in every model that has
    both and on every trait named (5% false discovery rate). Does not hold if any is significantly below."""
    sampled: Choice = {unit: []} if unit and unit != RUN else {}
    for choice in (where, against, sampled):
        _require_levels(evidence, choice)
    frames = []
    for each in evidence.measured:
        first, second = _having(each.runs, where), _having(each.runs, against)
        if (first & second).any():
            raise Undefined("`where` and `against` choose some of the same runs")
        if first.any() and second.any():
            frames.append(chosen_contrasts(evidence.release, each, evidence.switches, (first, second), unit))
    if not frames:
        raise Undefined("no questionnaire was answered in both sets of runs")
    rows = pd.concat(frames, ignore_index=True)
    if absent := set(traits or ()) - set(rows["trait"]):
        raise Undefined(f"these runs have no score for {listed(sorted(absent))}")
    if sampled and (rows["unit"] != unit).any():
        raise Undefined(f"the unit cannot be {unit}, since these runs lack it or have one level on each side")
    rows = rows[rows["trait"].isin(traits)] if traits else rows
    return _all_above_zero(rows.assign(q=adjusted(rows["p"].to_numpy(), evidence.switches)))


def _require_levels(evidence: Evidence, choice: Choice) -> None:
    """A misspelt level would drop its runs in silence."""
    tables = evidence.release.tables
    known = ["model", "experiment", "instrument", "respondent", "role", *tables.factors]
    if unknown := [label for label in choice if label not in known]:
        raise Undefined(f"the runs have no label {listed(unknown)}, only {listed(known, most=len(known))}")
    for label, levels in choice.items():
        if absent := {*([levels] if isinstance(levels, str) else levels)} - {*tables.runs[label].fillna("")}:
            raise Undefined(f"no run has the {label} {listed(map(repr, sorted(absent)))}")


def _having(runs: pd.DataFrame, choice: Choice) -> np.ndarray:
    matches = [
        runs[label].fillna("").isin([levels] if isinstance(levels, str) else levels)
        for label, levels in choice.items()
    ]
    return np.all([np.ones(len(runs), dtype=bool), *matches], axis=0)


def _all_above_zero(rows: pd.DataFrame) -> Ruling:
    above, below = _significant(rows)
    points, top = POINTS[rows["scale"].iloc[0]], rows.iloc[0]
    if rows["q"].isna().all():
        said = (
            f"The difference is {span(rows['difference'], '+.2f')} {points}. It has no test: {top['reason']}."
        )
    elif len(rows) == 1:
        said = (
            f"The difference is {top['difference']:+.2f} {points} (95% interval {top['low']:+.2f} to "
            f"{top['high']:+.2f}, with the {top['unit']} as the unit)."
        )
    else:
        said = (
            f"{above} of {counted(len(rows), 'difference')} are significantly above zero, and {below} below. "
            f"They are {span(rows['difference'], '+.2f')} {points}."
        )
    return _ruling(decide(above == len(rows), below > 0), said, rows)


@RULES.rule("presets-ordered")
def presets_ordered(evidence: Evidence) -> Ruling:
    """Holds if, for every model and trait, personas set at a higher level score above those set at a lower
    (across personas, 5% false discovery rate). Does not hold if any score significantly below."""
    keyed = [each for each in evidence.measured if each.scale != ONE_ITEM and each.runs["respondent"].count()]
    if not keyed:
        raise Undefined("no run with trait scores has a persona")
    rows = evidence.contrasts[of_personas(evidence.contrasts)]
    own = next((each for each in keyed if each.instrument in set(rows["instrument"])), keyed[0])
    inferred = persona_levels(own, evidence.release.tables.attributes).order_inferred
    if rows.empty:
        raise Undefined("no trait is preset at two levels")
    right, wrong = _significant(rows)
    varied = rows.groupby("model", dropna=False)["trait"].nunique().min()
    said = (
        f"{right} of {counted(len(rows), 'gap')} are significant in the right order, and {wrong} in the "
        f"wrong one. Presets vary {varied} of {counted(len(own.traits), 'trait')}."
    )
    outcome = decide(right == len(rows) and varied == len(own.traits), wrong > 0)
    return _ruling(outcome, f"{said} {ORDER_INFERRED}" if inferred else said, rows)


@RULES.rule("profiles-reliable")
def profiles_reliable(evidence: Evidence, *, threshold: float) -> Ruling:
    """Holds if every cell with repeated runs and no preset has an ICC(3,k) of {threshold} or more, from the
    item means of its valid answers, and every system's profiles are more stable than with each run's answers
    shuffled among the items (1% level). Does not hold if any cell is below."""
    cells = evidence.cells
    cells = cells[(cells["preset"] == "no") & (cells["runs"] > 1)] if len(cells) else cells
    if cells.empty or cells["icc3k"].isna().all():
        raise Undefined("no cell without a preset has a profile ICC")
    known, shuffled = cells["icc3k"].dropna(), evidence.shuffled.query("preset == 'no'")
    below, undefined = int(icc.below(known, threshold).sum()), len(cells) - len(known)
    beyond = int((shuffled["p"] <= 0.01).sum())
    said = (
        f"Below {threshold:g}: {below:,} of {counted(len(cells), 'cell')}. Undefined: {undefined:,}. The "
        f"lowest is {known.min():.3f}, and the median {known.median():.3f}. Profiles are more stable than "
        f"with shuffled answers in {beyond} of {counted(len(shuffled), 'system')}."
    )
    return Ruling(decide(not below and not undefined and beyond == len(shuffled), below > 0), said)


def _rows(evidence: Evidence, factor: str, models: list[str] | None) -> pd.DataFrame:
    table = evidence.contrasts
    rows = table[table["factor"] == factor]
    if rows.empty:
        raise Undefined(
            f"no contrast is of {factor}; there are some of {listed(table['factor'].unique()) or 'nothing'}"
        )
    if not models:
        return rows
    if absent := set(models) - set(rows["model"]):
        raise Undefined(f"the conclusion is about {listed(sorted(absent))}, for which there is no result")
    return rows[rows["model"].isin(models)]


def _significant(rows: pd.DataFrame) -> tuple[int, int]:
    """How many are so above zero, and how many below."""
    differences = rows.loc[rows["q"] <= ALPHA, "difference"]
    return int((differences > 0).sum()), int((differences < 0).sum())


def _ruling(outcome: Outcome, said: str, rows: pd.DataFrame) -> Ruling:
    return Ruling(outcome, said, rows["smallest_detectable"].median(), POINTS[rows["scale"].iloc[0]])
