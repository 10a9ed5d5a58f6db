"""Names each slot, and keeps those that say something of their own about the runs."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from audit.core.discovery import words as w
from audit.core.discovery.contents import spread
from audit.core.discovery.context import Context, Family
from audit.core.discovery.labels.slots import Slot
from audit.core.instruments.library import named_in
from audit.core.loaders.coded import combine
from audit.core.loaders.values import squash, trait_of
from audit.core.manifest.reserved import RESERVED
from audit.core.tables import COLUMNS

# Of two slots that say the same, the one whose label comes first here is kept.
_PRECEDENCE = ("model", "respondent", "location", "event", "role", "trait", "statistic", "repeat")
# These are worth keeping even where every run has the same level.
_KEPT_IF_CONSTANT = ("model", "respondent", "location", "event", "role", "trait", "population")
_TAKEN = RESERVED | {*COLUMNS["runs"], "item", "answer", "reply", "outcome", "sum", "stored"}
_OWN_COLUMNS = ("model", "experiment", "respondent", "repeat", "role", "population")
_LONGEST_LEVEL = 80


def name_slots(slots: list[Slot], family: Family, context: Context) -> list[Slot]:
    """The slots that are kept, each with its `name`."""
    guesses = {slot: _label(slot, family, context) for slot in slots}

    def precedence(slot: Slot) -> tuple[int, bool, bool, bool, bool]:
        guess = guesses[slot]
        rank = _PRECEDENCE.index(guess) if guess in _PRECEDENCE else len(_PRECEDENCE) + (guess is None)
        rank += (
            3 * _is_generic(slot)
            + 2 * (guess is None and slot.origin == "field")
            + (guess is None and slot.is_numeric)
        )
        rank += 5 * (
            max(map(len, slot.levels), default=0) > _LONGEST_LEVEL / 2
            and guess is None
            and slot.origin == "field"
        )
        return (
            rank,
            not any(w.says(level.lower(), w.AGENT) for level in slot.levels[:50]),
            guess == "model" and not _share(slot, w.is_model),
            guess == "model" and slot.origin == "path" and not re.search(r"\d", "".join(slot.levels)),
            slot.origin == "path",
        )

    kept: list[Slot] = []
    for slot in sorted(slots, key=precedence):
        slot.name = guesses[slot]
        if _says_something(slot, kept, family, context):
            kept.append(slot)
        else:
            slot.name = None
    _name_the_rest([slot for slot in slots if slot in kept], family)
    return kept


def _share(slot: Slot, test: Callable[[str], object]) -> float:
    levels = [level for level in spread(slot.levels, 100) if not w.is_baseline(level)]
    return sum(bool(test(level)) for level in levels) / max(1, len(levels))


def _label(slot: Slot, family: Family, context: Context) -> str | None:
    named, is_summary = w.label_named(slot.hint), not family.group.holds_runs
    if slot.draft in family.group.where:
        return None
    if _share(slot, lambda level: w.says(level, w.PEOPLE)) == 1 and slot.origin == "fixed":
        return None
    if named == "model" or (
        _share(slot, w.is_model) >= 0.5 and named in (None, "respondent", "experiment", "condition", "task")
    ):
        return "model"
    if (
        _share(slot, trait_of) > 0.8
        and (len(slot.levels) > 1 or is_summary)
        and max(map(len, slot.levels)) > 1 - is_summary
    ):
        return "trait" if is_summary or (slot.origin == "path" and family.runs_span_files) else "target_trait"
    votes = context.known.votes(spread(slot.levels, 100)).most_common(1)
    others = [level for level in slot.levels[:100] if not w.is_baseline(level)]
    if (
        votes
        and votes[0][0] != "instrument"
        and votes[0][1] >= len(others) / 3
        and named in (None, "condition", "scenario", "location", "respondent")
        and (named is None or named not in context.known.labels)
    ):
        return votes[0][0]
    stems = {level.rstrip("0123456789") for level in slot.levels}
    if len(stems) == 1 < len(slot.levels) and w.says_only(stems.pop(), w.ANSWER):
        return "repeat"
    roles = frozenset().union(*w.ROLES.values())
    if all(
        w.says(level, roles) and w.says_only(level, roles | w.ANSWER | w.FILLER) for level in slot.levels
    ) and any(w.says(level, w.ROLES["baseline"]) for level in slot.levels):
        return "role" if named in (None, "role") else named
    if named in ("condition", "scenario", None):
        for label in w.LEVELS if len(slot.levels) > 1 else ():
            if _share(slot, partial(_is_level_of, label)) >= 0.5 and (
                named is None or not _mixes_contexts(slot)
            ):
                return label
    if (
        is_summary
        and named is None
        and _share(slot, w.statistic_named) == 1
        and slot.origin != "path"
        and not slot.is_numeric
    ):
        return "statistic"
    if named is None and (w.says_only(slot.hint, {"name", "full"}) or _share(slot, w.PRESET.fullmatch) > 0.5):
        return "respondent"
    if (
        named == "respondent"
        and w.says(slot.hint, {"type", "id", "index", "content"})
        and w.says(slot.hint, {"personality"})
        and not is_summary
    ):
        return None
    is_own = named not in ("instrument", "statistic", "role") or (is_summary and named == "statistic")
    return named if is_own and not (named == "repeat" and _share(slot, w.STAMP.search)) else None


def _is_level_of(label: str, level: str) -> bool:
    return len(level) < 40 and (w.says_only if label == "language" else w.says)(level, w.LEVELS[label])


def _mixes_contexts(slot: Slot) -> bool:
    return (
        _share(slot, lambda level: w.says(level, w.LEVELS["location"]) and w.says(level, w.LEVELS["event"]))
        > 0.3
    )


def _is_generic(slot: Slot) -> bool:
    return (
        slot.origin == "path"
        and all(
            w.says_only(level, w.GENERIC | w.COPY | w.AGENT) or named_in(level) for level in slot.levels[:20]
        )
        and not any(level[-1].isdigit() and not named_in(level) for level in slot.levels[:20])
    )


def is_determined(slot: Slot, by: Sequence[Slot], family: Family) -> bool:
    """Whether rows that agree on those slots agree on this one."""
    is_sampled = family.rows["path"].nunique() < len(family.paths) / 2
    in_paths = [one.of_files for one in by if one.of_files]
    if is_sampled and slot.of_files and (len(by) > 1 or in_paths):
        own, others = slot.of_files, in_paths
    else:
        own, others = slot.column, [one.column for one in by]
    key = combine((one.codes for one in others), len(own))
    if is_sampled and own is slot.column and key.max() > 0.7 * len(key):
        return False
    return bool(combine([key, own.codes], len(own)).max() == key.max())


def _says_something(slot: Slot, kept: list[Slot], family: Family, context: Context) -> bool:
    levels, n_rows = slot.levels, len(slot.column)
    if slot.draft in family.group.where or not levels:
        return False
    if slot.is_constant:
        is_known = (
            slot.name in _KEPT_IF_CONSTANT
            or slot.name in context.known.votes(levels)
            or (
                w.is_baseline(levels[0])
                and slot.name in (None, "condition")
                and (not slot.hint or slot.name is not None)
            )
        )
        return is_known and not any(one.name == slot.name for one in kept if slot.name)
    is_id = _share(slot, w.STAMP.search) > 0.8 or (
        len(levels) > max(8, 0.9 * n_rows) and slot.origin == "field"
    )
    if slot.name is None and is_id and not family.group.holds_runs:
        return False
    if slot.name in (None, "condition", "scenario") and is_id:
        if (
            slot.hint == "(column 1)"
            and _share(slot, str.isalpha) > 0.8
            and not any(one.name == "respondent" for one in kept)
        ):
            slot.name = "respondent"
        return slot.name == "respondent"
    if any(
        is_determined(slot, [one], family) and (is_determined(one, [slot], family) or _is_part_of(slot, one))
        for one in kept
    ):
        return False
    if any(one.name == slot.name == "model" and _is_part_of(slot, one) for one in kept):
        return False
    subjects = {name: [one for one in kept if one.name == name] for name in ("model", "respondent")}
    is_named = slot.name not in (
        None,
        "condition",
        "scenario",
        "task",
        "experiment",
        "template",
        "repeat",
        *(one.name for one in kept),
    )
    is_aside = (
        w.says(slot.hint, w.BOOKKEEPING | w.ANSWER | w.STATISTIC | w.COUNTER)
        or max(map(len, levels)) > _LONGEST_LEVEL
    )
    if is_determined(slot, kept, family):
        if is_named:
            return True
        describes = any(some and is_determined(slot, some, family) for some in subjects.values())
        if slot.origin == "field":
            slot.is_attribute = describes and not is_aside and family.group.holds_runs
            return slot.is_attribute
        is_between = (
            bool(subjects["respondent"]) and describes and not is_determined(slot, subjects["model"], family)
        )
        return is_between and not _is_generic(slot) and _share(slot, w.is_model) < 1
    if slot.origin != "field" or slot.name is not None or not family.group.holds_runs:
        return not (is_aside and slot.origin == "field" and slot.name is None) or family.group.holds_runs
    # A factor of the design is spread evenly over the other cells. What a model produced is not.
    has_repeats = any(one.name == "repeat" for one in kept)
    cells = combine((one.column.codes for one in kept if not one.is_attribute), n_rows)
    rows = np.isin(cells, cells[slot.column.codes >= 0])
    n_rows = int(rows.sum())
    sizes = pd.Series(1, [cells[rows], slot.column.codes[rows]]).groupby(level=[0, 1]).size()
    spreads = sizes.groupby(level=0).agg(["min", "max", "size", "sum"])
    is_even = (
        spreads["sum"][(spreads["size"] > 1) & (spreads["max"] <= 1.25 * spreads["min"])].sum()
        >= 0.6 * n_rows
    )
    is_outcome = any(trait_of(word) for word in re.split(r"[\W_]+", slot.hint) if word) or w.says(
        slot.hint, w.STATISTICS["other"] | w.STORED
    )
    if (
        is_even
        and not is_outcome
        and (has_repeats or not is_aside)
        and (has_repeats or sizes.mean() > 1 or slot.is_numeric)
    ) or (has_repeats and sizes.mean() < 1.05 and len(sizes) > 1.3 * len(spreads)):
        return True
    slot.is_attribute = not (is_aside or is_outcome) and len(levels) <= max(12, n_rows / 2)
    return slot.is_attribute


def _is_part_of(slot: Slot, whole: Slot) -> bool:
    pairs = zip(slot.column.texts()[:50], whole.column.texts()[:50], strict=True)
    return all(squash(part or "") in squash(text or "") for part, text in pairs) and not slot.is_numeric


def _name_the_rest(kept: list[Slot], family: Family) -> None:
    counters = [slot for slot in kept if slot.name is None and not slot.is_attribute and _counts(slot)]
    if counters and not any(slot.name == "repeat" for slot in kept) and family.group.kind != "summaries":
        counter = max(reversed(counters), key=lambda slot: w.says(slot.hint, {"test", "attempt", "session"}))
        words = " ".join(word for word in w.words(counter.hint) if len(word) > 2)
        is_plain = not words or (
            w.says_only(words, w.GENERIC | w.COUNTER | {"attempt", "session", "wave", "shuffle"})
            and not w.says(words, w.PROMPT)
        )
        counter.name = "repeat" if is_plain else None
        if not is_plain and not w.says(words, w.PROMPT):
            family.doubt(
                "factors",
                f"`{counter.hint}` may count repeats, or be a factor.",
                "call that label `repeat` if it is one",
            )
    named: list[Slot] = []
    for slot in sorted(kept, key=lambda slot: (slot.name is None, slot.origin == "path")):
        own = re.sub(r"\W+", "_", slot.hint.lower()).strip("_")
        is_usable = (
            own[:1].isalpha()
            and not own.startswith("column")
            and (slot.origin == "field" or len(own) > 2)
            and own not in w.FILLER | w.ANSWER
        )
        plain = own if is_usable else "condition"
        name = slot.name or plain
        overlapping = [
            one
            for one in named
            if ((one.column.codes >= 0) & (slot.column.codes >= 0)).any()
            or (one.origin != slot.origin and "field" not in (one.origin, slot.origin))
        ]
        if name in (one.name for one in overlapping):
            name = plain if name in _OWN_COLUMNS else name
        if (name in _TAKEN and name != slot.name) or (name in RESERVED and name != "trait"):
            name = f"{name}_label"
        slot.name = w.unused(name, [one.name for one in overlapping])
        named.append(slot)


def _counts(slot: Slot) -> bool:
    numbers = sorted(int(level) for level in slot.levels if level.isdigit() and len(level) < 7)
    return (
        len(numbers) == len(slot.levels)
        and numbers[0] <= 2
        and bool(np.mean(np.diff(numbers) == 1) > 0.6 if len(numbers) > 1 else True)
    )
