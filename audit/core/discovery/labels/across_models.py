"""Gives a condition one name where each model's files add words of their own to it."""

import re
from collections import defaultdict

from audit.core.discovery.labels.slots import Slot

_MOST_LEVELS = 500


def names_across_models(slot: Slot, models: Slot) -> dict[str, str]:
    """`shape_3.5` and `shape_4` become `shape`. Empty unless each model's levels stay apart."""
    pairs = {pair for pair in zip(slot.column.texts(), models.column.texts(), strict=True) if all(pair)}
    model_of = dict(pairs)
    if not len(pairs) == len(model_of) == len(slot.levels) <= _MOST_LEVELS:
        return {}
    words = {level: re.findall(r"[^_ -]+", level.removeprefix(model)) for level, model in model_of.items()}
    users = defaultdict(set)
    for level, model in model_of.items():
        for word in words[level]:
            users[word].add(model)
    for fewest_users in range(len(set(model_of.values())), 1, -1):
        names = {
            level: "_".join(word for word in own if len(users[word]) >= fewest_users)
            for level, own in words.items()
        }
        stay_apart = len({(name, model_of[level]) for level, name in names.items()}) == len(names)
        if stay_apart and all(names.values()) and 1 < len(set(names.values())) < len(names):
            return names
    return {}
