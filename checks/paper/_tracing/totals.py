"""Traces a row or column such as "Average" to the figures that it sums up."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from checks.paper._tracing.entries import Entry, TracedTable, rest_agrees

_TOTAL = re.compile(r"\W*(?:average|avg|mean|overall|total|sum|all)\b", re.IGNORECASE)


class Offer(NamedTuple):
    """A total, from the values that its parts were traced to and from the parts as printed."""

    from_found: float
    from_printed: float
    # How far the parts' rounding can move the second.
    margin: float
    # How far it can move if only some of the parts that differ were misprinted.
    leeway: float

    def is_out_of_reach(self, entry: Entry) -> bool:
        return abs(self.from_found - entry.value) > entry.unit / 2 + self.margin + self.leeway

    def agrees(self, entry: Entry) -> bool:
        half = entry.unit / 2 + 1e-9
        return (
            abs(self.from_found - entry.value) <= half
            or abs(self.from_printed - entry.value) <= half + self.margin
        )


def mark_totals(table: TracedTable, axis: Literal["row", "column"]) -> None:
    across, slot = ("column", table.claim.label_columns - 1) if axis == "row" else ("row", -1)
    totals: dict[tuple[int, str], list[Entry]] = defaultdict(list)
    parts: dict[int, list[Entry]] = defaultdict(list)
    for entry in table.entries:
        if _TOTAL.match(entry.labels[slot]):
            totals[getattr(entry, axis), entry.part].append(entry)
        else:
            parts[getattr(entry, across)].append(entry)
    for line in totals.values():
        _mark_line({entry: parts[getattr(entry, across)] for entry in line}, f"the other {axis}s")


def _mark_line(parts_of: dict[Entry, list[Entry]], source: str) -> None:
    offers = {entry: _offers(entry.part, parts) for entry, parts in parts_of.items()}
    votes = Counter(
        name for entry, own in offers.items() for name, offer in own.items() if offer.agrees(entry)
    )
    for name, agreeing in votes.most_common(1):
        compared = {entry: own[name] for entry, own in offers.items() if name in own}
        for entry, offer in compared.items() if 2 * agreeing > len(compared) else []:
            parts = parts_of[entry]
            # Where a part that differs could explain it, that is the finding, and its total is no second one.
            differs = rest_agrees(agreeing, len(compared)) and offer.is_out_of_reach(entry)
            if entry.source is None and (offer.agrees(entry) or differs):
                entry.found, entry.source, entry.how = offer.from_found, source, name
                entry.support, entry.is_pooled = (agreeing, len(compared)), True
                entry.rests_on_a_guess = any(part.rests_on_a_guess for part in parts)
                from_runs = any(part.ending == "recomputed" for part in parts)
                entry.ending = "recomputed" if from_runs else "found in a result file"
                if not offer.agrees(entry):
                    entry.ending = "different"


def _offers(part: str, parts: list[Entry]) -> dict[str, Offer]:
    ways: dict[str, list[tuple[str, str, Callable[..., Any]]]] = {
        "value": [("their mean", "value", np.mean), ("their sum", "value", np.sum)],
        "spread": [
            ("their SD", "value", lambda values: np.std(values, ddof=1)),
            ("their standard error", "value", lambda values: np.std(values, ddof=1) / math.sqrt(len(values))),
            ("the mean of their spreads", "spread", np.mean),
            ("their errors combined", "spread", lambda values: math.hypot(*values) / len(values)),
        ],
    }
    offers = {}
    for name, of, total in ways[part]:
        own = [entry for entry in parts if entry.part == of]
        if len(own) > 1 and all(entry.ending != "not traced" for entry in own):
            margin = float(total([entry.unit / 2 * (entry.decimals > 0) for entry in own]))
            found, printed = total([entry.found for entry in own]), total([entry.value for entry in own])
            errors = [0 if entry.is_traced else entry.steps_off * entry.unit for entry in own]
            # An SD is no sum of its parts, so the errors' own SD does not bound its change.
            leeway = math.hypot(*errors) if (part, of) == ("spread", "value") else float(total(errors))
            offers[name] = Offer(float(found), float(printed), margin, leeway)
    return offers
