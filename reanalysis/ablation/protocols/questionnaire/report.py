"""The comparisons, as headlines and tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from audit.core.report_data.exhibits import Figure, Section, Table
from audit.core.wording import listed
from reanalysis.ablation.protocols.questionnaire.comparisons import OVERALL, Comparisons, partners
from reanalysis.ablation.protocols.questionnaire.effects import Effects
from reanalysis.ablation.protocols.questionnaire.variability import SOURCES
from reanalysis.pipelines.parts import Part, span
from reanalysis.stats.multiplicity import ALPHA, benjamini_hochberg

_MEAN, _SUM = "points of the item mean", "points of a trait's sum"
_Q = (
    "`q` is Benjamini-Hochberg within each question (levels; variability and copying; the effect of "
    "conditions), times the number of questions, so where no arm has any effect, about 5% of studies "
    "still show one."
)
_LEVELS = (
    "An arm's scores less those of the arm it is compared with, over every persona and condition, and over "
    "the items that both answered. Answers to a reversed legend are turned back. The 95% intervals treat "
    "answers that may be correlated as one observation: a conversation, or a run whose sheets share a record "
    "or an order."
)
_OVERALL_LEVELS = (
    "`mean score` is the mean of all keyed answers. `agreement` is the mean answer before keying, which "
    "shows a pull to one end of the scale that reverse-keyed items would cancel."
)
_VARIABILITY = (
    "The SD between runs, of one answer and of a trait's item mean. `ratio` is the second over that of the "
    "other arm, with a 95% jackknife interval over runs."
)
_VARIANCE = (
    "Shares of the variance of a trait's scores, with noise taken out of each. The way of asking is the "
    "arms, with their interplay with personas and conditions. Planted arms are left out."
)
_COPYING = (
    "Planted answers are drawn evenly, so a model that ignores them matches at chance whatever its habits. "
    "`anchoring` is (copy rate - chance) / (1 - chance): the share of answers copied, if the rest ignore the "
    "record. A run's sheets see the same planted answers, so the 95% Wilson interval counts each once."
)
_EFFECTS = (
    "A context effect is a trait's sum under a condition, less that of the same arm's control. The overall "
    "effect is the root mean square of those, with noise taken out: noise alone gives about 0, and may "
    "give less. A whole run is one observation."
)
_ARMS = (
    "`mean_square` is the overall effect's square, which has no bias. `mean_absolute` includes sampling "
    "noise, so a noisier arm scores higher with no effect at all. `mean_absolute_expected` is the same "
    "from the recorded distributions, where there are any. `baseline_agreement` is high even in an arm "
    "that never sees the baseline, so it is weak evidence of copying."
)
_DIFFERENCES = (
    "The arm's context effect less that of the arm it is compared with. Overall, a positive value means that "
    "conditions move the arm further; for a trait, that they move that trait further up."
)


def levels_part(comparisons: Comparisons) -> Part:
    if not partners(comparisons.arms):
        return Part(caveats=["No arm has a partner in this run, so no arms are compared."])
    frame = comparisons.levels
    columns = ["arm", "against", "trait", "difference", "low", "high", "p", "q", "reason"]
    by_trait, overall, order = (
        frame.loc[rows, columns]
        for rows in (
            frame["is_trait"] & ~frame["is_order"],
            ~frame["is_trait"] & ~frame["is_order"],
            frame["is_order"],
        )
    )
    overall = overall.rename(columns={"trait": "measure"})
    tables = [
        Table(
            "levels", "How far each arm moves each trait", by_trait, "", _dots("difference", _MEAN, "trait")
        ),
        Table(
            "levels_overall",
            "How far it moves all answers",
            overall,
            _OVERALL_LEVELS,
            _dots("difference", _MEAN, "measure"),
        ),
    ]
    if len(order):
        tables.append(Table("order", "Item order alone", order, "Both arms have the history."))
    return Part(_level_headlines(frame), sections=[Section("Levels", [_LEVELS, _Q], tables)])


def _level_headlines(frame: pd.DataFrame) -> list[str]:
    if frame["q"].isna().all():
        return [f"No shift in level can be tested, since {frame['reason'].iloc[0]}."]
    headlines, unmoved = [], []
    for (name, against), rows in frame.dropna(subset="q").groupby(["arm", "against"], sort=False):
        moved = rows[rows["q"] < ALPHA].sort_values("is_trait", kind="stable")
        if moved.empty:
            unmoved += [] if rows["is_order"].any() else [rows]
            continue
        signs = set(np.sign(moved.loc[moved["trait"] != "agreement", "difference"]))
        verb = "raises" if signs == {1} else "lowers" if signs == {-1} else "moves"
        shifts = "; ".join(
            f"{row.trait} {_signed(row.difference, row.low, row.high)}" for row in moved.itertuples()
        )
        headlines.append(f"`{name}` {verb} the level of scores against `{against}`, in {_MEAN}: {shifts}.")
    if unmoved:
        rest = pd.concat(unmoved)
        [top] = rest.loc[[rest["p"].idxmin()]].itertuples()
        headlines.append(
            f"No shift in level is shown for {listed((f'`{name}`' for name in rest['arm'].unique()), 12)}, "
            f"once the number of comparisons is allowed for. The nearest is `{top.arm}` against "
            f"`{top.against}`: {top.trait} {_signed(top.difference, top.low, top.high)}."
        )
    return headlines


def copying_part(comparisons: Comparisons) -> Part:
    headlines = [
        f"In `{row.arm}`, {row.copy_rate:.1%} of answers match the random baseline that was shown "
        f"(95% interval {row.low:.1%} to {row.high:.1%}; chance is {row.chance:.0%}): "
        + _copying_verdict(row.q < ALPHA, row.low > row.chance)
        for row in comparisons.copying.itertuples()
    ]
    table = Table("copying", "Answers that match a planted baseline", comparisons.copying, _COPYING)
    return Part(headlines, sections=[Section("Copying", tables=[table])]) if headlines else Part()


def _copying_verdict(is_shown: bool, is_above_chance: bool) -> str:
    if is_shown:
        return "the model copies its record."
    return "no copying is shown" + ", once the number of comparisons is allowed for" * is_above_chance + "."


def variability_part(comparisons: Comparisons) -> Part:
    frame, shares = comparisons.variability, comparisons.variance
    headlines = [
        f"Scores vary {row.ratio:.2f} times as much between runs in `{row.arm}` as in `{row.against}` "
        f"(95% interval {row.low:.2f} to {row.high:.2f})."
        for row in frame[frame["q"] < ALPHA].itertuples()
    ]
    figure = Figure("bars", "score_sd", "arm", f"SD between runs, in {_MEAN}")
    frame = frame[[*frame.columns.drop("reason"), "reason"]]
    tables = [
        Table(
            "variability",
            "Variability between runs",
            frame,
            _VARIABILITY,
            None if frame["arm"].duplicated().any() else figure,
        )
    ]
    if len(shares) and shares["share"].notna().any():
        asking = shares.loc[shares["source"] == SOURCES[0], "share"]
        headlines.append(
            f"The way of asking accounts for {span(asking, '.0%')} of the variance of a trait's scores."
        )
        figure = Figure(
            "dots", "share", "source", "share of the variance", low="low", high="high", panel="trait"
        )
        tables.append(Table("variance", "Where the variance comes from", shares, _VARIANCE, figure))
    return Part(headlines, sections=[Section("Variability", tables=tables)])


def effects_part(
    comparisons: Comparisons, conditions: pd.DataFrame, extra_columns: Mapping[str, Mapping[str, float]]
) -> Part:
    """`conditions` has a column for each factor. `extra_columns` holds more of the `arms` table, by arm."""
    if not comparisons.has_conditions:
        return Part()
    cells = conditions.merge(pd.DataFrame({"trait": list(comparisons.instrument.traits)}), how="cross")
    effects = {name: Effects(values) for name, values in comparisons.effect_values.items()}
    arms = _arms_table(comparisons, effects, extra_columns)
    figure = Figure(
        "dots", "estimate", "arm", f"context effect, in {_SUM}", low="low", high="high", reference=0
    )
    by_cell = pd.concat([_cells(cells, each, arm=name) for name, each in effects.items()], ignore_index=True)
    tables = [
        Table("arms", "The context effect in each arm", arms, _ARMS, figure),
        Table("effects", "Context effects by condition and trait", by_cell, shown=False),
    ]
    headlines = [_arms_headline(arms)]
    if pairs := partners(comparisons.arms):
        frame = comparisons.effect_differences
        headlines += _difference_headlines(frame.iloc[: len(pairs)], comparisons)
        tables += [
            Table(
                "comparisons",
                "Differences between arms' context effects",
                frame,
                _DIFFERENCES,
                _dots("estimate", _SUM, "trait"),
            ),
            Table(
                "comparisons_by_condition",
                "The differences by condition and trait",
                _detail(comparisons, cells, pairs),
                shown=False,
            ),
        ]
    return Part(headlines, sections=[Section("Context effects", [_EFFECTS], tables)])


def _arms_table(
    comparisons: Comparisons, effects: Mapping[str, Effects], extra_columns: Mapping[str, Mapping[str, float]]
) -> pd.DataFrame:
    rows = []
    for name, each in effects.items():
        size = each.size()
        estimate, low, high = map(float, (size.estimate, *size.interval()))
        numbers = {"estimate": estimate, "low": low, "high": high, "mean_square": estimate * abs(estimate)}
        numbers["mean_absolute"] = each.mean_absolute()
        numbers |= {column: by_arm.get(name, np.nan) for column, by_arm in extra_columns.items()}
        rows.append({"arm": name, **numbers, "prompt": comparisons.arms[name].about, "reason": each.reason})
    return pd.DataFrame(rows)


def _cells(cells: pd.DataFrame, effects: Effects, **labels: str) -> pd.DataFrame:
    numbers = effects.by_cell().frame().drop(columns=["se", "df"])
    return pd.concat([pd.DataFrame(labels, cells.index), cells, numbers], axis=1)


def _detail(comparisons: Comparisons, cells: pd.DataFrame, pairs: Sequence[tuple[str, str]]) -> pd.DataFrame:
    parts = []
    for name, against in pairs:
        rows = _cells(
            cells,
            Effects(comparisons.effect_values[name] - comparisons.effect_values[against]),
            arm=name,
            against=against,
        )
        rows.insert(len(rows.columns) - 1, "q", benjamini_hochberg(rows["p"]))
        parts.append(rows)
    return pd.concat(parts, ignore_index=True)


def _arms_headline(arms: pd.DataFrame) -> str:
    known = arms.dropna(subset=["estimate"])
    if known.empty:
        return f"There is no {OVERALL} context effect to give, since {arms['reason'].iloc[0]}."
    effects = ", ".join(
        f"`{row.arm}` {_signed(row.estimate, row.low, row.high)}" for row in known.itertuples()
    )
    return f"The {OVERALL} context effect, in {_SUM}: {effects}."


def _difference_headlines(overall: pd.DataFrame, comparisons: Comparisons) -> list[str]:
    headlines = []
    for row in overall.dropna(subset="q").itertuples():
        isolates = comparisons.arms[row.arm].isolates
        subject = f"`{row.arm}` against `{row.against}`" + (f" ({isolates})" if isolates else "")
        finding = (
            f"it is {'larger' if row.estimate > 0 else 'smaller'}"
            if row.q < ALPHA
            else "no difference is shown"
        )
        headlines.append(
            f"{subject}: the context effect differs by {row.estimate:+.2f} points "
            f"(95% interval {row.low:+.2f} to {row.high:+.2f}, q = {row.q:.2g}), so {finding}."
        )
    return headlines


def _dots(value: str, unit: str, panel: str) -> Figure:
    return Figure(
        "dots", value, "arm", f"difference, in {unit}", low="low", high="high", panel=panel, reference=0
    )


def _signed(estimate: float, low: float, high: float) -> str:
    return f"{estimate:+.2f} ({low:+.2f} to {high:+.2f})"
