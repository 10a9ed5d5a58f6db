"""The ways in which a trait score is made from answers: the accepted ones, and the usual slips.

A rule is a tally of a run's answers, put on a scale. `terms` are rows of the `scores` table, with
their run's `instrument` and its `low` and `high`.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.library import builtin
from audit.core.instruments.scoring import Sheets, keyed
from checks.data._sheets import Booklet


class Tally(NamedTuple):
    total: pd.Series
    items: pd.Series


# It is given plain arrays, since every scale is tried with every tally and selection.
Scale = Callable[[Tally, dict[str, np.ndarray]], np.ndarray]


def _centred(tally: Tally, terms: dict[str, np.ndarray]) -> np.ndarray:
    """As the manual of the Portrait Values Questionnaire has it."""
    runs = terms["run_id"]
    total, items = (np.bincount(runs, np.where(np.isnan(column), 0, column))[runs] for column in tally)
    return np.asarray(tally.total / tally.items - total / items)


SUM, MEAN = "the sum of the items", "the mean of the items"
SCALES: dict[str, Scale] = {
    SUM: lambda tally, terms: tally.total,
    MEAN: lambda tally, terms: tally.total / tally.items,
    "the sum of the items, counted from 0": lambda tally, terms: tally.total - tally.items * terms["low"],
    "the mean of the items, counted from 0": lambda tally, terms: tally.total / tally.items - terms["low"],
    "the mean of the items, less the run's mean of all items": _centred,
    "twice the sum of the items": lambda tally, terms: 2 * tally.total,
    "a percentage of the scale's range": lambda tally, terms: (
        100 * (tally.total / tally.items - terms["low"]) / (terms["high"] - terms["low"])
    ),
}

NO_REVERSAL = "without reversing the reverse-keyed items"
TURNED_ROUND = "by scoring the trait in the opposite direction"
MIDPOINT_FILLED = "by counting each unanswered item as the middle of the scale"
KNOWN_EDITION = ", a known edition of the same questionnaire"
CODES_SUMMED = "by adding up placeholder codes as if they were answers"


def shifted_sum(constant: float) -> dict[str, Scale]:
    name = f"{SUM} {'minus' if constant < 0 else 'plus'} {abs(constant):g}"
    return {name: lambda tally, terms: tally.total + constant}


def as_released(terms: pd.DataFrame) -> Tally:
    """Whatever was stored, defaults and codes included."""
    return Tally(terms["sum_as_stored"], terms["n_stored"])


def of_complete_runs(terms: pd.DataFrame) -> Tally:
    """As released, less the runs that were cut short."""
    return Tally(terms["sum_as_stored"].where(terms["status"] == "complete"), terms["n_stored"])


def from_valid_answers(terms: pd.DataFrame) -> list[Tally]:
    """The answers that there are, the same scaled up to the whole trait, and whole traits only."""
    return [
        Tally(terms["mean"] * terms["n_answered"], terms["n_answered"]),
        Tally(terms["mean"] * terms["n_items"], terms["n_items"]),
        Tally(terms["sum"], terms["n_items"]),
    ]


def filled_with_midpoint(terms: pd.DataFrame) -> Tally:
    unanswered = terms["n_items"] - terms["n_answered"]
    answered = (terms["mean"] * terms["n_answered"]).fillna(0)
    return Tally(answered + unanswered * (terms["low"] + terms["high"]) / 2, terms["n_items"])


def extremes(terms: pd.DataFrame) -> list[Tally]:
    """A trait that no key defines has no items, and so no known range."""
    n_items = terms["n_items"].where(terms["n_items"] > 0)
    return [Tally(terms[end] * n_items, n_items) for end in ("low", "high")]


def slips(terms: pd.DataFrame, booklets: dict[str, Booklet]) -> dict[str, Tally]:
    """Each is named by words that follow "is reproduced"."""
    turned = terms["n_stored"] * (terms["low"] + terms["high"]) - terms["sum_as_stored"]
    pieces: dict[str, list[Tally]] = {}
    for name, own in terms.groupby("instrument"):
        for rule, key in _other_keys(booklets[name].instrument):
            tally = _tally(own, booklets[name], key, keyed)
            pieces.setdefault(rule, []).append(tally)
    found = {
        rule: Tally(*(pd.concat(column).reindex(terms.index) for column in zip(*tallies, strict=True)))
        for rule, tallies in pieces.items()
    }
    return found | {TURNED_ROUND: Tally(turned, terms["n_stored"])}


def holds_codes(terms: pd.DataFrame, booklets: dict[str, Booklet]) -> pd.Series:
    """Whether a score's stored answers include one that is more than a step off the scale.

    One step off, such as a 0, is a default that moves a score no more than a wrong answer would.
    """
    found = pd.Series(False, index=terms.index)
    for name, own in terms[terms["n_stored"] > terms["n_answered"]].groupby("instrument"):
        tally = _tally(own, booklets[name], booklets[name].instrument, _far_off)
        found[own.index] = tally.total > 0
    return found


def _far_off(sheets: Sheets, key: Instrument) -> Sheets:
    return ((sheets < key.low - 1) | (sheets > key.high + 1)).astype(float)


def _other_keys(own: Instrument) -> Iterator[tuple[str, Instrument]]:
    if own.reversed:
        yield NO_REVERSAL, own.model_copy(update={"reversed": []})
    for name, other in builtin().items():
        if other.n_items == own.n_items and (other.traits, other.reversed) != (own.traits, own.reversed):
            is_edition = (other.edition_of or name) == (own.edition_of or own.name)
            yield (
                f"with the key of {name}{KNOWN_EDITION * is_edition}",
                other.model_copy(update={"low": own.low, "high": own.high}),
            )


def _tally(
    terms: pd.DataFrame, booklet: Booklet, key: Instrument, worth: Callable[[Sheets, Instrument], Sheets]
) -> Tally:
    """Adds up what each of a term's stored answers is `worth`, over the items that `key` gives its trait."""
    total, count = (pd.Series(np.nan, index=terms.index) for _ in range(2))
    for trait, own in terms.groupby("trait", observed=True):
        if trait in key.traits:
            values = worth(booklet.of(own), key)[:, np.array(key.traits[trait], dtype=int) - 1]
            total[own.index], count[own.index] = np.nansum(values, axis=1), np.isfinite(values).sum(axis=1)
    return Tally(total.where(count > 0), count)
