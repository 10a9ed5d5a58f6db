"""What the psychometric evidence comes to, in plain words."""

from typing import NamedTuple

import pandas as pd

from audit.core.instruments.instrument import trait_title
from audit.core.wording import counted, listed
from reanalysis.pipelines.parts import span
from reanalysis.pipelines.psychometrics.findings import Findings
from reanalysis.pipelines.psychometrics.respondents import ALL_MODELS, MODEL
from reanalysis.stats.multiplicity import ALPHA

# The usual marks for reliability, and for a fair similarity of factors (Lorenzo-Seva and ten Berge, 2006).
RELIABLE, SIMILAR = 0.7, 0.85
# The key's loadings are all 1 or 0, which people's own factors fit less well than they fit each other.
LIKE_THE_KEY = 0.8
_NEARLY_ALL, _FEW = 0.9, 0.25
_FEWEST_RUNS = 20


class Sign(NamedTuple):
    """Evidence that a questionnaire measures something: in an editor's words, and then a statistician's."""

    seen: str
    not_seen: str
    test: str


_FOLLOWS_ITEMS = Sign(
    "answers depend on what is asked",
    "answers are not shown to depend on what is asked",
    "trait profiles are steadier than with shuffled answers",
)
_CONSISTENT = Sign(
    "questions about one trait get consistent answers",
    "questions about one trait do not get consistent answers",
    f"Cronbach's alpha is {RELIABLE} or more",
)
_GROUPED = Sign(
    "the questions group into the intended traits",
    "the questions do not group into the intended traits",
    f"a factor's congruence with the key is {LIKE_THE_KEY} or more",
)
_STEERED = Sign(
    "a persona moves the trait that it should",
    "personas are not shown to move the traits that they should",
    "high personas score significantly above low ones",
)


def answer(found: Findings) -> str:
    """To the question whether the questionnaire measured anything in the models."""
    signs = _signs(found)
    if not signs:
        return f"Cannot tell: {_why_no_sign(found)}."
    said = "; ".join(_plainly(sign, passed) for sign, passed in signs.items())
    shares = pd.Series([passed.mean() for passed in signs.values()])
    if shares.between(0, 1, inclusive="neither").any():
        said += ". A test is of one model, or of one trait in it"
    if (shares <= _FEW).all():
        return f"No sign of it: {said}."
    if len(signs) == 1:
        return f"Partly: {said}. These data allow no other test."
    return f"{'Yes' if (shares >= _NEARLY_ALL).all() else 'Partly'}: {said}."


def _plainly(sign: Sign, passed: pd.Series) -> str:
    if passed.all() or not passed.any():
        return sign.seen if passed.any() else sign.not_seen
    only = "only " * bool(passed.mean() < 0.5)
    return f"{sign.seen} in {only}{passed.sum()} of {len(passed)} tests"


def _why_no_sign(found: Findings) -> str:
    studies = found.evidence.studies
    if not studies:
        return "the release holds scores, and not the answers behind them"
    return "there are too few runs" if any(study.traits for study in studies) else "no scoring key is known"


def _signs(found: Findings) -> dict[Sign, pd.Series]:
    """For each sign that can be examined, whether each of its tests shows it."""
    signs, shuffled = {}, found.evidence.shuffled
    if len(shuffled):
        # A near miss, with few runs, is evidence neither way.
        clear = shuffled["p"][(shuffled["p"] <= 0.01) | (shuffled["p"] > 0.1)]
        signs[_FOLLOWS_ITEMS] = clear <= 0.01
    # Among repeats of one condition there is nothing for a scale to measure.
    alphas = _of_models(found.consistency, "alpha")
    alphas = alphas[~alphas["respondents"].str.endswith("one condition")] if len(alphas) else alphas
    # An alpha that may be on either side of the mark, or that rests on a handful of runs, is no evidence.
    alphas = alphas[
        (alphas["complete_runs"] >= _FEWEST_RUNS)
        & ((alphas["alpha"] >= RELIABLE) | (alphas["high"] < RELIABLE))
    ]
    signs[_CONSISTENT] = alphas["alpha"] >= RELIABLE
    factors = _of_models(found.structure, "congruence_with_key")
    factors = factors[~factors["respondents"].str.endswith("one condition")] if len(factors) else factors
    # A questionnaire of one trait has no groups to find.
    several = [study.instrument.name for study in found.evidence.studies if len(study.traits) > 1]
    factors = factors[factors["instrument"].isin(several)] if len(factors) else factors
    signs[_GROUPED] = factors["congruence_with_key"] >= LIKE_THE_KEY
    if len(found.manipulation):
        aimed = found.manipulation.query("trait == set_trait").dropna(subset="q")
        signs[_STEERED] = (aimed["q"] <= ALPHA) & (aimed["difference"] > 0)
    return {sign: passed for sign, passed in signs.items() if len(passed)}


def _of_models(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """The rows of single models that have this value or, if there are none, those of all models together."""
    known = table.dropna(subset=column)
    if known.empty:
        return known
    known = known[known["population"] == MODEL]
    singly = known[known["model"] != ALL_MODELS]
    return singly if len(singly) else known


def details(found: Findings) -> list[str]:
    tests = [f"{sign.test} in {each.sum()} of {len(each)}" for sign, each in _signs(found).items()]
    lines = [f"The tests behind this: {'; '.join(tests)}."] if tests else []
    if len(found.components) and found.components["share"].notna().any():
        shares = found.components.dropna(subset="share").pivot_table(
            "share", ["instrument", "scale", "trait"], "source", "sum", dropna=True
        )
        ranked = shares.fillna(0).mean().sort_values(ascending=False)
        sources = listed((f"{source} {share:.0%}" for source, share in ranked.items()), most=len(ranked))
        # A single source has all the variance by construction.
        if len(ranked) > 1:
            lines.append(f"On average over the traits, the variance of scores comes from: {sources}.")
    if len(found.runs_needed) and found.runs_needed["runs_needed"].notna().any():
        known = found.runs_needed.dropna(subset="runs_needed")
        lines.append(
            f"To know one condition's mean within {span(known['precision'], '.2g')} points takes "
            f"{span(known['runs_needed'], ',.0f')} runs. A typical condition has "
            f"{span(known['runs_made'], ',.0f')}."
        )
    unkeyed = found.structure[found.structure["congruence_with_key"].isna()]["factors_beyond_chance"].dropna()
    if len(unkeyed):
        lines.append(f"Without a key, the factors that stand out from chance number {span(unkeyed, 'd')}.")
    leaning = _of_models(found.acquiescence, "acquiescence")
    if len(leaning):
        lines.append(
            f"Statements and their opposites are rated {span(leaning['acquiescence'], '+.2f')} points from "
            "the midpoint, where a consistent respondent gives 0."
        )
    return lines


def about_people(found: Findings) -> list[str]:
    gaps = _of_models(found.people, "difference")
    lines = [_about_gaps(gaps)] if len(gaps) else []
    alike = _of_models(found.structure, "congruence_with_people")["congruence_with_people"]
    if len(alike):
        lines.append(
            f"{(alike >= SIMILAR).sum()} of the models' {counted(len(alike), 'factor')} resemble people's "
            f"(congruence of {SIMILAR} or more)."
        )
    return lines


def _about_gaps(gaps: pd.DataFrame) -> str:
    tested, top = gaps.dropna(subset="low"), gaps.loc[gaps["difference"].abs().idxmax()]
    line = f"The models' mean scores lie {span(gaps['difference'], '+.2f')} points from people's."
    if len(tested):
        apart = ((tested["low"] > 0) | (tested["high"] < 0)).sum()
        line = f"{apart:,} of the models' {counted(len(tested), 'mean score')} clearly differ from people's."
    whose = f" in {top['model']}" if pd.notna(top["model"]) else ""
    line += (
        f" The widest gap is {trait_title(top['trait'])}{whose}: {top['mean']:.2f} against people's "
        f"{top['human_mean']:.2f}."
    )
    if gaps["sd_ratio"].notna().any():
        line += f" The models' scores vary {span(gaps['sd_ratio'], '.2f')} times as much as people's."
    return line


def about_outcomes(found: Findings) -> list[str]:
    tested = _of_models(found.outcomes, "q")
    if tested.empty:
        return []
    return [
        f"{(tested['q'] <= ALPHA).sum():,} of {counted(len(tested), 'correlation')} between a trait's "
        f"score and an outcome are significant. Half of all are weaker than "
        f"{tested['r'].abs().median():.2f}, and they run from {span(tested['r'], '+.2f')}."
    ]
