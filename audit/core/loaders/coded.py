"""A column of text held as codes, so that work is done once for each distinct value."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
import pandas as pd
from numpy.typing import DTypeLike, NDArray

Codes = NDArray[np.signedinteger]


@dataclass(frozen=True)
class Coded:
    """`levels` are distinct, and a code of -1 is null."""

    codes: Codes
    levels: list[str]

    @classmethod
    def of(cls, values: Collection[Any]) -> "Coded":
        """Values as a file holds them. Lists and objects become JSON text."""
        try:
            codes, distinct = pd.factorize(np.fromiter(values, object, len(values)))
        except TypeError:
            return cls.of([as_text(value) for value in values])
        return cls.recoded(codes, [as_text(value) for value in distinct])

    @classmethod
    def of_column(cls, column: pd.Series) -> "Coded":
        codes, distinct = pd.factorize(column)
        return cls(codes, distinct.tolist())

    @classmethod
    def recoded(cls, codes: Codes, texts: Iterable[str | None]) -> "Coded":
        """Codes into `texts`, which may repeat or be None."""
        levels: dict[str, int] = {}
        table = [-1 if text is None else levels.setdefault(text, len(levels)) for text in texts]
        return cls(np.array([*table, -1], np.int32)[codes], list(levels))

    @classmethod
    def filled(cls, text: str | None, size: int) -> "Coded":
        return cls.recoded(np.zeros(size, np.int32), [text])

    @classmethod
    def concat(cls, parts: Sequence["Coded"]) -> "Coded":
        if len(parts) == 1:
            return parts[0]
        levels: dict[str, int] = {}
        pieces = [np.empty(0, np.int32)]
        for part in parts:
            table = [levels.setdefault(text, len(levels)) for text in part.levels]
            pieces.append(np.array([*table, -1], np.int32)[part.codes])
        return cls(np.concatenate(pieces), list(levels))

    @classmethod
    def joined(cls, columns: Sequence["Coded"], separator: str) -> "Coded":
        """Each row's texts in one. Null where it has none."""
        key = combine((column.codes for column in columns), len(columns[0]))
        texts = [column.take(firsts(key)).texts() for column in columns]
        return cls.recoded(
            key, (separator.join(filter(None, row)) or None for row in zip(*texts, strict=True))
        )

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: NDArray[Any]) -> "Coded":
        """Rows by mask or by position."""
        return Coded(self.codes[rows], self.levels)

    def take_or_null(self, rows: Codes) -> "Coded":
        """Rows by position, where -1 gives null."""
        return Coded(np.append(self.codes, np.int32(-1))[rows], self.levels)

    def used(self) -> "Coded":
        """The same column without the levels that no row has."""
        seen = np.zeros(len(self.levels) + 1, bool)
        seen[self.codes] = True
        kept = np.flatnonzero(seen[:-1])
        table = np.full(len(seen), -1, np.int32)
        table[kept] = np.arange(len(kept))
        return Coded(table[self.codes], [self.levels[code] for code in kept])

    def map(self, change: Callable[[str], str | None]) -> "Coded":
        return Coded.recoded(self.codes, map(change, self.levels))

    def each(self, work: Callable[[str], Any], dtype: DTypeLike, null: Any) -> NDArray[Any]:
        return np.array([*map(work, self.levels), null], dtype)[self.codes]

    def otherwise(self, other: "Coded") -> "Coded":
        """This column, with its nulls taken from another."""
        both = Coded.concat([self, other])
        return Coded(np.where(self.codes < 0, both.codes[len(self) :], both.codes[: len(self)]), both.levels)

    def texts(self) -> NDArray[np.object_]:
        return self.each(str, object, None)

    def strings(self) -> pd.api.extensions.ExtensionArray:
        return pd.array(self.levels, dtype="str").take(self.codes, allow_fill=True)

    def categorical(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, pd.Index(self.levels, dtype="str"), validate=False)


def as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return orjson.dumps(value, default=str).decode() if isinstance(value, list | dict | bool) else str(value)


def combine(columns: Iterable[Codes], size: int) -> Codes:
    """One code for each distinct row of these columns, numbered in order of first appearance."""
    key, span = np.zeros(size, np.int64), 1
    for column in columns:
        low, high = (int(column.min()), int(column.max())) if size else (0, 0)
        if (width := high - low + 1) == 1:
            continue
        if span * width >= 2**62:
            key, span = pd.factorize(key)[0], size
        key *= width
        key += column
        key -= low
        span *= width
    if span > 4 * size + 2**12:
        return pd.factorize(key)[0]
    # With so few possible keys, a table of each one's first row is faster than hashing.
    rows, first = np.arange(size, dtype=np.int32), np.full(span, size, np.int32)
    np.minimum.at(first, key, rows)
    starts = np.sort(first[first < size])
    first[key[starts]] = rows[: len(starts)]
    return first[key].astype(np.int64)


def firsts(codes: Codes) -> Codes:
    """Where each code first appears, for codes that are numbered in order of first appearance."""
    highest = np.maximum.accumulate(np.concatenate([[-1], codes]))
    return np.flatnonzero(highest[1:] > highest[:-1])


def ordinals(codes: Codes) -> Codes:
    """How many earlier rows have the same code."""
    return pd.Series(codes).groupby(codes, sort=False).cumcount().to_numpy()


def hash_sums(hashes: NDArray[np.uint64], owners: Codes, size: int) -> NDArray[np.uint64]:
    """One hash for each owner's rows, whatever their order."""
    sums = np.zeros(size, np.uint64)
    np.add.at(sums, owners, hashes)
    return sums
