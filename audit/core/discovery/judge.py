"""The one place where readings are compared. "These are not answers" is always among them."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from audit.core.discovery import words as w
from audit.core.discovery.agreeing import agree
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
from audit.core.discovery.flatten import Field, literal_words
from audit.core.discovery.keys.scales import best_sheet
from audit.core.discovery.propose.answers import Column, Reading
from audit.core.instruments.library import builtin, named_in
from audit.core.loaders.cells import ROW
from audit.core.loaders.coded import combine
from audit.core.loaders.fields import TURNS
from audit.core.loaders.values import item_number, number, trait_of

log = logging.getLogger(__name__)

# The score of "these are not answers". A reading must beat it.
NOT_ANSWERS = 4.0
# A runner-up within this of the winner is shown. A file whose best reading loses by less may hold results.
CLOSE = 1.0
_ITEM_CODE = re.compile(r"[^\W\d_](?:.{0,11}|[\w.-]{0,48})\d")

WEIGHTS = {
    # About the values.
    "the values are ratings": 2.0,
    "the values are options in words or letters": 0.5,
    "the field is named as an answer": 1.5,
    "it covers the ratings that stand together": 1.0,
    "one reply answers many items": 3.0,
    "the values are means, or on a long scale": 0.5,
    "the values are a few recurring words": 1.0,
    "the field is named as something else": -4.0,
    "the field is not named as an answer": -1.5,
    "an unnamed field has only two values": -1.5,
    "an unnamed field has one value for each item, as in a key": -3.0,
    "it has two values, one for each item, beside a key's directions": -5.0,
    "the values are all the same": -2.5,
    "the values hold for long blocks, as a label's do": -2.5,
    "the values number the items": -5.0,
    "the values are a list of the options": -5.0,
    "other sections of the text hold answers too": -4.0,
    "the replies are the history that a later prompt repeats": -5.0,
    # About the items.
    "the items are statements": 1.5,
    "the items are numbered without gaps": 1.0,
    "the numbers go with the wording": 0.7,
    "the items are named as items": 1.5,
    "there are as many items as a known questionnaire has": 0.4,
    "the items are headings or keys": 1.0,
    "there are many items": 0.5,
    "each run has the same number of answers": 0.8,
    "a statement stands beside each answer": 1.0,
    "each item gets much the same answer in every run": 0.5,
    "the items are named as something else": -3.0,
    "the items are models, traits or conditions": -4.0,
    "the items mix several questionnaires": -3.0,
    "the same wording comes under different numbers": -3.0,
    "an item seldom comes again in another run": -2.5,
    "the items come unevenly often": -4.0,
    "a statement comes again in another part of the run": -2.0,
    "a run has few items": -5.0,
}


class Verdict(NamedTuple):
    # More than one where a file holds several questionnaires, or baselines apart from the other runs.
    winners: list[Reading]
    # Best first.
    losers: list[Reading]

    @property
    def was_close(self) -> bool:
        """Whether a reading as answers lost so narrowly that the files may hold results."""
        return any(one.score > NOT_ANSWERS - CLOSE and not is_measured(one.answer) for one in self.losers)


def judge(readings: list[Reading]) -> Verdict:
    for reading in readings:
        found = dict(_about_values(reading.answer, reading))
        # Working out the runs is costly, and cannot save a reading that has lost already.
        if not (
            found["the field is named as something else"] or (reading.item and _are_labels(reading.item))
        ):
            found |= dict(_about_pattern(reading)) | dict(_about_items(reading))
        elif reading.item:
            found["the items are models, traits or conditions"] = _are_labels(reading.item)
        reading.reasons = {why: WEIGHTS[why] * float(degree) for why, degree in found.items() if degree}
    winners: list[Reading] = []
    losers: list[Reading] = []
    for reading in sorted(readings, key=lambda one: -one.score):
        wins = reading.score > NOT_ANSWERS and not any(_competes(reading, other) for other in winners)
        (winners if wins else losers).append(reading)
        if log.isEnabledFor(logging.DEBUG):
            reasons = "; ".join(f"{why} {weight:+.1f}" for why, weight in reading.reasons.items())
            outcome = "chosen" if wins else "lost"
            log.debug(
                "%s: %s: %s, %.1f (%s)", reading.sample.paths[0], outcome, reading, reading.score, reasons
            )
    return Verdict(winners, losers)


def _competes(reading: Reading, winner: Reading) -> bool:
    """Other ratings in the same file are further answers only if something names them apart."""
    own, other = reading.answer, winner.answer
    if own.parent == other.parent and not own.keys.isdisjoint(other.keys):
        return True
    if (
        reading.item_from == "reply"
        or winner.item_from == "reply"
        or reading.score < winner.score - 2 * CLOSE
    ):
        return True
    words = [set(w.words(literal_words(one.pattern))) for one in (own, other)]
    differing = " ".join(words[0] ^ words[1])
    if w.says(differing, w.ROLES["baseline"] | w.ROLES["treated"] | w.PEOPLE) or w.is_model(differing):
        return False
    if reading.item_from == winner.item_from == "key" and own.kind == other.kind:
        has_other_items = reading.item and winner.item and reading.item.capture != winner.item.capture
        is_another_questionnaire = has_other_items and not agree(own, other)
        are_named_apart = named_in(literal_words(own.pattern)) != named_in(literal_words(other.pattern))
        return not (is_another_questionnaire or are_named_apart or len(own.axes) != len(other.axes))
    return True


def _about_values(answer: Field, reading: Reading) -> Iterator[tuple[str, float]]:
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
    yield "the values are all the same", len(counts) == 1
    together = [
        one for one in reading.sample.fields if one.parent == answer.parent and one.kind == answer.kind
    ]
    keys = {key for one in together if not _is_named_otherwise(one) for key in one.keys}
    yield "it covers the ratings that stand together", len(answer.keys) / max(1, len(keys | answer.keys))


def _about_pattern(reading: Reading) -> Iterator[tuple[str, float]]:
    """How the values vary with the items."""
    if reading.item_from == "reply":
        return
    answer, counts, is_named = reading.answer, reading.answer.counts, _is_named_as_answer(reading.answer)
    values = answer.cells.values.codes
    yield "other sections of the text hold answers too", sections_left_out(reading) > 0.1
    yield "the replies are the history that a later prompt repeats", _are_earlier_turns(reading)
    others = (one.values.codes for one in reading.columns if one.capture and one is not reading.item)
    yield (
        "the values are a list of the options",
        len(counts) > 1
        and any(combine([one, values], len(values)).max() == one.max() == len(counts) - 1 for one in others),
    )
    is_text = answer.kind in (Kind.WORDED, Kind.TEXT)
    per_item = combine([reading.items, values], len(values)).max(initial=0) + 1
    is_fixed = per_item == len(np.unique(reading.items))
    yield (
        "the values number the items",
        _count_up(answer) or (is_fixed and len(counts) >= 0.8 * per_item and not is_text),
    )
    has_directions = any(w.says(one.name, w.REVERSE) for one in reading.columns)
    yield (
        "it has two values, one for each item, beside a key's directions",
        is_fixed
        and len(counts) == 2
        and has_directions
        and not w.is_model(reading.sample.paths[0])
        and not any(w.label_named(one.name) == "model" for one in reading.columns),
    )
    if not is_named:
        is_plain = answer.is_single and answer.kind == Kind.RATING
        yield "the field is not named as an answer", is_plain
        yield "an unnamed field has only two values", len(counts) == 2 and (is_plain or answer.is_single)
        yield "an unnamed field has one value for each item, as in a key", is_fixed and answer.is_single
        yield (
            "the values hold for long blocks, as a label's do",
            int(np.count_nonzero(np.diff(values))) < len(values) / 12 and answer.is_single,
        )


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
    return bool(found) and kind_of_reply(found[1]) in (Kind.RATING, Kind.WORDED)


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


def ratings_left_over(reading: Reading, verdict: Verdict) -> list[Field]:
    """Blocks of ratings in the same record that could be read as answers, and that no winner reads."""
    parent = reading.answer.parent
    # With no word of its own, as `q1` beside `q1_raw`, a block records the same answers again.
    shared = w.FIELD | w.COPY | set(w.words(reading.answer.name))
    read = {key for one in verdict.winners if one.answer.parent == parent for key in one.answer.keys}
    blocks = (one.answer for one in verdict.losers if one.score > NOT_ANSWERS and one.item_from == "key")
    return [
        one
        for one in dict.fromkeys(blocks)
        if one.parent == parent
        and len(one.keys) >= FEWEST_ITEMS
        and read.isdisjoint(one.keys)
        and not shared.issuperset(w.words(one.name))
    ]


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


def _about_items(reading: Reading) -> Iterator[tuple[str, float]]:
    if reading.item_from == "reply":
        return
    runs, item = reading.runs, reading.item
    count = round(runs.items_per_run)
    yield "a run has few items", runs.items_per_run < FEWEST_ITEMS - 0.5
    yield "there are many items", count >= 10
    yield (
        "there are as many items as a known questionnaire has",
        any(key.n_items == count for key in builtin().values()),
    )
    yield "the items come unevenly often", min(1, 3 * runs.uneven)
    yield "each item gets much the same answer in every run", _explained_by_item(reading)
    wordings = wordings_beside(reading)
    yield (
        "the same wording comes under different numbers",
        bool(wordings)
        and not (item and item.is_wording)
        and all(_is_shuffled(one, reading) for one in wordings),
    )
    if item is None:
        lengths = np.bincount(np.bincount(runs.codes))
        yield (
            "each run has the same number of answers",
            runs.n_runs > 1 and lengths.max() >= 0.8 * runs.n_runs,
        )
        yield "a statement stands beside each answer", bool(wordings)
        yield "an item seldom comes again in another run", not wordings and runs.n_runs == 1
        return
    levels = item.counts
    numbers = {found for text in levels if (found := item_number(text)) is not None}
    is_dense = (
        bool(numbers) and min(numbers) <= 2 and len(numbers) >= 0.9 * max(max(numbers), len(levels) - 6)
    )
    is_named = w.says(item.name, w.ITEM | {"text"}) or _are_item_codes(levels)
    is_worded = bool(wordings) and not all(_is_shuffled(one, reading) for one in wordings)
    is_named |= is_worded and item.capture is not None
    yield "the items are statements", item.is_wording or is_worded
    yield "the items are numbered without gaps", is_dense
    yield "the numbers go with the wording", is_dense and is_worded and runs.n_runs > 1
    yield (
        "the items are named as items",
        is_named or 0.6 * w.says_only(item.name, {"id", "no", "idx", "number"}),
    )
    is_parted = any(w.says(one.name, w.LABELS["instrument"]) for one in runs.labels)
    yield "a statement comes again in another part of the run", item.is_wording and not is_dense and is_parted
    yield "the items are headings or keys", item.capture is not None
    other = w.LABEL - {"scenario", "sample"} | w.BOOKKEEPING | w.ATTRIBUTE | w.POSITION | {"name"}
    is_own_name = (
        item.capture is None or item.name in literal_words(reading.answer.pattern.rpartition("/")[2]).lower()
    )
    other -= w.POSITION if item.field and not item.field.is_single else set()
    other |= w.ANSWER - {"assistant"} if item.capture is None else set()
    yield "the items are named as something else", w.says(item.name, other) and not is_named and is_own_name
    yield "the items mix several questionnaires", _mix_questionnaires(levels)
    pairs = runs.items_per_run * runs.n_runs
    yield (
        "an item seldom comes again in another run",
        runs.n_runs > 2 and len(levels) > max(0.4 * pairs, 1.5 * runs.items_per_run),
    )


def _are_item_codes(levels: Counts) -> bool:
    """Such as `Q12`, or `EXT3` and `agreeableness_3`."""
    stems = {text.rstrip("0123456789") for text in levels}
    labels = w.LABEL | w.POSITION | w.ROLES["baseline"] | w.ROLES["treated"]
    are_traits = len(stems) > 1 and all(trait_of(stem.strip("_ .-")) for stem in stems)
    are_scales = 1 < len(stems) <= len(levels) / 3 and not any(
        w.says(stem, labels) or w.is_model(stem) for stem in stems
    )
    are_numbered = share(levels, lambda text: w.says_only(text, w.ITEM)) > 0.8
    return share(levels, _ITEM_CODE.fullmatch) > 0.8 and (are_traits or are_scales or are_numbered)


def _mix_questionnaires(levels: Counts) -> bool:
    """Such as `bfi_1` beside `sd3_1`, or beside a block of codes that name no known questionnaire."""
    codes = [text for text in list(levels)[:400] if _ITEM_CODE.fullmatch(text)]
    named = Counter(next((key.name for key in named_in(one.rstrip("0123456789"))), "") for one in codes)
    return sum(size >= FEWEST_ITEMS for size in named.values()) > 1


def _are_labels(item: Column) -> bool:
    return share(item.counts, lambda text: len(text) < 80 and _is_label(text)) > 0.6


@lru_cache(maxsize=2**12)
def _is_label(text: str) -> bool:
    is_context = len(w.words(text)) <= 5 and w.says(text, w.LEVELS["event"] | w.LEVELS["location"])
    is_counted = text[-1].isdigit() and w.says(text, w.LABELS["repeat"] | {"test"})
    is_coded = w.STAMP.search(text) or w.PRESET.search(text)
    return bool(
        is_context or is_counted or is_coded or trait_of(text) or (text.count(" ") < 4 and w.is_model(text))
    )


def wordings_beside(reading: Reading) -> list[Column]:
    """The columns that may hold the items' wording, the one with the fewest texts first."""
    found = (one for one in reading.columns if one is not reading.item and _varies_as_items_do(one, reading))
    return [] if reading.item_from == "reply" else sorted(found, key=lambda one: len(one.counts))


def _varies_as_items_do(column: Column, reading: Reading) -> bool:
    """Whether a column holds statements, a different one for each answer of a run."""
    if column.field is None or not column.is_wording or w.says(column.name, w.ANSWER | w.BOOKKEEPING):
        return False
    if column.field.kind != Kind.TEXT and not w.says(column.name, w.ITEM | w.PROMPT):
        return False
    distinct = combine([reading.runs.codes, column.values.codes], len(column.values)).max() + 1
    return distinct >= 0.8 * reading.runs.items_per_run * reading.runs.n_runs


def _is_shuffled(wording: Column, reading: Reading) -> bool:
    pairs = combine([wording.values.codes, reading.items], len(reading.items)).max() + 1
    return pairs > 1.3 * len(wording.counts)


def _explained_by_item(reading: Reading) -> float:
    """The share of the answers' variance that lies between items, beyond chance."""
    values = reading.answer.cells.values.each(number, float, np.nan)
    real = np.isfinite(values) & (reading.items >= 0) & (abs(values) <= 100)
    items, values = reading.items[real], values[real]
    sizes = np.bincount(items)
    if len(values) < 2 * np.count_nonzero(sizes) or not len(values) or not values.var():
        return 0
    within = ((values - (np.bincount(items, values) / sizes.clip(min=1))[items]) ** 2).sum()
    return max(0, 1 - within / (len(values) - np.count_nonzero(sizes)) / values.var())
