"""Settles which items a family's runs answer, and in what order."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from audit.core.discovery import words as w
from audit.core.discovery.contents import counts_of, is_sentence, share
from audit.core.discovery.context import Context
from audit.core.discovery.keys.in_rows import KEY_COLUMNS
from audit.core.instruments.library import builtin
from audit.core.instruments.scale import plain_words
from audit.core.loaders.coded import Coded, Codes, ordinals
from audit.core.loaders.items import MOST_ITEMS, item_finder
from audit.core.loaders.records import Records
from audit.core.loaders.values import item_number, scored_trait, trait_of
from audit.core.manifest.groups import Group

_TRAIT_CODE = re.compile(r"([A-Za-z]+(?:[_.-][A-Za-z]+){0,4})[_ .-]?(\d{1,3})_?[Rr]?")
_TOTALS = w.STATISTICS["sum"] | w.STATISTICS["mean"] | w.STATISTICS["sd"] | {"score"}


@dataclass
class Items:
    count: int
    texts: list[str] = field(default_factory=list)
    # False where nothing says which item of a key each one is.
    in_order: bool = True
    # For codes such as `EXT3`, each item's trait and its number within that trait.
    codes: list[tuple[str, int]] = field(default_factory=list)
    # Each item's value in the columns of a key that stands beside the answers.
    key_columns: dict[str, list[str]] = field(default_factory=dict)


@lru_cache(maxsize=2**14)
def wording(text: str) -> str:
    """A statement without its number, case and punctuation."""
    return re.sub(r"^(?:(?:q|question|item) ?)?\d+ ", "", plain_words(text))


def item_numbers(names: Coded) -> Codes | None:
    """Each cell's number, or -1, if the items are numbered. `EXT1` and `AGR1` are names."""
    if not len(names):
        return None
    numbers = names.each(lambda text: -1 if (found := item_number(text)) is None else found, np.int32, -1)
    codes = {found[1].lower() for text in names.levels if (found := _TRAIT_CODE.fullmatch(text))}
    short = [text for text in names.levels if len(text) < 30 and " " not in text]
    are_ids = len(short) > 1.5 * len({item_number(text) for text in short}) and not all(
        map(str.isdigit, short)
    )
    return numbers if (numbers >= 0).mean() > 0.8 and len(codes) < 2 and not are_ids else None


def settle_items(records: Records, group: Group, context: Context) -> Items:
    names = records.columns.get("item")
    if names is None:
        lengths = np.bincount(np.bincount(records.run))[1:]
        longest = int(np.flatnonzero(lengths >= 0.2 * lengths.max()).max()) + 1
        return _described(Items(min(longest, MOST_ITEMS)), records, ordinals(records.run) + 1)
    names, group.item_names = names.used(), []
    numbers = item_numbers(names)
    if numbers is not None:
        sizes = np.bincount(numbers[(numbers >= 0) & (numbers <= MOST_ITEMS)], minlength=1)
        seen = np.flatnonzero(sizes)
        if len(seen) and len(seen) >= 0.7 * (seen[-1] - seen[0] + 1):
            is_offset = seen[0] > 1 and (not group.item or seen[0] > 5)
            group.first_item = int(seen[0]) if seen[0] == 0 or is_offset else 1
            count = int(seen[-1]) + 1 - group.first_item
            return _described(Items(count), records, names.each(item_finder(group), np.int32, 0))
    listed = [text for text in dict.fromkeys(names.levels[code] for code in _by_first_use(names)) if text]
    totals = [text for text in listed if scored_trait(text) or w.says_only(text, _TOTALS)]
    listed = list(
        {
            plain_words(text) or text: text
            for text in listed
            if len(totals) > 12 or len(listed) > 200 or text not in totals
        }.values()
    )
    if all(map(str.isdigit, listed)):
        listed.sort(key=int)
    items = in_a_known_order(listed[:MOST_ITEMS], context)
    group.item_names = items.texts if items else listed[:MOST_ITEMS]
    if items is None:
        place = names.each(item_finder(group), np.int32, 0)
        is_shuffled = ((np.diff(place) < 0) & (np.diff(records.run) == 0)).sum() > 0.2 * len(place)
        is_sorted = listed == sorted(listed) or listed == sorted(listed, key=str.lower)
        parts = [found for text in listed if (found := _TRAIT_CODE.fullmatch(text)) and trait_of(found[1])]
        codes = (
            [(trait_of(found[1]) or "", int(found[2])) for found in parts]
            if len(parts) == len(listed)
            else []
        )
        items = Items(len(group.item_names), in_order=not (is_shuffled or is_sorted or codes), codes=codes)
    items = _described(items, records, names.each(item_finder(group), np.int32, 0))
    items.texts = items.texts or group.item_names
    return items


def _by_first_use(names: Coded) -> list[int]:
    """The codes in the order in which they first come."""
    codes = names.codes[names.codes >= 0]
    return codes[np.sort(np.unique(codes, return_index=True)[1])].tolist()


def in_a_known_order(listed: list[str], context: Context) -> Items | None:
    """Items that a key lists by wording or by code take their places in it."""
    own = {wording(text): text for text in listed}
    lists = [
        *(some for one in context.shipped for some in (one.instrument.texts, one.codes)),
        *(key.texts for key in (*context.manifest.instruments, *builtin().values())),
    ]
    for known in sorted((some for some in lists if some), key=len):
        keys = [wording(text) for text in known]
        if len(own) >= 0.9 * len(keys) and own.keys() <= set(keys) and len(set(keys)) == len(keys):
            return Items(len(keys), [own.get(key, text) for key, text in zip(keys, known, strict=True)])
    return None


def _described(items: Items, records: Records, item: Codes) -> Items:
    """With each item's wording and key, from the row in which it first comes."""

    def of_each_item(column: Coded) -> list[str]:
        rows = np.flatnonzero((column.codes >= 0) & (item > 0) & (item <= items.count))
        found, first = np.unique(item[rows], return_index=True)
        return list(column.take(rows[first]).texts()) if len(found) == items.count else []

    texts = records.columns.get("wording", records.columns.get("item"))
    is_worded = texts and share(counts_of(texts), lambda text: is_sentence(text) or " " in text) >= 0.5
    columns = {name: of_each_item(one) for name, one in records.columns.items() if name in KEY_COLUMNS}
    return replace(
        items,
        texts=of_each_item(texts) if texts and is_worded else [],
        key_columns=columns if all(columns.values()) else {},
    )
