"""Reasons for and against a reading that come from its values, and from how they vary."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from audit.core.discovery import words as w
from audit.core.discovery.contents import (
    FEWEST_ITEMS,
    HIGHEST,
    Counts,
    Kind,
    kind_of,
    kind_of_reply,
    share,
    spread,
)
from audit.core.discovery.flatten import Field
from audit.core.discovery.judge.agreeing import agree
from audit.core.discovery.keys.scales import best_sheet
from audit.core.discovery.propose.answers import Reading
from audit.core.loaders.cells import ROW
from audit.core.loaders.coded import combine
from audit.core.loaders.fields import TURNS
from audit.core.loaders.values import item_number, number

_MOST_BLOCKS = 8


def about_values(answer: Field, reading: Reading) -> Iterator[tuple[str, float]]:
    counts = answer.counts
    is_named = _is_named_as_answer(answer)
    rated = answer.share(Kind.RATING, Kind.WORDED, Kind.SHEET)
    if is_measured(answer):
        yield "the values are means, or on a long scale", 1
    elif rated < 0.3:
        yield "the values are a few recurring words", is_closed_set(answer)
    else:
        yield "the values are ratings", min(1, rated / 0.9)
    yield "the values are options in words or letters", answer.share(Kind.WORDED) > 0.5
    yield (
        "the field is named as an answer",
        is_named * (1 if answer.says(w.STORED | {"response", "reply"}) else 0.7),
    )
    yield (
        "the field is named as something else",
        _is_named_otherwise(answer) or (rated < 0.3 and not (is_measured(answer) or is_closed_set(answer))),
    )
    yield "one reply answers many items", reading.item_from == "reply" and _share_of_sheets(counts)
    yield "the values are all the same", len(counts) == 1 < counts.total()
    together = [
        one for one in reading.sample.fields if one.parent == answer.parent and one.kind == answer.kind
    ]
    keys = {key for one in together if not _is_named_otherwise(one) for key in one.keys}
    yield "it covers the ratings that stand together", len(answer.keys) / max(1, len(keys | answer.keys))


def about_pattern(reading: Reading) -> Iterator[tuple[str, float]]:
    """How the values vary with the items."""
    if reading.item_from == "reply":
        return
    answer, counts, is_named = reading.answer, reading.answer.counts, _is_named_as_answer(reading.answer)
    values = answer.cells.values.codes
    yield "other sections of the text hold answers too", sections_left_out(reading) > 0.1
    yield "the replies are the history that a later prompt repeats", _are_earlier_turns(reading)
    are_headings = reading.item_from == "key" and not answer.is_single
    yield "some of its columns repeat others", are_headings and _holds_answers_twice(reading)
    is_keyed = not answer.is_single and answer.says(w.KEYED)
    yield "the field is named as keyed, or as another's answers", is_keyed or answer.says(w.OF_ANOTHER)
    others = (one.values.codes for one in reading.columns if one.capture and one is not reading.item)
    yield (
        "the values are a list of the options",
        len(counts) > 1
        and any(combine([one, values], len(values)).max() == one.max() == len(counts) - 1 for one in others),
    )
    is_fixed = reading.has_one_for_each_item(values)
    yield (
        "the values number the items",
        _count_up(answer) or (is_fixed and len(counts) >= 0.8 * reading.n_items and not answer.is_text),
    )
    yield "the values are the flags or weights of a list of items", _are_flags_of_items(reading, is_fixed)
    if not is_named:
        is_plain = answer.is_single and answer.kind == Kind.RATING
        yield "the field is not named as an answer", is_plain
        yield "an unnamed field has only two values", len(counts) == 2 and answer.is_single
        yield "an unnamed field has one value for each item, as in a key", is_fixed and answer.is_single
        yield (
            "the values hold for long blocks, as a label's do",
            int(np.count_nonzero(np.diff(values))) < len(values) / 12 and answer.is_single,
        )


def _are_flags_of_items(reading: Reading, is_fixed: bool) -> bool:
    """Such as which items are reversed. `is_fixed` is whether each item always has the same value."""
    answer, path = reading.answer, reading.sample.paths[0]
    names = [*answer.keys, *(one.name for one in reading.columns)]
    if w.is_model(path) or any(w.is_model(name) or w.label_named(name) == "model" for name in names):
        return False
    are_results = w.says(path, w.ANSWER)
    if answer.is_single:
        is_listed = is_fixed or (len(reading.sample.paths) == 1 and reading.runs.n_runs == 1)
        is_flag = len(answer.counts) == 2 and not (are_results and _is_named_as_answer(answer))
        return is_flag and is_listed and any(w.says(name, w.REVERSE) for name in names)
    if (
        are_results
        or any(key[-1:].isdigit() for key in answer.keys)
        or (reading.item and reading.item.capture)
    ):
        return False
    # Each item weighs on a few of the scales, by more than any rating does.
    are_weights = answer.counts["0"] > answer.counts.total() / 2 and any(
        abs(number(text)) >= HIGHEST for text in answer.counts
    )
    are_flags = len(answer.counts) <= 2 and any(w.says(key, w.REVERSE) for key in answer.keys)
    return are_flags or (are_weights and w.says(path.rpartition("/")[2], w.ITEM))


def _holds_answers_twice(reading: Reading) -> bool:
    """As where `bfi_1` and `bfi_recoded_1` stand in one table."""
    whole = reading.answer
    blocks = [
        one
        for one in reading.sample.fields
        if one.parent == whole.parent and len(one.keys) >= FEWEST_ITEMS and one.keys < whole.keys
    ]
    varied = [one for one in blocks[:_MOST_BLOCKS] if len(one.counts) > 2]
    pairs = itertools.combinations(varied, 2)
    return any(one.keys.isdisjoint(other.keys) and agree(other, one) for one, other in pairs)


def _count_up(answer: Field) -> bool:
    """Whether the values count up past any scale, as `1. Interested` to `20. Afraid` do."""
    if answer.kind == Kind.TEXT or len(answer.counts) <= HIGHEST:
        return False
    if share(answer.counts, lambda text: item_number(text) and not _is_numbered_reply(text)) < 0.8:
        return False
    numbers = answer.cells.values.each(lambda text: item_number(text) or 0, int, 0)
    steps = np.diff(numbers[numbers > 0])
    rises = np.count_nonzero(steps == 1) > 0.8 * np.count_nonzero(steps)
    return bool(rises and numbers.max() > HIGHEST)


def _is_numbered_reply(text: str) -> bool:
    """Such as `12: 3` or `12. Agree`."""
    found = re.match(r"\D{0,12}\d+\W+(.+)", text, re.DOTALL)
    return found is not None and kind_of_reply(found[1]) in (Kind.RATING, Kind.WORDED)


def _are_earlier_turns(reading: Reading) -> bool:
    """Whether a record names one item, and these are the many replies that its prompt repeats."""
    item = reading.item and reading.item.field
    if not item or TURNS not in reading.answer.pattern or TURNS in item.pattern:
        return False
    return len(reading.answer.cells.place) > 2 * len(item.cells.place)


def _share_of_sheets(counts: Counts) -> float:
    """By the parser that will read them. Some may be refusals, so half count in full."""
    sheets = [best_sheet(text) for text in spread([one for one in counts if kind_of(one) == Kind.SHEET], 4)]
    read = [sum(line.parsed.status == "ok" for line in sheet.values()) >= FEWEST_ITEMS for sheet in sheets]
    return min(1, 2 * sum(read) / max(1, len(read)))


def sections_left_out(reading: Reading) -> float:
    """The share of a transcript's sections that seem to answer many items, and give this reading none."""
    text = next((one for one in reading.sample.fields if one.pattern == "text"), None)
    if text is None or reading.sample.shape.format != "text":
        return 0
    cells = reading.answer.cells
    is_sheet = text.cells.values.each(lambda one: kind_of(one) == Kind.SHEET, bool, False)
    is_sheet[cells.place.positions[ROW][cells.values.codes >= 0]] = False
    return float(is_sheet.mean())


def is_measured(answer: Field) -> bool:
    """Whether the values are numbers that no short scale of whole numbers has."""
    is_numeric = answer.share(Kind.NUMBER, Kind.RATING) > 0.8
    return (
        is_numeric
        and share(
            answer.counts, lambda text: -10 <= number(text) <= 100 and (number(text) % 1 or number(text) > 10)
        )
        > 0.1
    )


def is_closed_set(answer: Field) -> bool:
    """Whether the values are a few short words, such as options in a language that we do not know."""
    common = answer.counts.most_common(7)
    is_short = all(len(text) < 40 for text, _ in common[:3]) and len(common) > 1
    return is_short and sum(size for _, size in common) > max(20, 0.9 * answer.counts.total())


def _is_named_as_answer(answer: Field) -> bool:
    return answer.says(w.ANSWER) and not _is_named_otherwise(answer)


def _is_named_otherwise(answer: Field) -> bool:
    """The words that lead up to a capture, as in `Q1` or `run2`, are about the capture."""
    leading = {word for name in answer.capture_names.values() for word in w.words(name)}
    is_own_capture = not answer.is_single and answer.pattern.rpartition("/")[2][:1] != "{"
    words = [word for word in w.words(answer.name) if not (is_own_capture and word in leading)]
    statistics = {word for word in w.STATISTIC if len(word) > 1}
    if w.words(answer.name)[:2] == ("p", "value") or any(
        word in statistics or word in w.BOOKKEEPING - {"total"} for word in words
    ):
        return True
    other = (
        w.COUNTER - {"column"} | w.LABEL | w.REVERSE | w.ATTRIBUTE | w.TRAIT | w.ITEM | w.PROMPT - {"message"}
    )
    is_model = w.is_model(answer.name)
    return (
        any(word in other for word in words) and not any(word in w.ANSWER for word in words) and not is_model
    )
