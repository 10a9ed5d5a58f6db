"""Finds which values of a source a table's figures stand for.

Each label column and each line of the header is a slot. A slot's labels either name the levels of one
of the source's factors, or they split the figures into series. Each series is set beside every view
of the source, and the best view counts only if it agrees more than chance could explain.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from checks.paper._tracing.entries import FEWEST_AGREEING, Entry, TracedTable
from checks.paper._tracing.sources import Match, Source
from checks.paper._tracing.views import Floats, Views, views

# Chance must explain a view's agreement less than once in 2**this times, beyond the views tried.
SAFETY_BITS = 10
# No one figure is taken as more evidence than this.
_MOST_BITS = 12
_FACTORS_FOR_A_SLOT, _MOST_MAPPINGS = 2, 24
_FLOAT_ERROR = 1e-9


class Option(NamedTuple):
    """One way to read a slot: as this factor, or with None, as names of series."""

    factor: str | None
    # With no factor, these are the labels that surely name a level, and so cannot name a series.
    matches: dict[str, Match]


@dataclass
class Fit:
    """A series of figures beside the view that agrees best with it. Arrays have a value for each figure."""

    entries: list[Entry]
    # For each figure, its slots whose label matched only in part.
    loose: list[list[int]]
    views: Views
    summary: str
    choice: int
    targets: NDArray[np.intp]
    found: Floats
    agrees: NDArray[np.bool_]
    is_cut_off: bool


def fits(table: TracedTable, source: Source) -> Iterator[Fit]:
    slots = range(len(table.entries[0].labels))
    options = [
        _options(list(dict.fromkeys(entry.labels[slot] for entry in table.entries)), source) for slot in slots
    ]
    for mapping in islice(product(*options), _MOST_MAPPINGS):
        matched = [option.factor for option in mapping if option.factor]
        if matched and len(set(matched)) == len(matched):
            yield from _fits_of_mapping(table, source, mapping, matched)


def _options(labels: list[str], source: Source) -> list[Option]:
    enough = min(2, len(labels))
    options = [Option(name, factor.matches(labels)) for name, factor in source.factors.items()]
    options = [option for option in options if len(option.matches) >= enough]
    options.sort(key=lambda option: -sum(1 + match.exact for match in option.matches.values()))
    sure = {
        label: match
        for label, match in (options[0].matches if options else {}).items()
        if match.exact and not label[-1].isdigit()
    }
    return [
        *options[:_FACTORS_FOR_A_SLOT],
        Option(None, sure if len(sure) >= max(2, len(labels) / 2) else {}),
    ]


def _fits_of_mapping(
    table: TracedTable, source: Source, mapping: tuple[Option, ...], matched: list[str]
) -> Iterator[Fit]:
    placed = [
        entry
        for entry in table.entries
        if all(
            (label in option.matches) == bool(option.factor)
            for label, option in zip(entry.labels, mapping, strict=True)
        )
    ]
    if all(entry.is_traced for entry in placed):
        return
    mapped = {slot: option.matches for slot, option in enumerate(mapping) if option.factor}
    levels = np.array(
        [[matches[entry.labels[slot]].level for slot, matches in mapped.items()] for entry in placed]
    )
    targets, target_of = np.unique(levels, axis=0, return_inverse=True)
    offered = list(views(source, matched, targets))
    for members in _series(placed, set(mapped), table.claim.label_columns) if offered else []:
        entries = [placed[index] for index in members]
        loose = [
            [slot for slot, matches in mapped.items() if not matches[entry.labels[slot]].exact]
            for entry in entries
        ]
        if not all(entry.is_traced for entry in entries) and (
            fit := _best(entries, loose, target_of.ravel()[members], offered)
        ):
            yield fit


def _series(entries: list[Entry], mapped: set[int], label_columns: int) -> list[list[int]]:
    """A label that is not needed to tell rows or columns apart, such as a model's maker, splits nothing."""
    splitting = []
    axes = [
        (range(label_columns), lambda it: it.row),
        (range(label_columns, len(entries[0].labels)), lambda it: it.column),
    ]
    for slots, position in axes:
        known = {tuple(entry.labels[slot] for slot in slots if slot in mapped) for entry in entries}
        if len(known) < len(set(map(position, entries))):
            splitting += [slot for slot in slots if slot not in mapped]
    series = defaultdict(list)
    for index, entry in enumerate(entries):
        series[entry.part, *(entry.labels[slot] for slot in splitting)].append(index)
    return list(series.values())


def _best(
    entries: list[Entry], loose: list[list[int]], targets: NDArray[np.intp], offered: list[Views]
) -> Fit | None:
    printed, half = (
        np.array([entry.value for entry in entries]),
        np.array([entry.unit / 2 for entry in entries]),
    )
    margin = half + _FLOAT_ERROR * np.maximum(np.abs(printed), 1)
    best, most, tried, needed = None, 0, 0, 0.0
    for some, summary in [(one, name) for one in offered for name in one.values]:
        found, rounding = some.values[summary][:, targets], np.zeros(1)
        if summary == "mean":
            found, rounding = _as_printed(found, printed, some, targets)
        tried += len(found)
        distance = np.abs(found - printed)
        rounded = distance <= np.maximum(margin, rounding)
        agrees, is_cut_off = rounded, np.zeros(len(found), dtype=bool)
        if not rounded.any() and not (distance < 2 * half).any():
            continue
        if len(entries) > 2:
            # Digits may have been cut off, but that is believed only of a whole series, bar one figure.
            cut_off = np.abs(found - printed - np.copysign(half, printed)) < half
            misses = (~cut_off).sum(axis=1)
            is_cut_off = (misses <= (len(entries) > FEWEST_AGREEING)) & (misses < (~rounded).sum(axis=1))
            agrees = np.where(is_cut_off[:, None], cut_off, rounded)
        choice = int(agrees.sum(axis=1).argmax())
        if agrees[choice].sum() > most:
            best = Fit(
                entries,
                loose,
                some,
                summary,
                choice,
                targets,
                found[choice],
                agrees[choice],
                bool(is_cut_off[choice]),
            )
            # Simpler views come first, and need less evidence.
            most, needed = agrees[choice].sum(), math.log2(tried) + SAFETY_BITS
        if most == len(entries):
            break
    return best if best and _evidence(best) >= needed else None


def _as_printed(
    found: Floats, printed: Floats, some: Views, targets: NDArray[np.intp]
) -> tuple[Floats, Floats]:
    """Shares as percentages where that fits, and how far the source's own rounding may have moved each."""
    scale = np.where((np.abs(found) <= 1) & (np.abs(100 * found - printed) < np.abs(found - printed)), 100, 1)
    rounding = some.source.rounding
    return found * scale, np.zeros(1) if rounding is None else rounding[some.rows[:, targets]] * scale


def _evidence(fit: Fit) -> float:
    """In bits. Each distinct figure that agrees counts by how many others it could have been."""
    compared, agreeing = int(np.isfinite(fit.found).sum()), int(fit.agrees.sum())
    if 2 * agreeing < compared:
        return 0.0
    units = {entry.value: entry.unit for entry, agrees in zip(fit.entries, fit.agrees, strict=True) if agrees}
    spread = max(units) - min(units)
    # Small values often agree by chance, however far one large value stretches the range.
    bits = sum(
        min(math.log2(1 + min(max(spread, abs(value) / 10), 4 * abs(value)) / unit), _MOST_BITS)
        for value, unit in units.items()
    )
    return bits - math.log2(math.comb(compared, agreeing))
