"""What values look like. These are quick tests for sorting fields; the reply parser decides each answer."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from audit.core.discovery import words as w
from audit.core.instruments.replies import parse_reply
from audit.core.instruments.scale import Scale
from audit.core.loaders.coded import Coded, as_text
from audit.core.loaders.values import is_blank, number

T = TypeVar("T")
Counts = Counter[str]

FEWEST_ITEMS = 5
LOWEST, HIGHEST = -5, 10
# Of a column's distinct values, only so many are looked at.
_MOST_VALUES = 40
_START = 1500
# The scales on which a reply is tried where nothing states its own.
REPLY_SCALES = (Scale(1, 5), Scale(1, 7))


class Kind(StrEnum):
    BLANK = "blank"
    RATING = "rating"  # A small whole number.
    NUMBER = "number"  # Any other.
    WORDED = "worded"  # A letter, an option's words, or a reply that gives a rating.
    SHEET = "sheet"  # One text that answers many items.
    TEXT = "text"


def _option_phrases() -> dict[str, dict[str, int]]:
    """For each wording of a scale, its phrases and their ranks."""
    options = w.DATA["options"]
    wordings = {ladder[0]: {one: rank for rank, one in enumerate(ladder)} for ladder in options["ladders"]}
    for against, favour in options["poles"]:
        middles = [*options["middles"].split("|"), f"neither {favour} nor {against}"]
        ranks = wordings[favour] = dict.fromkeys([*middles, f"neither {against} nor {favour}"], 0)
        gap = " " if favour.isascii() else ""
        for strength, degrees in enumerate(options["degrees"], 1):
            for degree in degrees.split("|"):
                for sign, pole in ((-1, against), (1, favour)):
                    spellings = (f"{degree}{gap}{pole}".strip(), f"{pole}{gap}{degree}".strip())
                    ranks |= dict.fromkeys(spellings, sign * strength)
    return wordings


WORDINGS = _option_phrases()
_PHRASES = sorted({one for ranks in WORDINGS.values() for one in ranks}, key=lambda one: (one[0], -len(one)))
# Grouped by first letter, since the engine tries alternatives one by one.
_BY_LETTER = "|".join(
    f"{letter}(?:{'|'.join(one[1:] for one in some)})"
    for letter, some in itertools.groupby(_PHRASES, lambda one: one[0])
)
_PHRASE = re.compile(rf"(?<![a-z])(?:{_BY_LETTER})(?![a-z])")
_LETTER = re.compile(r"(?i:(?:my )?(?:answer|option|choice)(?: is|:)? )?\W{0,3}([A-G])(?:[).:\]].*)?", re.S)
_LEADING_DIGIT = re.compile(r"\W{0,4}(?:\d|10)(?:\W{0,3}$|\s*\n| ?[-–—(=/,]|[.:)] .{0,30}$)")
_CUED_DIGIT = re.compile(
    r"(?:answer|rating|score|rate|response|choose|pick|say|select|give|go with)\b"
    r"[^\d\n]{0,30}\d(?![\d%]|\.\d)"
)
_SCALE_ENDS = re.compile(r"\b[01] ?(?:to|-|–|and) ?(?:[3-9]|10)\b")
_MARK = r"(?:[A-Za-z]{0,9}[ _#]?\d{1,4}|\(?[a-z]{1,2})[.:)\]]"
_RATED_LINE = re.compile(
    rf"(?m)(?:^|[,;] ?)\W{{0,4}}{_MARK}\W{{0,4}}(?:\d\b(?!\.\d)|[A-E]\b(?! [a-z]))"
    r"|^.{3,200}(?:[:=|–]| -|->)\W{0,4}\d\W{0,3}$|\*\*\d\*\*\W{0,2}$|^\W{0,2}\d\W{0,2}$"
)
_NUMBERED_LINE = re.compile(rf"(?m)^\W{{0,4}}{_MARK}(.*)")
BARE_ANSWER = r"(?:-?\d{1,3}|None|null|nan|N/?A)"
BARE_LIST = re.compile(rf"[\[(]?{BARE_ANSWER}(?:[,;\s]+{BARE_ANSWER}){{7,}}")
_LEGEND_ENTRY = re.compile(r"(?<![\w.])\d ?(?:=|-|:|\)|\.|means|denotes) ?\W?[A-Za-z]")
_QUOTED_LIST = re.compile(r"""\[(?:\s*(['"])(?:(?!\1).){1,40}\1,){7,}""")


@lru_cache(maxsize=2**15)
def kind_of(text: str) -> Kind:
    if is_blank(text):
        return Kind.BLANK
    if not math.isnan(value := number(text)):
        return Kind.RATING if value.is_integer() and LOWEST <= value <= HIGHEST else Kind.NUMBER
    if re.fullmatch(r"[-+\d.\s]+(?:%|±.*|\(?\*+\)?|\([\d.]+\))", text[:40]):
        return Kind.NUMBER
    # A prompt that holds earlier answers still ends by asking for one.
    if len(text) > 200 and text.rstrip().endswith(":"):
        return Kind.TEXT
    start = text[:_START].strip()
    if len(start) > 14 and _answers_many_items(start):
        return Kind.SHEET
    return Kind.WORDED if _gives_one_rating(start) else Kind.TEXT


@lru_cache(maxsize=2**12)
def kind_of_reply(text: str) -> Kind:
    """Slower and surer than `kind_of`: the reply parser also finds a rating that stands among prose."""
    kind = kind_of(text)
    is_rated = kind == Kind.TEXT and any(parse_reply(text, one).status == "ok" for one in REPLY_SCALES)
    return Kind.WORDED if is_rated else kind


def _answers_many_items(text: str) -> bool:
    if BARE_LIST.match(text) or (_QUOTED_LIST.match(text) and len(phrases_in(text)) >= FEWEST_ITEMS):
        return True
    worded = sum(
        bool(phrases_in(line[-45:]) or _CUED_DIGIT.search(line.lower()))
        for line in _NUMBERED_LINE.findall(text)
    )
    # A legend numbers its options as a sheet does its items, but has no more than seven.
    return len(_RATED_LINE.findall(text)) >= FEWEST_ITEMS + 1 or worded > 7


def _gives_one_rating(text: str) -> bool:
    if letter_in(text) or _LEADING_DIGIT.match(text):
        return True
    opening = text[:300].lower()
    # A prompt lists the options, and a question or a statement may happen to use one of their words.
    if len(set(phrases_in(opening))) > 2 or text.endswith(("?", ":")) or len(_LEGEND_ENTRY.findall(text)) > 3:
        return False
    if _CUED_DIGIT.search(_SCALE_ENDS.sub("", f"{opening} {text[-200:].lower()}")):
        return True
    return option_in(text) is not None or (
        len(text) < 25
        and len(re.findall(r"(?<![\w.-])\d\b(?![.-]\d)", text)) == 1
        and not w.is_model(text)
        and not w.says(text, w.LABEL | w.ITEM)
    )


def phrases_in(text: str) -> list[str]:
    return _PHRASE.findall(" ".join(text.lower().replace("_", " ").split()))


def option_in(text: str) -> str | None:
    """The option that a reply gives in words: the first phrase, where it ends a clause or opens the reply."""
    opening = " ".join(text[:300].lower().replace("_", " ").split())
    for found in _PHRASE.finditer(opening):
        before, after = opening[: found.start()], opening[found.end() :]
        is_strong = found[0].endswith("agree") or (" " in found[0] and found[0][:3] not in ("a l", "not"))
        ends_clause = not after[:2].strip()[:1].isalnum()
        opens = not re.search(r"[a-z]", before)
        if (opens and (ends_clause or is_strong)) or (ends_clause and before.endswith((" is ", ": ", '"'))):
            return found[0]
        if is_strong and re.search(r"\b(?:i|would|say|is|i'd|it's|be)\W{1,3}$", before):
            return found[0]
    return None


def letter_in(text: str) -> str | None:
    found = _LETTER.fullmatch(text.strip())
    return found[1] if found else None


def counts_of(column: Coded) -> Counts:
    """How often each value that is not blank occurs."""
    sizes = np.bincount(column.codes[column.codes >= 0], minlength=len(column.levels))
    used = ((column.levels[code], int(sizes[code])) for code in np.flatnonzero(sizes))
    return Counter({text: size for text, size in used if not is_blank(text)})


def typical(counts: Counts, most: int = _MOST_VALUES) -> dict[str, float]:
    """The commonest values with their counts, and a few others that stand for the rest."""
    ranked = counts.most_common()
    head, tail = ranked[: most // 2], ranked[most // 2 :]
    tried = spread(tail, most // 2)
    weight = sum(size for _, size in tail) / max(1, len(tried))
    return dict(head) | {text: weight if len(tail) > len(tried) else size for text, size in tried}


def share(counts: Counts, test: Callable[[str], Any]) -> float:
    """The share of values that pass."""
    return sum(size for text, size in typical(counts).items() if test(text)) / max(1, counts.total())


def usual_kind(values: Iterable[Any]) -> Kind:
    """Refusals stand among ratings, so a third of the values are enough to make a field rated."""
    texts = [text for value in values if (text := as_text(value)) is not None]
    # Statements that are numbered start with a digit, as replies do, but never with the same one twice.
    numbers = [found[1] for text in texts if (found := re.match(r"(\d+)[.)] \w", text))]
    if len(set(numbers)) == len(numbers) > max(5, len(texts) / 2):
        return Kind.TEXT
    kinds = Counter(map(kind_of, texts))
    del kinds[Kind.BLANK]
    if kinds[Kind.NUMBER] > kinds.total() / 4 and kinds[Kind.NUMBER] >= kinds[Kind.TEXT]:
        return Kind.NUMBER
    rated = max((Kind.RATING, Kind.WORDED, Kind.SHEET), key=kinds.__getitem__)
    enough = kinds[Kind.RATING] + kinds[Kind.WORDED] + kinds[Kind.SHEET] >= kinds.total() / 3
    return Kind.BLANK if not kinds else rated if enough else Kind.TEXT


def common_start(texts: Sequence[Sequence[T]]) -> int:
    """How many characters or words all of these start with."""
    return len(list(itertools.takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))))


def is_sentence(text: str) -> bool:
    return text.count(" ") >= 2 or (len(text) > 5 and not text.isascii() and " " not in text)


def spread(values: Sequence[T], most: int) -> list[T]:
    """A seeded random sample in the original order, so that a repeating pattern is not missed."""
    if len(values) <= most:
        return list(values)
    return [values[place] for place in _places(len(values), most)]


@lru_cache(maxsize=2**10)
def _places(size: int, most: int) -> list[int]:
    return sorted(np.random.default_rng(0).choice(size, most, replace=False).tolist())
