"""Decides how each figure ends, from the views that fit its table."""

from collections.abc import Iterable

import numpy as np

from checks.paper._tracing.alignment import Fit, fits
from checks.paper._tracing.entries import Entry, TracedTable, rest_agrees
from checks.paper._tracing.sources import Source
from checks.paper._tracing.totals import mark_totals

# A source that has less of a table's rows than this may be of an earlier study.
_COVERED_SHARE = 2 / 3
# So many figures with as many gaps show how far gaps move one: at most so many times their furthest.
_FEWEST_PEERS, _PEER_MARGIN = 4, 5


def mark(tables: list[TracedTable], sources: Iterable[Source]) -> None:
    """No further source is asked for once every figure is traced."""
    misfits: list[tuple[TracedTable, Fit]] = []
    for source in sources:
        for table in (table for table in tables if table.n_traced < len(table.entries)):
            for fit in fits(table, source):
                for index in np.flatnonzero(fit.agrees).tolist():
                    if not fit.entries[index].is_traced:
                        _record(fit, index).ending = source.ending
                misfits += [] if fit.agrees.all() else [(table, fit)]
        if all(table.n_traced == len(table.entries) for table in tables):
            break
    for table, fit in sorted(misfits, key=lambda pair: _rank(pair[1])):
        _mark_differences(table, fit)
    for table in tables:
        mark_totals(table, "row")
        mark_totals(table, "column")


def _rank(fit: Fit) -> tuple[int, float]:
    """The view that agrees most comes first, and among equals the one with the fewest incomplete runs."""
    return -int(fit.agrees.sum()), float(fit.views.unsure[fit.choice, fit.targets].sum())


def _record(fit: Fit, index: int) -> Entry:
    entry, views, target = fit.entries[index], fit.views, fit.targets[index]
    entry.found, entry.source = float(fit.found[index]), views.source.name
    entry.how = (
        views.described(fit.summary, fit.choice, target) + ", cut off and not rounded" * fit.is_cut_off
    )
    entry.is_pooled = views.counts[fit.choice, target] > 1
    entry.rests_on_a_guess = (
        views.source.guessed is not None and views.source.guessed[views.rows[fit.choice, target]]
    )
    entry.location = views.source.locate(views.rows[fit.choice, target])
    return entry


def _mark_differences(table: TracedTable, fit: Fit) -> None:
    """The best view speaks first. A figure that it may not accuse keeps the reason."""
    compared, agreeing = np.isfinite(fit.found), int(fit.agrees.sum())
    for index in np.flatnonzero(compared & ~fit.agrees).tolist():
        if fit.entries[index].source is None:
            entry = _record(fit, index)
            entry.support = agreeing, int(compared.sum())
            entry.may_rest_on_gaps = _distance(fit, index) <= _greatest_leeway(fit, index)
            if unlike := _unlike_label(fit, index):
                entry.found = None
                entry.how = f"{entry.how}. No difference is concluded, since {unlike} may name something else"
            elif doubt := _doubt(table, fit, index):
                entry.doubt, entry.how = doubt, f"{entry.how}. No difference is concluded, since {doubt}"
            else:
                entry.ending = "different"


def _distance(fit: Fit, index: int) -> float:
    """From the value found to the nearest that would be printed as this figure is."""
    return abs(fit.found[index] - fit.entries[index].value) - fit.entries[index].unit / 2


def _greatest_leeway(fit: Fit, index: int) -> float:
    return fit.views.leeway(fit.summary, fit.choice, fit.targets[index])


def _leeway(fit: Fit, index: int) -> float:
    """How far the paper's treatment of incomplete runs may have moved this figure from ours."""
    shares = np.array([share[fit.choice, fit.targets] for share in (fit.views.unsure, fit.views.gaps)])
    is_peer = (shares >= shares[:, [index]] / 2).all(axis=0) & np.isfinite(fit.found)
    peers = [
        max(abs(fit.found[other] - entry.value), entry.unit / 2)
        for other, entry in enumerate(fit.entries)
        if other != index and is_peer[other]
    ]
    shown = (
        _PEER_MARGIN * max(peers)
        if len(peers) >= _FEWEST_PEERS and fit.views.source.gaps is not None
        else np.inf
    )
    return min(_greatest_leeway(fit, index), shown)


def _doubt(table: TracedTable, fit: Fit, index: int) -> str | None:
    entry, compared = fit.entries[index], np.isfinite(fit.found)
    if not rest_agrees(*entry.support):
        return "only {} of {} such figures agree".format(*entry.support)
    rows = {one.row for one, known in zip(fit.entries, compared, strict=True) if known}
    if 1 < len(rows) < _COVERED_SHARE * _rows_like(table, fit):
        return "many of the table's rows are not there"
    if entry.may_rest_on_gaps and _distance(fit, index) <= _leeway(fit, index):
        return "another treatment of incomplete runs could explain it"
    if (fit.targets == fit.targets[index]).sum() > 1:
        return "another figure has the same labels"
    return None


def _unlike_label(fit: Fit, index: int) -> str | None:
    """A label that only resembles the source's, and under which most figures disagree."""
    entry = fit.entries[index]
    for slot in fit.loose[index]:
        alike = [
            agrees
            for one, agrees in zip(fit.entries, fit.agrees, strict=True)
            if one.labels[slot] == entry.labels[slot]
        ]
        if 2 * sum(alike) <= len(alike):
            return entry.labels[slot]
    return None


def _rows_like(table: TracedTable, fit: Fit) -> int:
    """The number of rows that have all the outer labels which the series' rows share."""
    slots = range(table.claim.label_columns)
    shared = [slot for slot in slots if len({entry.labels[slot] for entry in fit.entries}) == 1]
    return len(
        {
            entry.row
            for entry in table.entries
            if all(entry.labels[slot] == fit.entries[0].labels[slot] for slot in shared)
        }
    )
