"""An answer scale, and the words that name its options."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.wordings import FAMILIES

_WORD = re.compile(r"[^\W_]+")
# Scripts that put no space between words.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"


def plain_words(text: str) -> str:
    """Lower case, with one space between words and no punctuation."""
    return " ".join(_WORD.findall(text.casefold()))


@dataclass(frozen=True)
class Scale:
    """`labels` names each option from `low` to `high`, in words or by one letter each.

    `lettering` gives the letters of options that have both.
    """

    low: int = 1
    high: int = 5
    labels: tuple[str, ...] = ()
    lettering: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", tuple(self.labels))

    @classmethod
    def of(cls, instrument: Instrument) -> "Scale":
        return cls(instrument.low, instrument.high, tuple(instrument.labels))

    @property
    def options(self) -> range:
        return range(self.low, self.high + 1)

    @cached_property
    def letters(self) -> str:
        """The options' letters, if they have any."""
        lettered = all(len(label) == 1 and label.isascii() and label.isalpha() for label in self.labels)
        return self.lettering or ("".join(self.labels).upper() if lettered else "")

    def side(self, value: float) -> int:
        """-1 below the midpoint, 0 at it and 1 above it."""
        return (2 * value > self.low + self.high) - (2 * value < self.low + self.high)


class Label(NamedTuple):
    value: int
    # It is one of the scale's own labels, or can only mean one of them. "Agree" for "Agree a little" is not.
    exact: bool


@cache
def labels_of(scale: Scale) -> dict[str, Label]:
    """The scale's own labels, and common wordings with as many options, turned the same way round."""
    own = _own_labels(scale)
    common: dict[str, int] = {}
    for family in FAMILIES:
        words = {
            spelling: value
            for wording in family
            if len(wording) == len(scale.options)
            for value, spellings in enumerate(wording, scale.low)
            for spelling in spellings.split("|")
        }
        way = sum(scale.side(words[label]) * scale.side(own[label]) for label in own if label in words)
        # On an unlabelled scale of 1 and 2, either may be "yes".
        if way or not (own or (scale.low, scale.high) == (1, 2)):
            common |= {
                word: scale.low + scale.high - value if way < 0 else value for word, value in words.items()
            }
    if own and len(scale.options) > 5:
        # With three degrees on each side, the bare verb could be any of them.
        common = {word: value for word, value in common.items() if word not in ("agree", "disagree")}
    definite = (scale.low, (scale.low + scale.high) / 2, scale.high) if own else ()
    return {word: Label(value, value in definite) for word, value in common.items()} | {
        label: Label(value, True) for label, value in own.items()
    }


def _own_labels(scale: Scale) -> dict[str, int]:
    worded = scale.labels if scale.lettering or not scale.letters else ()
    given = {plain_words(label): value for value, label in enumerate(worded, scale.low) if plain_words(label)}
    return {variant: value for label, value in given.items() for variant in _reordered(label)} | given


def _reordered(label: str) -> list[str]:
    """The same words in another order, such as "strongly agree" for "agree strongly"."""
    rules = [
        (r"((?:dis)?agree) (.+)", r"\2 \1"),
        (r"(?!neither|not )(.+) ((?:dis)?agree)", r"\2 \1"),
        (r"neither (.+) nor (.+)", r"neither \2 nor \1"),
        (r"not (.+) at all", r"not at all \1"),
    ]
    return [found.expand(order) for pattern, order in rules if (found := re.fullmatch(pattern, label))]


@cache
def label_pattern(scale: Scale) -> re.Pattern[str]:
    """For text in lower case. Longest first, so that "strongly agree" is never read as "agree"."""
    by_initial: dict[str, list[str]] = {}
    for label in sorted(labels_of(scale), key=len, reverse=True):
        rest = r"[ _,;/'()-]{1,3}".join(map(re.escape, label[1:].split(" ")))
        by_initial.setdefault(label[0], []).append(rest)
    spellings = "|".join(f"{re.escape(first)}(?:{'|'.join(rests)})" for first, rests in by_initial.items())
    letter = f"[^\\W{UNSPACED}]"
    return re.compile(rf"(?<!{letter})(?:{spellings or '(?!)'})(?!{letter}|'[a-z]{{1,2}}\b)")
