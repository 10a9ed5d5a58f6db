"""Reasons for and against a reading that come from its items."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from audit.core.discovery import words as w
from audit.core.discovery.contents import (
    FEWEST_ITEMS,
    Counts,
    Kind,
    share,
)
from audit.core.discovery.flatten import literal_words
from audit.core.discovery.propose.answers import Column, Reading
from audit.core.instruments.library import builtin, named_in
from audit.core.loaders.coded import combine
from audit.core.loaders.values import item_number, number, trait_of

_ITEM_CODE = re.compile(r"[^\W\d_](?:.{0,11}|[\w.-]{0,48})\d")


def about_items(reading: Reading) -> Iterator[tuple[str, float]]:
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
    if share(levels, _ITEM_CODE.fullmatch) <= 0.8:
        return False
    stems = {text.rstrip("0123456789") for text in levels}
    labels = w.LABEL | {"order", "position"} | w.ROLES["baseline"] | w.ROLES["treated"]
    are_traits = len(stems) > 1 and all(trait_of(stem.strip("_ .-")) for stem in stems)
    are_scales = 1 < len(stems) <= len(levels) / 3 and not any(
        w.says(stem, labels) or w.is_model(stem) for stem in stems
    )
    return are_traits or are_scales or share(levels, lambda text: w.says_only(text, w.ITEM)) > 0.8


def _mix_questionnaires(levels: Counts) -> bool:
    """Such as `bfi_1` beside `sd3_1`, or beside a block of codes that name no known questionnaire."""
    codes = [text for text in list(levels)[:400] if _ITEM_CODE.fullmatch(text)]
    named = Counter(next((key.name for key in named_in(one.rstrip("0123456789"))), "") for one in codes)
    return sum(size >= FEWEST_ITEMS for size in named.values()) > 1


def are_labels(item: Column) -> bool:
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
