"""Sets one claim beside the values recomputed for it."""

from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from audit.core.errors import Undefined
from audit.core.manifest.claims import Cell, Cells, Direction, Figure, Gain, IccPairs, Limit, Measured, Range
from audit.core.manifest.formula import rounded
from audit.core.printed import exact
from audit.core.report_data.findings import Severity
from audit.core.wording import counted, listed
from checks.paper._extents import limit_of
from checks.paper._figures import Figures, stands_for
from checks.paper._recomputing import Recomputer

Comparable = Figure | Range | Limit | Direction | Gain | Cells | IccPairs


@dataclass(frozen=True)
class Comparison:
    agrees: bool
    recomputed: str
    # What a reader needs beyond the two figures.
    detail: str | None = None
    severity: Severity = "error"
    # The recomputed value, where there is just one.
    value: float | None = None


def compare(claim: Comparable, statistic: str, data: Recomputer, figures: Figures) -> Comparison:
    """Raises `Undefined` where the data cannot decide."""
    if isinstance(claim, Cells):
        return _of_cells(claim, [(statistic, cell) for cell in claim.cells], data)
    if isinstance(claim, IccPairs):
        return _of_cells(claim, _cells_of_pairs(claim), data)
    values = data.values(claim, statistic)
    match claim:
        case Figure(kind="count", summary=None) if len(values) > 1:
            return _of_counts(claim, values)
        case Figure():
            return _of_each(values, values.map(stands_for(claim).holds), claim.value)
        case Range():
            agrees = rounded(claim.low).holds(values.min()) and rounded(claim.high).holds(values.max())
            return Comparison(agrees, _spread(values, claim.high))
        case Limit():
            return _of_each(values, values.map(limit_of(claim).holds), claim.high or claim.low or "")
        case Direction():
            than = figures.allows(claim.than)
            on_side = values > float(than.low) if claim.side == "above" else values < float(than.high)
            return _of_each(values, on_side, "0.0%" if "%" in figures.filled(claim.than) else "0.000")
        case Gain():
            return _of_gain(claim, values.max(), data)


def _of_each(values: pd.Series, fits: pd.Series, like: str) -> Comparison:
    misfits = int((~fits).sum())
    detail = f"This holds for {len(values) - misfits:,} of {counted(len(values), 'value')}."
    if values.nunique() == 1:
        return Comparison(not misfits, _spread(values, like), value=float(values.iloc[0]))
    return Comparison(not misfits, _spread(values, like), detail if misfits else None)


def _of_counts(claim: Figure, values: pd.Series) -> Comparison:
    """A count with no `summary` may be that of each row, or of all of them together."""
    each = _of_each(values, values.map(stands_for(claim).holds), claim.value)
    if each.agrees:
        return each
    total = f"{_written(values.sum(), claim.value)} in all"
    if stands_for(claim).holds(values.sum()):
        return Comparison(True, total, value=float(values.sum()))
    return replace(each, recomputed=f"{each.recomputed} in each of {len(values):,} rows, and {total}")


def _of_gain(claim: Gain, largest: float, data: Recomputer) -> Comparison:
    points = f"up to {100 * largest:+.2f} points"
    if stands_for(claim).holds(largest):
        return Comparison(True, points)
    if claim.relative_statistic:
        with suppress(Undefined):
            share = data.values(claim, claim.relative_statistic).max()
            return Comparison(stands_for(claim).holds(share), f"{points}, or {share:+.1%} of the baseline")
    detail = f"{claim.value} may be a relative gain, and the data give no baseline to rule that out."
    return Comparison(False, points, detail, "warning")


def _cells_of_pairs(claim: IccPairs) -> list[tuple[str, Cell]]:
    return [
        (statistic, Cell(where={"model": pair.model}, value=printed))
        for pair in claim.pairs
        for statistic, printed in [(claim.statistic, pair.single), (claim.average_statistic, pair.average)]
        if statistic
    ]


def _of_cells(claim: Measured, cells: list[tuple[str, Cell]], data: Recomputer) -> Comparison:
    differences, undecided = [], []
    for statistic, cell in cells:
        try:
            values = data.values(claim, statistic, cell.where)
        except Undefined as why:
            undecided.append(why)
            continue
        if not values.map(rounded(cell.value).holds).all():
            place = " ".join([*cell.where.values(), statistic])
            differences.append(f"{place} is {_spread(values, cell.value)} (printed {cell.value})")
    if len(undecided) == len(cells):
        raise undecided[0]
    missed = (
        f"{len(undecided)} of {len(cells)} figures could not be recomputed: {undecided[0]}"
        if undecided
        else ""
    )
    if missed and not differences:
        raise Undefined(f"{missed}; the others agree")
    decided = len(cells) - len(undecided)
    detail = "".join(f"{part}. " for part in [listed(differences), missed] if part).strip()
    return Comparison(
        not differences, f"{decided - len(differences)} of {decided} figures as printed", detail or None
    )


def _spread(values: pd.Series, like: str) -> str:
    return " to ".join(dict.fromkeys(_written(end, like) for end in (values.min(), values.max())))


def _written(value: float, like: str) -> str:
    """In the printed figure's unit, and with one more place, so that a difference shows."""
    unit = "%" if like.endswith("%") else ""
    places = max(0, -int(exact(like).as_tuple().exponent))
    value *= 100 if unit else 1
    return f"{value:,.{0 if not places and float(value).is_integer() else max(places + 1, 2)}f}{unit}"
