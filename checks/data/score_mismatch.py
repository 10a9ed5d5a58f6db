"""A stored or printed score is impossible, or does not recompute from the release's own answers.

Method: Scores stored with runs, and the run scores, means and ICCs of result tables, are recomputed from
the stored answers and compared at their printed precision. Each column may follow any one convention: a
sum or a mean, counted from 0 or less a constant, or a percentage. For numbers that differ, the usual slips
are tried: no reverse keying, another key, a sum for a mean, placeholder codes added up, unanswered items
counted as neutral. A number with no readable runs behind it is unverifiable, not wrong. So is one in an
undeclared table whose other numbers do not recompute, since the table may describe something else.
Percentiles, T-scores and the like must rise with the score beside them, among rows with the same labels.

Consequence: The published figures do not follow from the published answers, so one of the two is wrong,
or the scoring is not the questionnaire's.

Example: A table prints a mean of 44.60 where the five runs behind it average 47.00.

Remedy: Generate every table from the released answers with one script, and test it on a sheet that was
scored by hand.
"""

import pandas as pd

from audit.core.release import Release
from audit.core.report_data.findings import Finding
from audit.core.wording import counted, listed
from checks.data._derived_columns import derived_columns
from checks.data._grouping import parts, singly_if_few
from checks.data._markdown_results import markdown_results
from checks.data._mismatches import mismatch, unknown_rule
from checks.data._recompute import Recomputed
from checks.data._scoring_rules import CODES_SUMMED
from checks.data._wording import Labels
from checks.outcome import NotChecked, Outcome

# A trait's key and runs are proved right when this share of at least so many numbers is accounted for.
_PROOF_SHARE, _PROOF_COUNT = 0.8, 5
# The same share for a whole table, where each trait has few numbers.
_REST_SHARE = 0.75
_MOSTLY_FAILING = (
    "that no rule reproduces, in columns that fail so often that they may be of other runs or keys"
)


def check(release: Release, all_runs: pd.DataFrame, recomputed: Recomputed, labels: Labels) -> Outcome:
    outcome, judged = _of_scores(release, all_runs, recomputed, labels)
    for other in (derived_columns(release), markdown_results(release, judged)):
        outcome.examined += other.examined
        outcome.findings += other.findings
    if not (outcome.examined or outcome.left_out):
        raise NotChecked("the release stores no scores and prints no result table")
    return outcome


def _of_scores(
    release: Release, all_runs: pd.DataFrame, recomputed: Recomputed, labels: Labels
) -> tuple[Outcome, set[tuple[str, int]]]:
    """Also gives the path and line of each printed row that was judged."""
    columns = [*recomputed.stored, *recomputed.printed]
    checkable = [_checkable(numbers) for numbers in columns]
    unmatched = [numbers.drop(some.index) for numbers, some in zip(columns, checkable, strict=True)]
    outcome = Outcome(sum(map(len, checkable)))
    outcome.left_out = [
        *recomputed.left_out,
        *_unverifiable(unmatched, "that cannot be verified, having no readable runs behind them"),
        *_unverifiable(
            [recomputed.untried], "that are not the scores, means or ICCs of any runs that were read"
        ),
    ]
    declared = {group.name for group in release.manifest.groups if group.origin == "declared"}
    settled = [numbers[numbers["agrees"]] for numbers in checkable if "path" in numbers]
    for column in (_labelled(numbers, all_runs) for numbers in checkable if not numbers["agrees"].all()):
        wrong = column[~column["agrees"]]
        unproved = wrong[~_proved(column)[wrong.index] & ~wrong["group"].isin(declared)]
        accused = wrong.drop(unproved.index)
        outcome.findings += _findings(accused, column, labels)
        settled.append(accused)
        if (unproved["kind"] == "stored").any():
            outcome.findings.append(unknown_rule(unproved, column))
        elif len(unproved):
            outcome.examined -= len(unproved)
            outcome.left_out += _unverifiable([unproved], _MOSTLY_FAILING)
    return outcome, {row for rows in settled for row in zip(rows["path"], rows["line"], strict=True)}


def _unverifiable(columns: list[pd.DataFrame], why: str) -> list[str]:
    count = sum(map(len, columns))
    paths = dict.fromkeys(
        path for numbers in columns if "path" in numbers for path in numbers["path"].unique()
    )
    return (
        [f"{counted(count, 'number')} {why}" + (f" (in {listed(paths, 3)})" if paths else "")]
        if count
        else []
    )


def _checkable(numbers: pd.DataFrame) -> pd.DataFrame:
    """A score with no answers behind it can still be impossible, once its neighbours show the scale."""
    value, margin = numbers["value"], numbers["margin"]
    outside = (value + margin < numbers["least"]) | (value - margin > numbers["most"])
    # A number that another key or scale reproduces has that scale's range.
    impossible = outside & (numbers["rule"].isna() | (numbers["rule"] == CODES_SUMMED))
    testable = numbers["expected"].notna() | (impossible & numbers["agrees"].any())
    return numbers.assign(impossible=impossible)[numbers["agrees"] | (testable & numbers["run_id"].notna())]


def _labelled(numbers: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """A stored score takes its labels and place from its run. A printed one also points to a run."""
    if "group" not in numbers:
        return numbers.join(runs.drop(columns="run_id"), on="run_id").assign(kind="stored", runs=1)
    behind = runs[["path", "line", "pointer"]].add_prefix("run_")
    return numbers.join(behind, on="run_id").assign(kind="printed")


def _proved(numbers: pd.DataFrame) -> pd.Series:
    """Whether enough of a number's neighbours recompute to show that the key and the runs are right."""
    accounted = numbers["agrees"] | numbers["rule"].notna()
    trait = numbers["trait"].astype("str").fillna("")
    of_trait = accounted.groupby(trait)
    of_model = accounted.groupby([trait, numbers["model"]], dropna=False)
    by_a_model = (of_model.transform("size") >= _PROOF_COUNT) & (of_model.transform("mean") >= _PROOF_SHARE)
    by_the_trait = of_trait.transform("mean") >= _PROOF_SHARE
    by_other_traits = (of_trait.transform("size") < _PROOF_COUNT) & (accounted.mean() >= _REST_SHARE)
    if numbers["kind"].iloc[0] == "stored":
        return (
            numbers["rule"].notna()
            | by_a_model.groupby(trait).transform("any")
            | by_the_trait
            | by_other_traits
        )
    # A table's rows are tied to runs by a guess. Where most of it fails, a slip that fits a few is chance,
    # and one model's rows say nothing of another's.
    rest_recomputes = accounted.mean() >= _REST_SHARE and accounted.sum() >= _PROOF_COUNT - 1
    explained = numbers["rule"].notna() & (rest_recomputes or numbers["rule_fits"] >= _PROOF_COUNT)
    return explained | by_a_model | ((by_the_trait | by_other_traits) & (accounted.sum() >= _PROOF_COUNT - 1))


def _findings(wrong: pd.DataFrame, column: pd.DataFrame, labels: Labels) -> list[Finding]:
    """What one rule explains is one fault."""
    return [
        mismatch(some, column, labels)
        for alike in parts(wrong, ["rule", "impossible"])
        for some in ([alike] if alike["rule"].notna().all() else singly_if_few(alike, ["model"], "run_id"))
    ]
