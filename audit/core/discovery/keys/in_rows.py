"""A key that stands beside the answers: each item's trait, and whether it counts backwards."""

from collections import defaultdict

from audit.core.discovery import words as w
from audit.core.discovery.contents import Kind
from audit.core.discovery.keys.shipped import reversed_rows
from audit.core.discovery.propose.answers import Column, Reading
from audit.core.loaders.values import trait_of

_SIGNS = ({"1", "-1"}, {"+1", "-1"}, {"+", "-"})
# The names under which the trial gathers these fields. A direction's name says what a plain 1 means.
TRAIT, INVENTORY, SIGN, IS_REVERSED = KEY_COLUMNS = ("_trait", "_inventory", "_sign", "_is_reversed")


def key_fields(reading: Reading) -> dict[str, list[str]]:
    """Empty unless both are there: with no directions, a trait's sum may be wrong."""
    columns = [one for one in reading.columns if one.field and one is not reading.item]
    direction = next(
        (one for one in columns if _is_direction(one) and reading.has_one_for_each_item(one.values.codes)),
        None,
    )
    if direction is None or reading.item_from == "reply":
        return {}
    groupings = [
        one
        for one in columns
        if one.field
        and one.field.kind == Kind.TEXT
        and one is not direction
        and 1 < len(one.counts) <= reading.runs.items_per_run / 2
        and (one.values.codes >= 0).all()
        and reading.has_one_for_each_item(one.values.codes)
    ]
    inventories = [one for one in groupings if w.label_named(one.name) == "instrument"]
    traits = [one for one in groupings if one not in inventories]
    traits = [one for one in traits if w.says(one.name, w.TRAIT)] or traits
    if len(traits) != 1:
        return {}
    found = {TRAIT: traits, INVENTORY: inventories[:1]}
    found[IS_REVERSED if w.says(direction.name, w.BACKWARDS) else SIGN] = [direction]
    return {name: [one.field.pattern] for name, some in found.items() for one in some if one.field}


def _is_direction(column: Column) -> bool:
    marks = set(column.values.used().levels)
    return marks in _SIGNS or (len(marks) == 2 and w.says(column.name, w.BACKWARDS))


def key_from(columns: dict[str, list[str]]) -> tuple[dict[str, list[int]], list[int]]:
    """The items of each trait, and the reversed ones, from a value of each column for each item."""
    marks = columns.get(SIGN) or columns.get(IS_REVERSED)
    if not (marks and TRAIT in columns):
        return {}, []
    names = [trait_of(name) or name for name in columns[TRAIT]]
    if INVENTORY in columns:
        names = [f"{one}: {name}" for one, name in zip(columns[INVENTORY], columns[TRAIT], strict=True)]
    traits = defaultdict(list)
    for item, name in enumerate(names, 1):
        traits[name].append(item)
    flags = reversed_rows(marks, IS_REVERSED in columns)
    return dict(traits), [item for item, flag in enumerate(flags, 1) if flag]
