"""The values of one field in a batch of files, each with its coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from audit.core.loaders.coded import Coded, Codes, combine, firsts

FILE = "@file"
ROW = "@row"
SHEET = "@sheet"


@dataclass(frozen=True)
class Place:
    """Where each cell is. Two fields are joined on the axes that they share.

    An axis is the file, a `*` (named by the pattern up to it) or a capture. A code of -1 marks the
    one cell that stands for an empty list or table.
    """

    positions: dict[str, Codes]
    captures: dict[str, Coded]
    line: Codes
    # The axes that the innermost step of the pattern made.
    last: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.line)

    @property
    def axes(self) -> dict[str, Codes]:
        return self.positions | {name: column.codes for name, column in self.captures.items()}

    @property
    def is_real(self) -> NDArray[np.bool_]:
        """False for the cells that stand for something empty."""
        return np.logical_and.reduce([self.axes[axis] >= 0 for axis in (FILE, *self.last)])

    def take(self, rows: NDArray[Any]) -> "Place":
        positions = {name: codes[rows] for name, codes in self.positions.items()}
        captures = {name: column.take(rows) for name, column in self.captures.items()}
        return Place(positions, captures, self.line[rows], self.last)

    def rows_in(self, other: "Place") -> Codes:
        """For each cell here, the first cell of the other place that agrees on all shared axes, or -1."""
        if other is self:
            return np.arange(len(self))
        if id(other) not in self._joins:
            self._joins[id(other)] = other, self._joined(other)
        return self._joins[id(other)][1]

    @cached_property
    def _joins(self) -> dict[int, tuple["Place", Codes]]:
        """The fields of one record share a place. Each place is held, so that no other takes its id."""
        return {}

    def _joined(self, other: "Place") -> Codes:
        shared = [
            *(
                np.concatenate([other.positions[name], codes])
                for name, codes in self.positions.items()
                if name in other.positions
            ),
            *(
                Coded.concat([other.captures[name], column]).codes
                for name, column in self.captures.items()
                if name in other.captures
            ),
        ]
        key = combine(shared, len(other) + len(self))
        first = np.append(firsts(key[: len(other)]), -1)
        return first[np.minimum(key[len(other) :], len(first) - 1)]


@dataclass
class Cells:
    place: Place
    content: Coded | list[Any]
    # The steps that lead to each cell: text that all share, or a column.
    trail: Sequence[str | Coded] = ()
    # Where each cell is in its file, if the trail does not say: a query's names for columns are its own.
    located: Coded | None = None

    @cached_property
    def values(self) -> Coded:
        return self.content if isinstance(self.content, Coded) else Coded.of(self.content)

    def objects(self) -> NDArray[np.object_]:
        """The values as the file holds them, with a None at the end for row -1."""
        content = self.content.texts() if isinstance(self.content, Coded) else self.content
        return np.fromiter([*content, None], object, len(content) + 1)

    def at(self, place: Place) -> Coded:
        return self.values if place is self.place else self.values.take_or_null(place.rows_in(self.place))

    def headings(self) -> Coded:
        """The heading or key under which each cell stands."""
        return self.pointers(slice(-1, None)).map(lambda step: step.removeprefix("/"))

    def pointers(self, part: slice = slice(None)) -> Coded:
        if self.located is not None and part == slice(None):
            return self.located
        trail, size = self.trail[part], len(self.place)
        key = combine((step.codes for step in trail if isinstance(step, Coded)), size)
        rows = firsts(key)
        steps = [
            one.take(rows).each(str, object, "") if isinstance(one, Coded) else [one] * len(rows)
            for one in trail
        ]
        return Coded.recoded(key, [*("".join(parts) or None for parts in zip(*steps, strict=True))] or [None])
