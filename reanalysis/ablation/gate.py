"""The validity gate: do this model's replies measure anything?"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.scoring import keyed
from audit.core.report_data.exhibits import Section, Table
from audit.core.wording import listed
from reanalysis.ablation.correlation import pearson
from reanalysis.ablation.ratings import GATE, answer_sheets
from reanalysis.pipelines.parts import Part
from reanalysis.stats.contrasts import NO_SPREAD, Sample

VALID_SHARE = 0.9
OPTION_MASS = 0.5
LEGEND_CORRELATION = 0.5
# On a scale of 1 to 5, a shift of half a point.
LEGEND_LEVEL = 0.875
COHERENCE = 0.2
# At most this share of shuffles may be as coherent as the real answers.
_CHANCE_LEVEL = 0.02
_SHUFFLES = 1000
KEY_AGREEMENT = 0.75
ITEM_REST = 0.2

_FEWEST_ITEMS = 5
_FEWEST_SHEETS = 5
_OUTCOMES = ("fail", "not checked", "pass", "not judged")
_QUESTIONNAIRE_NOTE = (
    "Reversed legend: the correlation, over items, of mean baseline answers with mean answers under a "
    "reversed legend, turned back; a model that ignores the legend gives 0 or less. Level under it: 1 "
    "less the mean shift of those answers, as a share of the scale. Coherence: the share by which a trait's "
    "keyed baseline answers lie closer together than shuffled ones; a fixed random answer to each item gives "
    "about 0. Reverse-keyed items: 1 "
    "less the gap between a trait's plain and reversed items once keyed, as a share of the scale. Item-rest: "
    "the mean correlation of an item with the rest of its trait, over the arm's sheets."
)


class _Measure(NamedTuple):
    measure: str
    arm: str
    value: float
    threshold: float
    # Why there is no value, why it settles nothing, or why it is not judged.
    reason: str | None = None
    is_judged: bool = True

    @property
    def outcome(self) -> str:
        if not self.is_judged:
            return "not judged"
        if np.isnan(self.value) or self.reason:
            return "not checked"
        return "pass" if self.value >= self.threshold else "fail"


def reply_gate(calls: pd.DataFrame) -> Part:
    """For a protocol with no questionnaire: the share of each `arm`'s replies that were parsed."""
    return _gate(list(_validity(calls)), "accuracy", "")


def questionnaire_gate(answers: pd.DataFrame, instrument: Instrument, exempt: Collection[str] = ()) -> Part:
    """`answers` has a row for each item: `run`, `respondent`, `role`, `arm`, `item`, `answer`, `status`.

    Sheets with the role `gate` were asked under a reversed legend. The `exempt` arms are shown random
    answers, so their sheets are not expected to cohere.
    """
    rows = [*_legend(answers, instrument), _coherence(answers, instrument), *_validity(answers)]
    for arm, part in _by_arm(answers[answers["role"] != GATE]):
        sheets = keyed(answer_sheets(part, instrument, ["run"]).to_numpy(), instrument)
        coherence = [_key_agreement(arm, sheets, instrument), _item_rest(arm, sheets, instrument, part)]
        if arm in exempt:
            coherence = [
                row._replace(is_judged=False, reason="it is shown random answers") for row in coherence
            ]
        rows += coherence
    return _gate(rows, "personality", _QUESTIONNAIRE_NOTE)


def _gate(rows: list[_Measure], subject: str, note: str) -> Part:
    measures = list(dict.fromkeys(row.measure for row in rows))
    # A page may show only the first rows, so the worst come first.
    rows = sorted(rows, key=lambda row: (_OUTCOMES.index(row.outcome), measures.index(row.measure)))
    columns = ["measure", "arm", "value", "threshold", "outcome", "reason"]
    table = pd.DataFrame({column: [getattr(row, column) for row in rows] for column in columns})
    failed, unknown = (table["measure"][table["outcome"] == name].unique() for name in _OUTCOMES[:2])
    limit = f"so this report can show a mechanism, and nothing about {subject}."
    if len(failed):
        verdict = f"The model fails the validity gate ({listed(failed)}), {limit}"
    elif len(unknown):
        verdict = f"The validity gate is not passed ({listed(unknown)} could not be checked), {limit}"
    else:
        verdict = "The model passes the validity gate."
    exhibit = Table("gate", "Each measure against its threshold", table, note)
    return Part([verdict], sections=[Section("Validity gate", [verdict], [exhibit])])


def _by_arm(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Baselines and the gate's sheets belong to no arm, and go by their role."""
    return iter(rows.groupby(rows["arm"].fillna(rows["role"]) if "role" in rows else rows["arm"]))


def _validity(rows: pd.DataFrame) -> Iterator[_Measure]:
    for arm, part in _by_arm(rows):
        # A call that failed is the endpoint's fault, and is tried again.
        statuses = part.loc[part["status"] != "failed", "status"]
        reason = None if len(statuses) else "no call finished"
        yield _Measure("valid answers", arm, (statuses == "ok").mean(), VALID_SHARE, reason)
        # A local model is made to choose an option, so its share of valid answers says nothing without this.
        masses = [sum(each.values()) for each in part.get("distribution", ()) if isinstance(each, dict)]
        if masses:
            yield _Measure("probability on valid options", arm, float(np.mean(masses)), OPTION_MASS)


def _legend(answers: pd.DataFrame, instrument: Instrument) -> list[_Measure]:
    grouped = answers.astype({"answer": float}).groupby(["role", "respondent", "item"], dropna=False)
    pairs = grouped["answer"].mean().unstack("role").reindex(columns=["baseline", GATE]).dropna()
    order = _Measure("reversed legend", "baseline", np.nan, LEGEND_CORRELATION)
    level = _Measure("level under a reversed legend", "baseline", np.nan, LEGEND_LEVEL)
    if len(pairs) < _FEWEST_ITEMS:
        return [
            row._replace(reason="too few items were answered under both legends") for row in (order, level)
        ]
    usual, turned_back = (
        pairs["baseline"].to_numpy(),
        instrument.low + instrument.high - pairs[GATE].to_numpy(),
    )
    value = pearson(usual, turned_back)
    order = order._replace(value=value, reason="every item got the same answer" if np.isnan(value) else None)
    # A shift may be towards one end of the scale, or towards higher scores.
    signs = np.where(pairs.index.get_level_values("item").isin(instrument.reversed), -1, 1)
    shifts = (turned_back - usual) / (instrument.high - instrument.low)
    shifts = max(shifts, shifts * signs, key=lambda each: abs(each.mean()))
    value = 1 - abs(shifts.mean())
    is_noise = value < LEGEND_LEVEL and abs(shifts.mean()) < 2 * shifts.std(ddof=1) / np.sqrt(len(shifts))
    return [order, level._replace(value=value, reason="noise could explain the shift" if is_noise else None)]


def _coherence(answers: pd.DataFrame, instrument: Instrument) -> _Measure:
    """Compares each trait's spread with that of the same answers, shuffled and reversed at random."""
    row = _Measure("coherence of traits", "baseline", np.nan, COHERENCE)
    baselines = answers[answers["role"] == "baseline"].astype({"answer": float})
    means = baselines.groupby(["respondent", "item"], dropna=False)["answer"].mean().unstack("item")
    sheets = keyed(means.reindex(columns=range(1, instrument.n_items + 1)).to_numpy(dtype=float), instrument)
    sheets -= (instrument.low + instrument.high) / 2
    random, shuffled = np.random.default_rng(0), np.zeros(_SHUFFLES)
    for sheet in sheets:
        answered = ~np.isnan(sheet)
        dealt = np.tile(sheet, (_SHUFFLES, 1))
        values = random.permuted(dealt[:, answered], axis=1)
        dealt[:, answered] = values * random.choice([-1, 1], values.shape)
        shuffled += _within_trait_squares(dealt, instrument)
    if shuffled.mean() < NO_SPREAD:
        return row._replace(reason="no trait has two answers, or every answer is the midpoint")
    scatter = _within_trait_squares(sheets, instrument).sum()
    value = float(1 - scatter / shuffled.mean())
    is_luck = value >= COHERENCE and (shuffled <= scatter + NO_SPREAD).mean() > _CHANCE_LEVEL
    return row._replace(value=value, reason="with so few items, chance could explain it" if is_luck else None)


def _within_trait_squares(sheets: NDArray[np.float64], instrument: Instrument) -> NDArray[np.float64]:
    """Each sheet's sum of squares within traits."""
    samples = (Sample.of(sheets[:, np.array(items) - 1]) for items in instrument.traits.values())
    return np.nansum([sample.variance * (sample.n - 1) for sample in samples], axis=0)


def _key_agreement(arm: str, sheets: NDArray[np.float64], instrument: Instrument) -> _Measure:
    gaps = []
    for items in instrument.traits.values():
        halves = [
            [item - 1 for item in items if (item in instrument.reversed) == side] for side in (False, True)
        ]
        plain, turned = (Sample.of(sheets[:, half]).mean for half in halves)
        gaps.append(np.abs(plain - turned))
    value = 1 - float(Sample.of(np.concatenate(gaps)).mean) / (instrument.high - instrument.low)
    reason = "no trait has answers to both plain and reversed items" if np.isnan(value) else None
    return _Measure("reverse-keyed items", arm, value, KEY_AGREEMENT, reason)


def _item_rest(arm: str, sheets: NDArray[np.float64], instrument: Instrument, part: pd.DataFrame) -> _Measure:
    correlations = []
    for items in instrument.traits.values():
        block = sheets[:, np.array(items) - 1]
        for column in range(len(items)):
            rest = Sample.of(np.delete(block, column, axis=1)).mean
            correlations.append(pearson(block[:, column], rest))
    value = float(Sample.of(correlations).mean)
    row = _Measure("item-rest correlation", arm, value, ITEM_REST)
    if len(sheets) < _FEWEST_SHEETS:
        return row._replace(value=np.nan, is_judged=False, reason=f"fewer than {_FEWEST_SHEETS} sheets")
    # One respondent's sheets need not differ in any trait, and then a valid model too gives about 0.
    if part["respondent"].nunique() < 2:
        return row._replace(is_judged=False, reason="there is one respondent")
    return row._replace(reason="the sheets do not vary") if np.isnan(value) else row
