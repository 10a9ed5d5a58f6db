"""Numbers that a table's figures may come from, each with its labels."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.core.papers.marks import Ending
from audit.core.report_data.findings import Location

_WORD = re.compile(r"[^\W\d_]+|\d+")
_FOOTNOTE = re.compile(r"\^[a-z*∗†‡]\b")
_DECIMAL = re.compile(r"[-+]?\d{0,15}\.?\d{1,15}")
# Among more levels than this, a label must match exactly.
_MOST_LEVELS_FOR_LOOSE = 200
_SHORTEST_ABBREVIATION = 3


@cache
def words_of(label: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", _FOOTNOTE.sub("", label)).casefold()))


@cache
def key_of(label: str) -> str:
    """What stays the same between `Claude Haiku 4.5` and `claude-haiku-4-5`, or `0.70` and `.7`."""
    return repr(float(label)) if _DECIMAL.fullmatch(label) else "".join(words_of(label))


class Match(NamedTuple):
    level: int
    # False where the label is only part of the level's name, or the other way round.
    exact: bool


@dataclass
class Factor:
    """One label of every number. A number that lacks it has the level ""."""

    codes: NDArray[np.intp]
    levels: list[str]
    # The level that another name stands for, such as a trait's alias.
    alias: Callable[[str], str | None] = lambda label: None

    @classmethod
    def of(cls, column: Iterable[object]) -> "Factor":
        codes, levels = pd.factorize(pd.Series(column), use_na_sentinel=False)
        return cls(codes, ["" if pd.isna(level) else str(level) for level in levels])

    def take(self, rows: NDArray[np.intp]) -> "Factor":
        return Factor(self.codes[rows], self.levels, self.alias)

    def matches(self, labels: list[str]) -> dict[str, Match]:
        """A label that fits two levels equally well matches neither."""
        found = {}
        for label in filter(None, labels):
            levels = self._by_key.get(key_of(label)) or self._by_key.get(key_of(self.alias(label) or ""), [])
            if len(levels) == 1:
                found[label] = Match(levels[0], True)
        if len(self.levels) > _MOST_LEVELS_FOR_LOOSE:
            return found
        free = set(range(len(self.levels))) - {match.level for match in found.values()}
        for label in (label for label in labels if label not in found and not _DECIMAL.fullmatch(label)):
            near = self._by_start.keys() & {word[:_SHORTEST_ABBREVIATION] for word in words_of(label)}
            rivals = free & {level for start in near for level in self._by_start[start]}
            ranked = sorted(
                (distance, level)
                for level in rivals
                if (distance := _distance(words_of(label), words_of(self.levels[level]))) is not None
            )
            if ranked and (len(ranked) == 1 or ranked[0][0] < ranked[1][0]):
                found[label] = Match(ranked[0][1], False)
        return found

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        keys: dict[str, list[int]] = {}
        for index, level in enumerate(self.levels):
            keys.setdefault(key_of(level), []).append(index)
        keys.pop("", None)
        return keys

    @cached_property
    def _by_start(self) -> dict[str, list[int]]:
        starts: dict[str, list[int]] = {}
        for index, level in enumerate(self.levels):
            for word in (word for word in words_of(level) if word.isalpha() and len(word) > 1):
                starts.setdefault(word[:_SHORTEST_ABBREVIATION], []).append(index)
        return starts


def _distance(first: tuple[str, ...], second: tuple[str, ...]) -> int | None:
    """How many more words the longer name has, if it holds all those of the shorter, in order."""
    shorter, longer = sorted([first, second], key=len)
    rest = iter(longer)
    held = all(any(_is_same_word(word, other) for other in rest) for word in shorter)
    return len(longer) - len(shorter) if held else None


def _is_same_word(first: str, second: str) -> bool:
    short, long = sorted([first, second], key=len)
    return first == second or (
        short.isalpha() and len(short) >= _SHORTEST_ABBREVIATION and long.startswith(short)
    )


@dataclass
class Source:
    # What a figure that agrees with it is called.
    ending: Ending
    # As it follows "in" or "from": a file, or "the runs' item means".
    name: str
    values: NDArray[np.float64]
    factors: dict[str, Factor]
    # Factors whose levels are different quantities, such as traits or a file's columns.
    never_pooled: set[str] = field(default_factory=set)
    # Half a step of each number's last digit, where it was stored rounded.
    rounding: NDArray[np.float64] | None = None
    # The share of each number that rests on incomplete runs, which a paper may drop, fill in or prorate.
    unsure: NDArray[np.float64] | None = None
    # The share of each number's own answers that are missing.
    gaps: NDArray[np.float64] | None = None
    # Numbers from runs whose reading nothing has confirmed.
    guessed: NDArray[np.bool_] | None = None
    locate: Callable[[int], Location | None] = lambda row: None

    @cached_property
    def span(self) -> float:
        return float(np.nanmax(self.values) - np.nanmin(self.values))
