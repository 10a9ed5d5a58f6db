"""Whole readings of a sample as answers: a field of ratings, where its items are named, and its runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from audit.core.discovery import words as w
from audit.core.discovery.contents import FEWEST_ITEMS, Counts, Kind, counts_of, is_sentence, share
from audit.core.discovery.flatten import Field, Sample
from audit.core.loaders.cells import FILE, ROW, SHEET
from audit.core.loaders.coded import Coded, Codes, combine, ordinals
from audit.core.loaders.fields import GridSource
from audit.core.loaders.items import MOST_ITEMS
from audit.core.manifest.patterns import literal

_MOST_ANSWER_FIELDS, _MOST_COLUMNS = 12, 30
_ITEM_AT_END = re.compile(r"(.+?)([\W_]+(?i:q|item|question|statement|i)?[\W_]?)(\d{1,4})")
# A label may leave runs this much less even, and this much smaller, than they were without it.
_MORE_UNEVEN, _SMALLER = 0.05, 0.6


@dataclass(eq=False)
class Column:
    """Something that each answer has: a capture, or the value of a field beside it."""

    name: str
    values: Coded
    capture: str | None = None
    field: Field | None = None

    @cached_property
    def counts(self) -> Counts:
        return counts_of(self.values)

    @cached_property
    def is_wording(self) -> bool:
        return share(self.counts, is_sentence) > 0.6


class Runs(NamedTuple):
    """How a reading's answers fall into runs."""

    codes: Codes
    # The columns that tell runs apart.
    labels: list[Column]
    n_runs: int
    items_per_run: float
    # The share of answers whose item comes again in their run, and that by which the items' counts differ.
    repeated: float
    uneven: float


@dataclass(eq=False)
class Reading:
    sample: Sample
    answer: Field
    columns: list[Column]
    item_from: Literal["key", "field", "position", "reply", "end of a label"]
    item: Column | None = None
    # For "end of a label": the text between the label and the item's number.
    joint: str = ""
    # Filled in by the judge: each reason for or against, with its weight.
    reasons: dict[str, float] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return sum(self.reasons.values())

    def __str__(self) -> str:
        named = self.item and (self.item.field.pattern if self.item.field else "its keys")
        items = {"position": "by position", "reply": "all in one reply"}.get(
            self.item_from, f"from `{named}`"
        )
        return re.sub(r"\{_k\d+\}", "*", f"answers in `{self.answer.pattern}`, items {items}")

    @cached_property
    def item_axes(self) -> set[str]:
        """The axes along which the items of one run lie."""
        if self.item_from == "reply":
            return set()
        if self.item and self.item.capture:
            return {self.item.capture}
        place = (self.item.field if self.item and self.item.field else self.answer).cells.place
        if self.item and self.item.field and self.item.field.is_single and place.last[-1:] != ("@row",):
            return set(place.last)
        along = [axis for axis in place.positions if axis not in (FILE, SHEET)]
        return set(along[-1:] or place.last)

    @cached_property
    def _outer(self) -> Codes:
        place = self.answer.cells.place
        return combine(
            (codes for axis, codes in place.axes.items() if axis not in self.item_axes), len(place)
        )

    @cached_property
    def items(self) -> Codes:
        if self.item:
            return self.item.values.codes
        if self.item_from == "reply":
            return np.zeros(len(self._outer), int)
        named = [
            one.values.codes
            for one in self._candidates
            if w.label_named(one.name) not in (None, "instrument")
            and 1 < len(one.counts) <= len(one.values) / 50
        ]
        return ordinals(combine([self._outer, *named], len(self._outer)))

    @cached_property
    def _candidates(self) -> list[Column]:
        """The columns that may tell runs apart, the likeliest first."""

        def unlikeliness(column: Column) -> tuple[bool, bool, int]:
            changes = int(np.count_nonzero(np.diff(column.values.codes)))
            return w.label_named(column.name) is None, w.says(column.name, w.BOOKKEEPING | w.ANSWER), changes

        fields = (one for one in self.columns if one.field and one is not self.item and not one.field.is_chat)
        return sorted(fields, key=unlikeliness)

    @cached_property
    def runs(self) -> Runs:
        """A column tells runs apart if, with it, fewer items come twice in a run and the runs stay whole."""
        rows = self._telling_rows
        best = self._runs(combine([self._outer[rows]], len(self._outer[rows])), [], rows)
        for column in self._candidates:
            if best.repeated and len(column.values.levels) > 1:
                run = combine([best.codes, column.values.codes[rows]], len(best.codes))
                if run.max() == best.codes.max():
                    continue
                tried = self._runs(run, [*best.labels, column], rows)
                is_whole = tried.items_per_run >= _SMALLER * best.items_per_run
                is_whole |= (
                    w.says(column.name, w.LABELS["instrument"] | w.TRAIT | {"test"})
                    and tried.items_per_run >= FEWEST_ITEMS
                )
                if tried.repeated < best.repeated and is_whole and tried.uneven <= best.uneven + _MORE_UNEVEN:
                    best = tried
        if len(best.codes) == len(self._outer):
            return best
        run = combine([self._outer, *(one.values.codes for one in best.labels)], len(self._outer))
        return best._replace(codes=run, n_runs=best.n_runs * rows.step if best.items_per_run else 1)

    @cached_property
    def _telling_rows(self) -> slice:
        """Where a wide table's rows are the items, its columns all part into runs alike, so one will do."""
        place, source = self.answer.cells.place, self.answer.source
        if not (isinstance(source, GridSource) and self.item and self.item_axes == {ROW}):
            return slice(None)
        width = len(place) // len(source.rows)
        are_plain = all(one.field and one.field.is_single for one in (self.item, *self._candidates))
        return slice(None, None, width if are_plain and len(set(self._outer[:width])) == width else 1)

    def _runs(self, run: Codes, labels: list[Column], cells: slice) -> Runs:
        item = self.items[cells]
        own, width = run[item >= 0], int(item.max(initial=0)) + 1
        pairs, sizes = np.unique(own * width + item[item >= 0], return_counts=True)
        owner = pairs // width
        items, rows, total = np.bincount(owner), np.bincount(own), max(1, len(own))
        uneven = abs(sizes - np.round(rows / items.clip(min=1))[owner]).sum() / total
        n_runs = max(1, int(np.count_nonzero(items)))
        return Runs(
            run, labels, n_runs, len(sizes) / n_runs, 1 - len(sizes) / total if len(own) else 0, uneven
        )

    @cached_property
    def n_items(self) -> int:
        return len(np.unique(self.items))

    def has_one_for_each_item(self, values: Codes) -> bool:
        """Whether each item always comes with the same one of these values."""
        return int(combine([self.items, values], len(values)).max(initial=0)) + 1 == self.n_items

    def is_constant_in_runs(self, column: Column) -> bool:
        # A failed call has no reply to name its model.
        rows = (column.values.codes >= 0) | (w.label_named(column.name) != "model")
        run, values = self.runs.codes[rows], column.values.codes[rows]
        return int(combine([run, values], len(run)).max(initial=-1)) + 1 == len(np.unique(run))


def readings(sample: Sample) -> Iterator[Reading]:
    rated = [one for one in sample.fields if _may_be_answers(one)]
    rated.sort(key=lambda one: (not one.says(w.ANSWER) and one.is_single, -len(one.keys)))
    for answer in rated[:_MOST_ANSWER_FIELDS]:
        place = answer.cells.place
        columns = [Column(answer.capture_names.get(key, ""), one, key) for key, one in place.captures.items()]
        beside = [
            one
            for one in sample.beside(answer)
            if (sample.shape.format, one.pattern) != ("text", "text")
            and "trait" not in one.axes - set(answer.capture_names)
        ]
        beside.sort(key=lambda one: not (w.label_named(one.name) or one.says(w.ITEM | w.ANSWER)))
        columns += [
            Column(one.name, one.at(place), field=one) for one in beside[:_MOST_COLUMNS] if not one.is_chat
        ]
        if answer.share(Kind.SHEET) > 0.3:
            yield Reading(sample, answer, columns, "reply")
            continue
        for column in columns:
            if FEWEST_ITEMS <= len(column.counts) <= MOST_ITEMS and column.capture != "trait":
                yield Reading(sample, answer, columns, "key" if column.capture else "field", column)
            if column.field and column.field.kind == Kind.TEXT and w.says(column.name, w.COUNTER):
                yield from _with_item_at_end(sample, answer, columns, column)
        if len(place.positions) > 1 and place.last[-1:] != ("trait",):
            yield Reading(sample, answer, columns, "position")


def _may_be_answers(one: Field) -> bool:
    if one.is_chat or one.pattern == SHEET or one.pattern.endswith("{trait}") or one.kind == Kind.BLANK:
        return False
    if one.kind in (Kind.NUMBER, Kind.TEXT):
        return one.says(w.ANSWER) and "trait" not in one.cells.place.last
    return "trait" not in one.cells.place.last and bool(one.counts)


def _with_item_at_end(
    sample: Sample, answer: Field, columns: list[Column], label: Column
) -> Iterator[Reading]:
    """As in the id `gpt-4o|bar|q12` of a batch request."""
    parts = [_ITEM_AT_END.fullmatch(text) for text in label.values.levels]
    joints = {part[2] if part else None for part in parts}
    if len(joints) == 1 and (joint := joints.pop()) and w.says(joint, w.ITEM):
        stem, number = (Coded.recoded(label.values.codes, [one and one[n] for one in parts]) for n in (1, 3))
        rest = [Column("name", stem, field=label.field) if one is label else one for one in columns]
        if len(stem.levels) > 1 and len(number.levels) >= FEWEST_ITEMS:
            yield Reading(
                sample,
                answer,
                rest,
                "end of a label",
                Column("item", number, field=label.field),
                literal(joint),
            )
