"""Words the findings of `score-mismatch`. `wrong` are some of the numbers of a `column`."""

import numpy as np
import pandas as pd

from audit.core.instruments.instrument import trait_title
from audit.core.report_data.findings import Finding, Severity
from audit.core.wording import counted, listed
from checks.data._grouping import FEW
from checks.data._recompute import ICCS
from checks.data._scoring_rules import CODES_SUMMED, KNOWN_EDITION, MIDPOINT_FILLED, NO_REVERSAL, TURNED_ROUND
from checks.data._trials import LAST_DIGIT
from checks.data._wording import Labels, Subject, models_of, named, places

_UNKNOWN_RULE = "Stored scores follow no rule that was tried"
_KINDS: dict[str, tuple[Severity, str]] = {
    NO_REVERSAL: ("error", "Scores were made without reverse keying"),
    CODES_SUMMED: ("error", "Placeholder codes were added into scores"),
    MIDPOINT_FILLED: ("warning", "Unanswered items were scored as neutral"),
    TURNED_ROUND: ("warning", "Scores run in the opposite direction"),
    LAST_DIGIT: ("note", "Scores differ in their last digit"),
}


def mismatch(wrong: pd.DataFrame, column: pd.DataFrame, labels: Labels) -> Finding:
    first = wrong.iloc[0]
    severity, cause = _kind(first)
    if len(wrong) == 1:
        subject = _subject(first, labels)
        message = f"{_comparison(first, labels)}."
        message += f" That is outside the possible range of {_range(first)}." if first["impossible"] else ""
        message += f" It is reproduced {first['rule']}." if pd.notna(first["rule"]) else ""
    else:
        subject = labels.shared(wrong) if wrong["run_id"].nunique() == 1 else labels.whose(wrong)
        subject |= {"group": first["group"]} | ({"range": "impossible"} if first["impossible"] else {})
        message = f"{_extent(wrong, column)} For example, {_comparison(first, labels)}."
    runs = wrong.head(FEW).filter(like="run_").rename(columns=lambda name: name.removeprefix("run_"))
    return Finding(
        severity=severity,
        cause=cause,
        joins=cause,
        message=message,
        subject=subject,
        observed=float(first["value"]),
        expected=_range(first) if first["impossible"] else _recomputed(first),
        count=len(wrong),
        unit="score",
        out_of=len(column),
        locations=places(pd.concat([wrong, runs])),
        working=f"Each number is read as {first['scale']}, from the answers as the release stored them, and "
        f"is compared at its printed precision. Of the {len(column):,} such numbers here, "
        f"{column['agrees'].sum():,} recompute.",
    )


def unknown_rule(wrong: pd.DataFrame, column: pd.DataFrame) -> Finding:
    traits = listed(map(trait_title, wrong["trait"].unique()))
    return Finding(
        # Unless most of the others recompute, the key that we took may not be the questionnaire's at all.
        severity="warning" if column["agrees"].mean() > 0.5 else "note",
        cause=_UNKNOWN_RULE,
        joins=_UNKNOWN_RULE,
        message=f"{len(wrong):,} of {counted(len(column), 'stored score')} ({traits}) are not reproduced by "
        f"the key of {wrong['instrument'].iloc[0]}, nor by any usual variant. The authors may have used "
        "another key.",
        subject={"group": wrong["group"].iloc[0]},
        count=len(wrong),
        locations=places(wrong),
        working="Declaring the authors' key under `instruments` in a manifest would settle it.",
    )


def _kind(number: pd.Series) -> tuple[Severity, str]:
    if pd.notna(number["rule"]) and number["rule"].endswith(KNOWN_EDITION):
        return "note", "Scores follow another key or scale"
    if pd.notna(number["rule"]):
        return _KINDS.get(number["rule"], ("warning", "Scores follow another key or scale"))
    if number["impossible"]:
        return "error", "Scores are outside the possible range"
    return "error", "Scores do not recompute"


def _subject(number: pd.Series, labels: Labels) -> Subject:
    extra = number[["repeat", "trait"]].to_dict() | {"statistic": ICCS.get(number.get("statistic"))}
    return labels.subject(number) | {name: str(value) for name, value in extra.items() if pd.notna(value)}


def _range(number: pd.Series) -> str:
    return f"{number['least']:g} to {number['most']:g}"


def _recomputed(number: pd.Series) -> float | None:
    """A sum with codes in it is no value to hold up as the right one."""
    return (
        None if number["rule"] == CODES_SUMMED or np.isnan(number["expected"]) else float(number["expected"])
    )


def _comparison(number: pd.Series, labels: Labels) -> str:
    """`Openness for gpt-4 (event divorce) is printed as 44.60, but its 5 runs give 47.00`."""
    what = ICCS.get(number.get("statistic")) or trait_title(number["trait"])
    repeat = f", run {number['repeat']}," if pd.notna(number["repeat"]) else ""
    text = number["text"] if pd.notna(number["text"]) else f"{number['value']:g}"
    stated = f"{what} for {named(labels.subject(number))}{repeat} is {number['kind']} as {text}"
    if (right := _recomputed(number)) is None:
        return stated if pd.notna(number["rule"]) else f"{stated}, with no answers to make it from"
    decimals = min(max(len(text.partition(".")[2]), 0 if right.is_integer() else 2), 6)
    source = "its answers" if number["runs"] == 1 else f"its {number['runs']:,.0f} runs"
    return f"{stated}, but {source} give {right:.{decimals}f}"


def _extent(wrong: pd.DataFrame, column: pd.DataFrame) -> str:
    first = wrong.iloc[0]
    what = "ICCs" if first.get("statistic") in ICCS else "scores"
    these, rule = f"{len(wrong):,} {first['kind']} {what} of {models_of(wrong)}", first["rule"]
    if first["impossible"]:
        reproduced = f" They are reproduced {rule}." if pd.notna(rule) else ""
        return f"{these} are outside the possible range of {_range(first)}.{reproduced}"
    if pd.isna(rule):
        return f"{these} do not recompute."
    if rule == MIDPOINT_FILLED:
        return f"{these} rest on runs with unanswered items, and are reproduced only {rule}."
    if rule == CODES_SUMMED:
        return (
            f"{these} look plausible ({listed(wrong['text'].unique(), 8)}), but are reproduced only {rule}."
        )
    # A rule may also give numbers that the key cannot, such as scores of runs with gaps.
    n_checked = max(len(column), first["rule_fits"])
    return (
        f"{these} do not recompute. Of the {n_checked:,} checked, {first['rule_fits']:,} are reproduced "
        f"{rule}, and {column['agrees'].sum():,} by the questionnaire's key."
    )
