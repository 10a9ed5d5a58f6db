"""Keys that a release ships as data: tables of items, and lists of each trait's items."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from audit.core.discovery import words as w
from audit.core.discovery.contents import FEWEST_ITEMS, Kind, is_sentence, share
from audit.core.discovery.flatten import Field, Sample
from audit.core.instruments.instrument import Instrument
from audit.core.loaders.cells import FILE
from audit.core.loaders.items import MOST_ITEMS
from audit.core.loaders.values import item_number, trait_of, truth

_STATED_SCALE = re.compile(r"(?:from|scale of|between) (\d) (?:to|and) (\d\d?)\b")
_MARKED_ITEM = re.compile(r"(-?)(\d{1,4})([Rr*]?)")
_BACKWARDS = {"-1", "-1.0", "-", "−", "r", "rev", "reverse", "reversed", "neg", "negative", "minus"}


@dataclass(frozen=True)
class ShippedKey:
    instrument: Instrument
    states_scale: bool = False
    # False for a table that gives the traits or the wording, and not which items are reversed.
    states_directions: bool = True
    # What the items are called, in order, such as `PAT1`.
    codes: tuple[str, ...] = ()


def keys_in(sample: Sample) -> list[ShippedKey]:
    """For a sample in which no answers were found."""
    listed = [
        key
        for path, content in zip(sample.paths, sample.contents, strict=False)
        for root in content.roots[:50]
        for key in _listed_keys(root, path, _stem(path))
    ]
    return listed or list(_item_tables(sample))


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def _item_tables(sample: Sample) -> Iterator[ShippedKey]:
    def is_wording(one: Field) -> bool:
        return one.kind == Kind.TEXT and (one.says(w.ITEM | {"text"}) or w.says(sample.paths[0], w.ITEM))

    worded = sorted(filter(is_wording, sample.fields), key=lambda one: -round(share(one.counts, is_sentence)))
    anchor = next(iter(worded), None) or next((one for one in sample.fields if one.says(w.TRAIT)), None)
    if anchor is None or sample.shape.format == "text":
        return
    place, beside = anchor.cells.place, [anchor, *sample.beside(anchor)]
    if any(one.kind == Kind.NUMBER and share(one.counts, lambda text: "." in text) > 0.5 for one in beside):
        return
    traits = [
        one
        for one in beside
        if one.kind != Kind.RATING and (one.says(w.TRAIT) or share(one.counts, trait_of) > 0.8)
    ]
    trait = min((one for one in traits if len(one.counts) > 1), key=lambda one: len(one.counts), default=None)
    direction = next((one for one in beside if one.says(w.REVERSE) and len(one.counts) <= 2), None)
    for file, path in enumerate(sample.paths):
        own = place.take(place.positions[FILE] == file)
        columns = {one: [text or "" for text in one.cells.at(own).texts()] for one in beside}
        texts = columns[anchor] if worded else []
        if (
            not FEWEST_ITEMS <= len(own) <= MOST_ITEMS
            or len(set(texts)) < 0.9 * len(texts)
            or not (texts or direction)
        ):
            continue
        numberings = (
            [item_number(text) or 0 for text in column]
            for column in (*columns.values(), *(one.texts().tolist() for one in own.captures.values()))
        )
        numbers = next(
            (
                one
                for one in numberings
                if sorted(one) in (list(range(len(own))), list(range(1, len(own) + 1)))
            ),
            None,
        )
        order = sorted(range(len(own)), key=(numbers or range(len(own))).__getitem__)
        names = (
            columns[trait]
            if trait
            else list(own.captures["trait"].texts())
            if "trait" in own.captures
            else []
        )
        members = defaultdict(list)
        for item, row in enumerate(order if names else [], 1):
            if name := names[row].strip("+-"):
                members[trait_of(name) or name].append(item)
        flags = reversed_rows(columns[direction], direction.says(w.BACKWARDS)) if direction else None
        coded = (
            one
            for one in columns.values()
            if len(set(one)) == len(one) and all(" " not in text and not text.isdigit() for text in one)
        )
        codes = next(coded, None)
        instrument = Instrument(
            name=_stem(path),
            n_items=len(own),
            traits=dict(members),
            reversed=[item for item, row in enumerate(order, 1) if flags and flags[row]],
            texts=[texts[row] for row in order] if texts else [],
            source=path,
        )
        yield ShippedKey(
            instrument, False, bool(flags and members), tuple(codes[row] for row in order) if codes else ()
        )


def reversed_rows(marks: list[str], flags_the_reversed: bool) -> list[bool]:
    marks = [mark.strip().lower() for mark in marks]
    if _BACKWARDS & set(marks):
        return [mark in _BACKWARDS for mark in marks]
    if flags_the_reversed:
        return [mark in ("y", "x") or bool(truth(mark)) for mark in marks]
    return [truth(mark) is False for mark in marks]


def _listed_keys(node: Any, path: str, name: str, depth: int = 0) -> Iterator[ShippedKey]:
    if type(node) is dict and (key := _listed_key(node, path, name)):
        yield key
    elif depth < 3 and type(node) in (dict, list):
        for label, child in list(node.items() if type(node) is dict else ((name, one) for one in node))[:50]:
            yield from _listed_keys(child, path, name if w.says_only(label, w.FIELD) else label, depth + 1)


def _listed_key(node: dict[str, Any], path: str, name: str) -> ShippedKey | None:
    """An object that lists the items of each trait, and perhaps those that are reversed."""
    inner = (child for key, child in node.items() if w.says(key, w.TRAIT | {"scoring", "key"}))
    traits = next(filter(None, (*map(_trait_lists, inner), _trait_lists(node, only_known=True))), None)
    if not traits:
        return None
    marked = [item for items in traits.values() for item in items]
    reversed_ = next((_items(child) or [] for key, child in node.items() if w.says(key, w.BACKWARDS)), [])
    shift = 1 - min(1, *(item for item, _ in marked))
    texts = next(filter(None, (_texts(child) for key, child in node.items() if w.says(key, w.ITEM))), [])
    size = max(len(texts), *(item + shift for item, _ in [*marked, *reversed_]))
    keyed = {item for item, _ in marked}
    # Lists of ratings are not lists of items.
    if (
        not FEWEST_ITEMS <= size <= MOST_ITEMS
        or len(keyed) < size / 2
        or any(len({*items}) < len(items) for items in traits.values())
    ):
        return None
    stated = _STATED_SCALE.search(" ".join(child for child in node.values() if isinstance(child, str)))
    stated = stated if stated and int(stated[1]) < int(stated[2]) else None
    instrument = Instrument(
        name=node["name"] if isinstance(node.get("name"), str) else name,
        n_items=size,
        low=int(stated[1]) if stated else 1,
        high=int(stated[2]) if stated else 5,
        traits={
            trait_of(trait) or trait: sorted(item + shift for item, _ in items)
            for trait, items in traits.items()
        },
        reversed=sorted(
            {item + shift for item, back in marked if back}
            | {item + shift for item, _ in reversed_ if item + shift}
        ),
        texts=texts if len(texts) == size else [],
        source=path,
    )
    return ShippedKey(
        instrument,
        states_scale=bool(stated),
        states_directions=bool(instrument.reversed) or w.says(" ".join(node), w.BACKWARDS),
    )


def _trait_lists(node: Any, only_known: bool = False) -> dict[str, list[tuple[int, bool]]] | None:
    if type(node) is list and node and all(type(one) is dict for one in node):
        node = {next((part for part in one.values() if isinstance(part, str)), ""): one for one in node}
    if type(node) is not dict:
        return None
    found = {}
    for trait, entry in node.items():
        lists = (
            {key: _items(child) for key, child in entry.items()}
            if type(entry) is dict
            else {"": _items(entry)}
        )
        back = {
            item
            for key, items in lists.items()
            if w.says(key, w.BACKWARDS) or key in ("-", "minus")
            for item, _ in items or []
        }
        items = [(item, mark or item in back) for items in lists.values() for item, mark in items or []]
        if items and (trait_of(trait) or (trait and not only_known and not w.says(trait, w.BACKWARDS))):
            found[trait] = list(dict.fromkeys(items)) if type(entry) is dict else items
    return found if len(found) > only_known else None


def _items(node: Any) -> list[tuple[int, bool]] | None:
    """Item numbers, each with whether it is written as reversed: `6R` or `-6`."""
    if type(node) is not list:
        return None
    marks = [_MARKED_ITEM.fullmatch(str(one)) if type(one) in (int, str) else None for one in node]
    return [(int(mark[2]), bool(mark[1] or mark[3])) for mark in marks if mark] if all(marks) else None


def _texts(node: Any) -> list[str]:
    entries = list(node.values()) if type(node) is dict else node if type(node) is list else []
    worded = [
        max((part for part in one.values() if isinstance(part, str)), key=len, default=None)
        if type(one) is dict
        else one
        for one in entries
    ]
    texts = [one for one in worded if isinstance(one, str)]
    return texts if len(texts) == len(worded) else []
